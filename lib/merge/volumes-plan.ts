import { distinct, groupBy, maxBy, partition } from '../lists.ts';
import { fold } from '../names/compare-words.ts';
import { extensionOf } from '../names/extensions.ts';
import { stemOf } from '../names/files.ts';
import { readsAsTitle } from '../names/judge-title.ts';
import { isUnique } from '../names/random.ts';
import { episodeIn } from '../names/tags.ts';
import { type Family, isAboutSize, type KnownFile, postedFrom, postedUntil } from '../releases/family.ts';
import { isWhole } from '../releases/postings.ts';
import { HOUR } from '../units.ts';
import { planFills } from './fills-plan.ts';
import { planPosters } from './posters-plan.ts';
import {
  timeBetween,
  hasRepeats,
  type JoinPlan,
  PAUSE_SECONDS,
  splitAtPauses,
  timesOf,
  WINDOW_SECONDS,
} from './rule.ts';
import { type Volume, volumesOf } from './volume-sets.ts';

/** More pieces than this are not compared in pairs: they fit together all at once, or not at all. */
const MAX_PAIRED = 200;

/** A family with volumes under the title in question. */
interface Piece {
  family: Family;
  volumes: Volume[];
}

const isWholeVolume = ({ file }: Volume): boolean => isWhole(file);
const familyOfPiece = ({ family }: Piece): Family => family;
const byArchive = (pieces: Piece[]): Volume[][] => [
  ...groupBy(
    pieces.flatMap(({ volumes }) => volumes),
    ({ archive }) => archive,
  ).values(),
];

/** All the volumes of an archive are of one size but for the last, and an archive that is whole in one has no other. */
function areCutAlike(volumes: Volume[]): boolean {
  if (volumes.length < 2) return true;
  if (volumes.some(({ file: { start } }) => start?.kind === 'rar' && start.listing?.complete)) return false;
  const last = volumes.find(({ number }) => number === 0) ?? maxBy(volumes, ({ number }) => number);
  const measured = volumes.filter(isWholeVolume);
  const size = Math.max(...measured.map(({ file }) => file.size));
  return measured.every((volume) => volume === last || isAboutSize(volume.file, size));
}

/** A stem that reads as a title, or is random, stands for itself. Any other needs the labels to agree. */
function haveOneTitle(volumes: Volume[]): boolean {
  const stem = stemOf(volumes[0]!.file.name!);
  const labels = distinct(volumes.map(({ file }) => fold(file.posted.about.name ?? stem)));
  if (distinct(volumes.flatMap(({ file }) => episodeIn(file.posted.about.label) ?? [])).length > 1) return false;
  if (labels.length === 1 || readsAsTitle(stem) || isUnique(stem)) return true;
  // A poster may leave the label off a fill, or add to it.
  const posters = distinct(volumes.map(({ file }) => file.release.poster));
  const written = labels.filter((label) => label !== fold(stem)).map((label) => ` ${label} `);
  return posters.length === 1 && written.some((label) => written.every((other) => other.includes(label)));
}

/** Whether pieces could be one upload: they have an archive in common, and no volume twice. */
function fitTogether(pieces: Piece[]): boolean {
  const archives = byArchive(pieces);
  if (archives.some((volumes) => hasRepeats(volumes.map(({ number }) => number)))) return false;
  const shared = archives.filter(([first]) =>
    pieces.every(({ volumes }) => volumes.some(({ archive }) => archive === first!.archive)),
  );
  const families = pieces.map(familyOfPiece);
  const gap = Math.max(...families.map(postedFrom)) - Math.min(...families.map(postedUntil));
  return (
    gap <= WINDOW_SECONDS &&
    shared.length > 0 &&
    shared.every((volumes) => areCutAlike(volumes) && haveOneTitle(volumes))
  );
}

/** Most of the volumes up to the highest are there, so one stray `.part99.rar` cannot make a whole upload incomplete. */
function areDense(pieces: Piece[]): boolean {
  return byArchive(pieces).every((volumes) => volumes.every(({ number }) => number < 2 * volumes.length));
}

const atPauses =
  (pause: number) =>
  (pieces: Piece[]): Piece[][] =>
    splitAtPauses(pieces, pause, ({ family }) => timesOf(family));

/** Where a title was posted more than once, ever closer circles may each hold one posting. */
const CIRCLES: ((pieces: Piece[]) => Piece[][])[] = [
  (pieces) => [pieces],
  (pieces) => [...groupBy(pieces, ({ family }) => family.root.poster).values()],
  atPauses(6 * HOUR),
  atPauses(PAUSE_SECONDS),
];

/** The pieces that make up one upload each. A piece that would fit two uploads of its circle is in neither. */
function findUploads(pieces: Piece[]): Piece[][] {
  const uploads: Piece[][] = [];
  let left = pieces;
  for (const split of CIRCLES) {
    for (const circle of split(left)) {
      const fitting = circle.filter(
        (piece) => circle.length > MAX_PAIRED || circle.some((other) => other !== piece && fitTogether([piece, other])),
      );
      if (fitting.length < 2 || !fitTogether(fitting) || !areDense(fitting)) continue;
      uploads.push(fitting);
      left = left.filter((piece) => !fitting.includes(piece));
    }
  }
  return uploads;
}

/** Whether `fill` posts again what is damaged in `host`, and nothing that is whole there. */
function isRefill(host: Piece, fill: Piece): boolean {
  const copyOf = ({ archive, number }: Volume): Volume | undefined =>
    fill.volumes.find((other) => other.archive === archive && other.number === number);
  const [replaced, kept] = partition(host.volumes, (volume) => copyOf(volume) !== undefined);
  return (
    replaced.length > 0 &&
    replaced.every(
      (volume) => !isWhole(volume.file) && volume.file.posted.parts === copyOf(volume)!.file.posted.parts,
    ) &&
    postedFrom(fill.family) > postedFrom(host.family) &&
    fitTogether([{ ...host, volumes: kept }, fill])
  );
}

/** Each fill of damaged volumes with the one upload that it fits. */
function findRefills(pieces: Piece[]): Family[][] {
  if (pieces.length > MAX_PAIRED) return [];
  const damaged = pieces.filter(({ volumes }) => !volumes.every(isWholeVolume));
  return pieces.flatMap((fill) => {
    const [host, another] = damaged.filter((piece) => isRefill(piece, fill));
    return host && !another ? [[host.family, fill.family]] : [];
  });
}

/** Where each file has a poster of its own, the sidecars are those under the same counter total, posted with the volumes. */
function cameWith(sidecar: Family, upload: Family[]): boolean {
  return (
    sidecar.files.every(({ name }) => extensionOf(name ?? '') !== 'nzb') &&
    upload.some(({ members }) => members.some(({ file_total }) => file_total === sidecar.root.file_total)) &&
    upload.some((family) => timeBetween(sidecar, family) <= PAUSE_SECONDS)
  );
}

const namesIn = (families: Family[]): KnownFile['name'][] =>
  families.flatMap(({ files }) => files.map(({ name }) => name));

/** An upload with those of `sidecars` that came with it, and whose names it then has only once. */
function withSidecars(upload: Family[], sidecars: Family[]): Family[] {
  const own = sidecars.filter((sidecar) => cameWith(sidecar, upload));
  const byName = groupBy(namesIn([...upload, ...own]), (name) => name);
  return [...upload, ...own.filter((sidecar) => namesIn([sidecar]).every((name) => byName.get(name)!.length === 1))];
}

function evidenceOf(join: Family[]): string {
  const volumes = join.flatMap(volumesOf);
  return `${volumes.length} volumes of ${stemOf(volumes[0]!.file.name!)}, each once`;
}

/** Sorts the settled families under one title into uploads, and plans a merge for each that is in more than one. */
export function planVolumes(families: Family[]): JoinPlan[] {
  const ofPosters = planPosters(families.filter((family) => family.settled));
  const joined = new Set(ofPosters.flatMap(({ join }) => join));
  const settled = families.filter((family) => family.settled && !joined.has(family));
  const pieces = settled
    .map((family) => ({ family, volumes: volumesOf(family) }))
    .filter(({ volumes }) => volumes.length > 0);
  const found = findUploads(pieces);
  const left = pieces.filter((piece) => !found.some((upload) => upload.includes(piece)));
  const joinedBefore = left.filter(({ family }) => family.members.some(({ merged_via }) => merged_via === 'volumes'));
  const uploads = [...found, ...joinedBefore.map((piece) => [piece])].map((upload) => upload.map(familyOfPiece));
  const sidecars = settled.filter(
    (family) => family.payload.length === 0 && uploads.filter((upload) => cameWith(family, upload)).length === 1,
  );
  const joins = uploads.map((upload) => withSidecars(upload, sidecars)).filter(({ length }) => length > 1);
  return [
    ...ofPosters,
    ...joins.map((join) => ({ join, evidence: evidenceOf(join), apart: [] })),
    ...findRefills(left).map((join): JoinPlan => ({
      join,
      into: join[0]!,
      via: 'repost',
      evidence: 'damaged volumes posted again',
      apart: [],
    })),
    ...planFills(settled.filter((family) => volumesOf(family).length === 0)),
  ];
}

import { distinct, groupBy, maxBy } from '../lists.ts';
import { extensionOf } from '../names/extensions.ts';
import { stemOf } from '../names/files.ts';
import { isUnique } from '../names/random.ts';
import { readsAsTitle } from '../names/release-title.ts';
import { episodeIn } from '../names/tags.ts';
import { fold } from '../names/words.ts';
import { type Family, isAboutSize, type KnownFile, postedFrom, postedUntil } from '../releases/family.ts';
import { sizeOf } from '../releases/spans.ts';
import { HOUR } from '../units.ts';
import { gapBetween, hasRepeats, PAUSE_SECONDS, splitAtPauses, WINDOW_SECONDS } from './rule.ts';
import { type Volume, volumesOf } from './volume-sets.ts';

/** A family with volumes under the title in question. */
interface Piece {
  family: Family;
  volumes: Volume[];
}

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
  const measured = volumes.filter(({ file }) => sizeOf(file.seen) === file.posted.parts);
  const size = Math.max(...measured.map(({ file }) => file.size));
  return measured.every((volume) => volume === last || isAboutSize(volume.file, size));
}

/** A stem that reads as a title, or is random, stands for itself. Any other needs the labels to agree. */
function haveOneTitle(volumes: Volume[]): boolean {
  const stem = stemOf(volumes[0]!.file.name!);
  const labels = distinct(volumes.map(({ file }) => fold(file.posted.about.name ?? stem)));
  if (distinct(labels.flatMap((label) => episodeIn(label) ?? [])).length > 1) return false;
  if (labels.length === 1 || readsAsTitle(stem) || isUnique(stem)) return true;
  // A poster may leave the label off a fill.
  const posters = distinct(volumes.map(({ file }) => file.release.poster));
  return posters.length === 1 && labels.filter((label) => label !== fold(stem)).length === 1;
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
    splitAtPauses(pieces, pause, ({ family }) => [postedFrom(family), postedUntil(family)]);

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
  let left = pieces.toSorted((a, b) => postedFrom(a.family) - postedFrom(b.family));
  for (const split of CIRCLES) {
    for (const circle of split(left)) {
      const fitting = circle.filter((piece) => circle.some((other) => other !== piece && fitTogether([piece, other])));
      if (fitting.length < 2 || !fitTogether(fitting) || !areDense(fitting)) continue;
      uploads.push(fitting);
      left = left.filter((piece) => !fitting.includes(piece));
    }
  }
  return uploads;
}

/** Where each file has a poster of its own, the sidecars are those under the same counter total, posted with the volumes. */
function cameWith(sidecar: Family, upload: Family[]): boolean {
  return (
    sidecar.files.every(({ name }) => extensionOf(name ?? '') !== 'nzb') &&
    upload.some(({ members }) => members.some(({ file_total }) => file_total === sidecar.root.file_total)) &&
    upload.some((family) => gapBetween(sidecar, family) <= PAUSE_SECONDS)
  );
}

const namesIn = (families: Family[]): KnownFile['name'][] =>
  families.flatMap(({ files }) => files.map(({ name }) => name));

/** Sorts the settled families under one title into uploads, and returns those that are in more than one. */
export function groupVolumes(families: Family[]): Family[][] {
  const settled = families.filter((family) => family.settled);
  const pieces = settled
    .map((family) => ({ family, volumes: volumesOf(family) }))
    .filter(({ volumes }) => volumes.length > 0);
  const found = findUploads(pieces).map((upload) => upload.map(familyOfPiece));
  const joinedBefore = settled.filter(
    (family) => family.members.some(({ merged_via }) => merged_via === 'volumes') && !found.flat().includes(family),
  );
  const uploads = [...found, ...joinedBefore.map((family) => [family])];
  const sidecars = settled.filter(
    (family) => family.payload.length === 0 && uploads.filter((upload) => cameWith(family, upload)).length === 1,
  );
  return uploads
    .map((upload) => {
      const own = sidecars.filter((sidecar) => cameWith(sidecar, upload));
      const names = namesIn([...upload, ...own]);
      return [
        ...upload,
        ...own.filter((sidecar) => namesIn([sidecar]).every((name) => names.indexOf(name) === names.lastIndexOf(name))),
      ];
    })
    .filter(({ length }) => length > 1);
}

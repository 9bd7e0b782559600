import type { NameSource } from '../db/tables/facts.ts';
import { distinct, partition, sumOf } from '../lists.ts';
import { wordCount } from '../names/compare-words.ts';
import { roleOf } from '../names/files.ts';
import { isAbbreviation, isShorthand, namesAWork, readsAsTitle } from '../names/judge-title.ts';
import { ABOUT_LARGEST } from '../names/largest-files.ts';
import { isTrack, titleInPath } from '../names/paths.ts';
import { isCoded } from '../names/random.ts';
import { packTitle } from '../names/shared-title.ts';
import { nameFromMembers, usableName } from '../names/usable.ts';
import { titleInVideo } from '../names/video-title.ts';
import { isWithdrawn, rankOf } from './claims.ts';
import type { Family, Inspection, KnownFile } from './family.ts';
import { speaksForHost } from './folded.ts';
import { listedNames, MOST } from './naming-listings.ts';
import { bySizeAndName, subjectNames } from './naming-subjects.ts';

export interface Naming {
  name: string;
  source: NameSource;
}

export function isAboutLargest({ payload }: Family, file: KnownFile): boolean {
  return !file.sidecar && payload.every(({ size }) => file.size >= ABOUT_LARGEST * size);
}

function hasPeer(family: Family, file: KnownFile): boolean {
  return family.payload.some((other) => other !== file && isAboutLargest(family, other));
}

/** A lone file speaks for its upload, and so does a volume, whose name and contents all the volumes share. */
function speaksForAll(family: Family, file: KnownFile): boolean {
  if (!isAboutLargest(family, file)) return false;
  const isVolume = file.role === 'archive' || file.role === 'volume';
  return isVolume || !hasPeer(family, file);
}

/** The yEnc name of a file that is one of several names their set, if it is an episode's or a track's. */
function yencNames(family: Family, files: KnownFile[]): string[] {
  return files.flatMap((file) => {
    const name = file.start?.yenc_name ?? '';
    const entries = [{ name, size: file.size }];
    // Subjects may number such files as if they were volumes.
    const isMember = roleOf(name) === 'payload' && isAboutLargest(family, file) && hasPeer(family, file);
    const ofSet = isMember ? nameFromMembers({ entries, sidecars: [] }) : undefined;
    if (ofSet !== undefined) return file.posted.about.fileName === name ? [] : (ofSet ?? []);
    return (speaksForAll(family, file) ? usableName(entries) : null) ?? [];
  });
}

/** Bare tracks have no title, but the yEnc name of the par2 set that describes them may. */
function albumNames(ofPar2: Inspection[]): string[] {
  const ofTracks = ofPar2.filter(({ listing }) => isTrack(listing?.largest[0]?.name ?? ''));
  return ofTracks
    .map(({ yenc_name }) => titleInPath(yenc_name ?? '') ?? '')
    .filter(namesAWork)
    .sort();
}

/** The Title of a video that is one of several names their pack. */
function videoTitles(family: Family, files: KnownFile[]): string[] {
  const total = sumOf(family.payload, ({ size }) => size);
  return files.flatMap((file) => {
    const listing = file.start?.listing;
    const title = listing?.videoTitle ? titleInVideo(listing.videoTitle) : null;
    if (title === null || !isAboutLargest(family, file)) return [];
    const stored = listing!.largest[0];
    const isAll = stored ? stored.size >= MOST * total : speaksForAll(family, file);
    return isAll ? [title] : (packTitle(title) ?? []);
  });
}

const from = (source: NameSource, names: string[]): Naming[] => distinct(names).map((name) => ({ name, source }));

/** The names that probes have found. */
function innerNames(family: Family): Naming[] {
  if (family.inspections.length === 0) return [];
  const inspections = family.inspections.filter((inspection) => speaksForHost(family, inspection));
  const [ofPar2, ofArchives] = partition(inspections, ({ kind }) => kind === 'par2');
  const probed = family.payload.filter(({ start }) => start && inspections.includes(start)).sort(bySizeAndName);

  return [
    ...from('par2', listedNames(family, ofPar2)),
    ...from('listing', listedNames(family, ofArchives)),
    ...from('yenc', [...yencNames(family, probed), ...albumNames(ofPar2)]),
    ...from('video-title', videoTitles(family, probed)),
  ];
}

/** A code is no better than a doubtful label, nor is an abbreviation than a label of several words. */
function saysLess(name: string, label: string): boolean {
  return isCoded(name) || (isAbbreviation(name) && !readsAsTitle(name) && wordCount(label) > 1);
}

/** Every name that a family has, strongest first, rejected ones included. */
export function namesOf(family: Family): Naming[] {
  const inside = innerNames(family);
  const { trusted, doubtful } = subjectNames(
    family,
    inside.map(({ name }) => name),
  );
  const labels = doubtful.filter((name) => !trusted.includes(name));
  const standing = family.claims.filter(
    (claim) => !isWithdrawn(claim) && (claim.source !== 'twin' || holdsLargest(family, claim.release_id)),
  );
  const found = [
    ...from('subject', trusted),
    ...inside.filter(({ name }) => labels[0] === undefined || !saysLess(name, labels[0])),
  ];
  // Posters shorten a title for their subjects and files, and spell it out in the archive.
  const isSpeltOut = inside.some(({ name }) => readsAsTitle(name) && !isShorthand(name));
  const [shortened, full] = partition(found, ({ name }) => isSpeltOut && isShorthand(name));
  return [
    ...standing.flatMap(({ name, source }) => (name === null ? [] : [{ name, source }])),
    ...full,
    ...from('label', [...labels, ...shortened.map(({ name }) => name)]),
  ].sort((a, b) => rankOf(a.source) - rankOf(b.source));
}

function holdsLargest(family: Family, releaseId: number): boolean {
  return family.payload.some((file) => file.release.id === releaseId && isAboutLargest(family, file));
}

export function isRejected({ members }: Family, { name, source }: Naming): boolean {
  return source !== 'operator' && members.some(({ rejected_names }) => rejected_names?.includes(name));
}

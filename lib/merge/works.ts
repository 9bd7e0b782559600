import { distinct, groupBy, idOf } from '../lists.ts';
import { ARCHIVES } from '../names/extensions.ts';
import { stemOf, volumeNumber } from '../names/files.ts';
import { ABOUT_LARGEST } from '../names/largest-files.ts';
import { areDifferentTitles, isExtra, ownTitleOf } from '../names/own-title.ts';
import { baseName } from '../names/paths.ts';
import { packTitle } from '../names/shared-title.ts';
import { titleInVideo } from '../names/video-title.ts';
import { type Family, isAboutSize, type KnownFile } from '../releases/family.ts';
import { isStrangersSet, setsIn } from '../releases/folded.ts';
import type { Listing } from '../releases/listing.ts';
import { MOST } from '../releases/naming-listings.ts';
import { bytesOf } from '../releases/own-par2.ts';
import { mainSubject } from '../releases/release.ts';
import { haveOneSet, startsArchive, statedSize, workIn } from '../releases/run-archives.ts';

/** What has less than this share of an archive's size only goes with it. */
const LEAST_UPLOAD = 1 / 10;

/** Whether a probe has shown a file to be a title in its own right: a film, a book, or a whole archive of one. */
function isShownAsWork(file: KnownFile): boolean {
  const { start, role, name } = file;
  if (!start) return false;
  const { listing } = start;
  if (role === 'archive') {
    const isWhole = listing && !listing.volume && isAboutSize(file, listing.payloadBytes);
    return !!isWhole && ownTitleOf(baseName(listing.largest[0]?.name ?? '')) !== null;
  }
  const title = titleInVideo(listing?.videoTitle ?? '');
  return (role === 'payload' && ownTitleOf(name!) !== null) || (title !== null && packTitle(title) === null);
}

/** Whether two archives have a volume of one number. A bare `.rar` may be any volume under a name of its own. */
function shareAVolumeNumber(files: KnownFile[]): boolean {
  const numbered = files.flatMap(({ name }) =>
    name && !ARCHIVES.has(name.slice(stemOf(name).length + 1)) ? name : [],
  );
  const byNumber = groupBy(numbered, volumeNumber);
  return [...byNumber].some(([number, names]) => number !== null && distinct(names.map(stemOf)).length > 1);
}

const listedName = ({ start }: KnownFile): string => start?.listing?.largest[0]?.name ?? '';

/** Whether there are several first volumes, and all list the discs of one film or the episodes of one season. */
function startOneWork(files: KnownFile[]): boolean {
  const works = files.filter(({ role }) => role === 'archive').map(workIn);
  return works.length > 1 && works.every((work) => work !== null && work === works[0]);
}

/** Whether probes have found a set of volumes, and beside it another archive or file that is no mere extra. */
function hasVolumesAndMore(files: KnownFile[]): boolean {
  const probed = files.filter((file) => file.start && !isExtra(listedName(file)) && !isExtra(file.name ?? ''));
  const least = LEAST_UPLOAD * Math.max(...probed.filter(startsArchive).map(statedSize));
  const weighty = probed.filter((file) => statedSize(file) >= least);
  const starts = weighty.filter(startsArchive);
  // A 7z's later volumes look like any other file.
  if (starts.some(({ start }) => start!.listing?.volume === 'first'))
    return starts.length > 1 || weighty.some(({ start }) => start!.kind === 'other');
  return starts.length > 1 && starts.some(({ start }) => (start!.listing?.archiveSize ?? 0) > start!.yenc_size!);
}

/** Whether a par2 set is of one film or book, which leaves room for another. */
function isSetOfOneAmongOthers({ complete, largest, payloadBytes }: Listing, payload: KnownFile[]): boolean {
  const title = complete ? ownTitleOf(baseName(largest[0]?.name ?? '')) : null;
  return title !== null && packTitle(title) === null && payloadBytes < MOST * bytesOf(payload);
}

/** Under an id, each film has a key of its own. Where there is only one, the id's other files are its extras. */
export function isFilmWithItsId(families: Family[]): boolean {
  const subjects = families.flatMap(({ members }) => members.map(mainSubject));
  const [id, film, another] = distinct(subjects.map(({ key }) => key)).sort();
  const isOneLabel = subjects.every(({ label }) => label !== '' && label === subjects[0]!.label);
  return isOneLabel && another === undefined && !!film?.startsWith(`${id} `);
}

/**
 * Whether these families' files are of several uploads. Their subjects may say so, or a par2 set of other files. Under
 * random subjects, it is enough that one is a whole title and has a peer, or that they are of two archives, unless a par2
 * set says that they are one upload.
 */
export function areSeveralWorks(families: Family[]): boolean {
  if (isFilmWithItsId(families)) return false;
  const payload = families.flatMap((family) => family.payload);
  if (areDifferentTitles(payload.map(({ posted }) => posted.about.fileName))) return true;
  const inspections = families.flatMap((family) => family.inspections);
  const sets = setsIn(inspections);
  const hidden = payload.filter(({ posted: { about } }) => about.name === null || about.doubtful);
  if (sets.some((set) => isSetOfOneAmongOthers(set, hidden) || isStrangersSet(set, payload))) return true;
  const isOneWork = startOneWork(hidden);
  if (!isOneWork && hasVolumesAndMore(hidden) && !haveOneSet(hidden, inspections)) return true;
  if (sets.some(({ payloadFiles }) => payloadFiles > 1)) return false;
  const hasPeer = (file: KnownFile): boolean =>
    hidden.some((other) => other !== file && other.size >= ABOUT_LARGEST * file.size);
  return hidden.some((file) => isShownAsWork(file) && hasPeer(file)) || (!isOneWork && shareAVolumeNumber(hidden));
}

/** A family that only its counter made, and that turns out to be of several uploads. */
export function isFalseRun(family: Family): boolean {
  const rules = family.members.slice(1).map(({ merged_via }) => merged_via);
  const isRun = rules.includes('counter') && rules.every((via) => via === 'counter' || via === 'sidecar');
  const folded = family.members.filter(({ merged_via }) => merged_via === 'sidecar').map(idOf);
  const inspections = family.inspections.filter(({ release_id }) => !folded.includes(release_id));
  return isRun && areSeveralWorks([{ ...family, inspections }]);
}

/** The members that were folded in, and hold a par2 set of other files than their host's. */
export function foldedStrangers({ members, inspections, payload }: Family): number[] {
  const holdsStrangersSet = (id: number): boolean =>
    setsIn(inspections.filter(({ release_id }) => release_id === id)).some((set) => isStrangersSet(set, payload));
  return members
    .filter(({ merged_via }) => merged_via === 'sidecar')
    .map(idOf)
    .filter(holdsStrangersSet);
}

/** Whether probes have shown that a counter or a fold brought in something of another upload. */
export const holdsStrangers = (family: Family): boolean => foldedStrangers(family).length > 0 || isFalseRun(family);

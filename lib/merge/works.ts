import { distinct, groupBy, sumOf } from '../lists.ts';
import { ARCHIVES } from '../names/extensions.ts';
import { stemOf, volumeNumber } from '../names/files.ts';
import { areDifferentTitles, ownTitleOf, titleInVideo } from '../names/release-title.ts';
import { packTitle } from '../names/shared-stem.ts';
import { baseName } from '../names/paths.ts';
import { ABOUT_LARGEST } from '../names/peers.ts';
import { type Family, isAboutSize, type KnownFile } from '../releases/family.ts';
import type { Listing } from '../releases/listing.ts';
import { MOST } from '../releases/naming-listings.ts';
import { mainSubject } from '../releases/release.ts';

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
function areSeveralArchives(files: KnownFile[]): boolean {
  const numbered = files.flatMap(({ name }) =>
    name && !ARCHIVES.has(name.slice(stemOf(name).length + 1)) ? name : [],
  );
  const byNumber = groupBy(numbered, volumeNumber);
  return [...byNumber].some(([number, names]) => number !== null && distinct(names.map(stemOf)).length > 1);
}

/** Whether a par2 set is of one film or book, which leaves room for another. */
function isSetOfOneAmongOthers({ complete, largest, payloadBytes }: Listing, payload: KnownFile[]): boolean {
  const title = complete ? ownTitleOf(baseName(largest[0]?.name ?? '')) : null;
  return title !== null && packTitle(title) === null && payloadBytes < MOST * sumOf(payload, ({ size }) => size);
}

/** Under an id, each film has a key of its own. Where there is only one, the id's other files are its extras. */
export function isFilmWithItsId(families: Family[]): boolean {
  const subjects = families.flatMap(({ members }) => members.map(mainSubject));
  const [id, film, another] = distinct(subjects.map(({ key }) => key)).sort();
  const isOneLabel = subjects.every(({ label }) => label !== '' && label === subjects[0]!.label);
  return isOneLabel && another === undefined && !!film?.startsWith(`${id} `);
}

/**
 * Whether these families' files are several titles. Their subjects may say so. Under random subjects, it is enough that
 * one is a whole title and has a peer, or that they are of two archives, unless a par2 set says that they are one upload.
 */
export function areSeveralWorks(families: Family[]): boolean {
  if (isFilmWithItsId(families)) return false;
  const payload = families.flatMap((family) => family.payload);
  if (areDifferentTitles(payload.map(({ posted }) => posted.about.fileName))) return true;
  const sets = families
    .flatMap(({ inspections }) => inspections)
    .flatMap(({ kind, listing }) => (kind === 'par2' && listing ? [listing] : []));
  const hidden = payload.filter(({ posted: { about } }) => about.name === null || about.doubtful);
  if (sets.some((set) => isSetOfOneAmongOthers(set, hidden))) return true;
  if (sets.some(({ payloadFiles }) => payloadFiles > 1)) return false;
  const hasPeer = (file: KnownFile): boolean =>
    hidden.some((other) => other !== file && other.size >= ABOUT_LARGEST * file.size);
  return hidden.some((file) => isShownAsWork(file) && hasPeer(file)) || areSeveralArchives(hidden);
}

/** A family that only its counter made, and that turns out to be several titles. */
export function isFalseRun(family: Family): boolean {
  const rules = family.members.slice(1).map(({ merged_via }) => merged_via);
  const isRun = rules.includes('counter') && rules.every((via) => via === 'counter' || via === 'sidecar');
  return isRun && areSeveralWorks([family]);
}

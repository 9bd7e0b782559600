import { areDifferentTitles, ownTitleOf, titleInVideo } from '../names/release-title.ts';
import { packTitle } from '../names/shared-stem.ts';
import { baseName } from '../names/paths.ts';
import { ABOUT_LARGEST } from '../names/peers.ts';
import { type Family, isAboutSize, type KnownFile } from '../releases/family.ts';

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

/**
 * Whether these families' files are several titles. Their subjects may say so. Under random subjects, it is enough that
 * one is a whole title and has a peer, unless a par2 set says that they are one upload.
 */
export function areSeveralWorks(families: Family[]): boolean {
  const payload = families.flatMap((family) => family.payload);
  if (areDifferentTitles(payload.map(({ posted }) => posted.about.fileName))) return true;
  const isOneSet = families.some(({ inspections }) =>
    inspections.some(({ kind, listing }) => kind === 'par2' && (listing?.payloadFiles ?? 0) > 1),
  );
  const hidden = payload.filter(({ posted }) => posted.about.name === null);
  const hasPeer = (file: KnownFile): boolean =>
    hidden.some((other) => other !== file && other.size >= ABOUT_LARGEST * file.size);
  return !isOneSet && hidden.some((file) => isShownAsWork(file) && hasPeer(file));
}

/** A family that only its counter made, and that turns out to be several titles. */
export function isFalseRun(family: Family): boolean {
  const rules = family.members.slice(1).map(({ merged_via }) => merged_via);
  const isRun = rules.includes('counter') && rules.every((via) => via === 'counter' || via === 'sidecar');
  return isRun && areSeveralWorks([family]);
}

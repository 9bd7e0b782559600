// Whether a release's archives need a password, as far as probes have shown.
import { isArchive } from '../formats/listing.ts';
import { roleOf } from '../names/files.ts';
import { isExtra } from '../names/own-title.ts';
import { fullSized, isArchiveName, isPacked, isVolumeName, neededSets, WEIGHTY_SHARE } from './archives.ts';
import type { Family, KnownFile } from './family.ts';
import type { Listing } from './listing.ts';
import { sevenZipEnd } from './looks.ts';
import { bytesOf } from './own-par2.ts';
import { isTried } from './target.ts';

/** What is posted in less than this share of its size has been compressed, and does not just lack a volume. */
const SHRUNK = 0.8;

/** A listing, and those of the archives within its archive. */
const withInner = (listing: Listing): Listing[] => [listing, ...(listing.inner ? withInner(listing.inner) : [])];

/**
 * A 7z shows its lock at its end. That is out of reach if no provider has it, or if the 7z is within another archive,
 * and is compressed or lies ahead of a recovery record or of other files. Then the look of its first bytes decides.
 */
function startsLockedSevenZip(family: Family, first: KnownFile): boolean {
  const { kind, listing } = first.start ?? {};
  const innermost = listing && withInner(listing).at(-1);
  if (!innermost?.looksEncrypted) return false;
  const isInner = innermost !== listing;
  // Any stored data of an unknown format looks so. It takes a second sign: being the wrapped payload, or its lengths.
  const hasSecondSign = isInner
    ? innermost.archiveSize! >= WEIGHTY_SHARE * bytesOf(family.payload)
    : innermost.hasCipherLengths;
  const files = neededSets(family).find((set) => set.includes(first));
  if (!files || !hasSecondSign) return false;
  const ends = files.flatMap(({ inspections }) => inspections.filter(({ target }) => target === '7z-tail'));
  const isListed = ends.some((end) => (isInner && kind === '7z' ? end.listing?.inner : end.listing));
  return !isListed && [...sevenZipEnd(files, first)].every(isTried);
}

/** Whether an archive of this size is there to hold another, which has not shrunk. A cipher's output never does. */
function wrapsArchive({ version, largest: [entry], complete }: Listing, bytes: number): boolean {
  // Listings of version 1 say nothing of what is inside.
  if (!version || !entry || !isArchiveName(entry.name) || bytes < SHRUNK * entry.size) return false;
  return entry.size >= WEIGHTY_SHARE * bytes || (!complete && isVolumeName(entry.name) && !isExtra(entry.name));
}

/**
 * An archive's start is out of reach if a rar has compressed it, or a 7z has it far behind other files. Wrapping is a
 * common way to hide a lock, so it counts as one.
 */
function hidesArchive(files: KnownFile[]): boolean {
  const bytes = bytesOf(files);
  const nests = files.flatMap(({ inspections }) =>
    inspections.flatMap(({ kind, listing }) => (isArchive(kind) && listing ? [withInner(listing)] : [])),
  );
  const isSmallExtra = ({ complete, payloadBytes }: Listing): boolean =>
    complete && payloadBytes < WEIGHTY_SHARE * bytes;
  const isSeenAt = (depth: number): boolean => nests.some((nest) => nest[depth] && !isSmallExtra(nest[depth]));
  const reach = files[0]!.posted.samples[0]?.bytes ?? 0;
  const hidesAt = (depth: number): boolean => {
    const listings = nests.flatMap((nest) => nest[depth] ?? []);
    const wrappers = listings.filter((listing) => wrapsArchive(listing, bytes));
    // Later volumes alone say nothing of what their set's start would show.
    if (wrappers.length === 0 || listings.every(({ volume }) => volume === 'later')) return false;
    return wrappers.every(({ largestAt = Infinity }) => largestAt > reach) && !isSeenAt(depth + 1);
  };
  return nests.some((nest) => nest.some((_, depth) => hidesAt(depth)));
}

export function isEncrypted(family: Family): boolean {
  return (
    family.inspections.some(({ encrypted }) => encrypted === 'data' || encrypted === 'headers') ||
    family.payload.some((file) => startsLockedSevenZip(family, file)) ||
    (family.inspections.some(({ kind }) => isArchive(kind)) && neededSets(family).some(hidesArchive))
  );
}

/** It lists files, and none is one more archive that could be locked unseen. */
function showsOpen(listing: Listing): boolean {
  const [largest] = listing.largest;
  return largest !== undefined && !isPacked(roleOf(largest.name)) && (!listing.inner || showsOpen(listing.inner));
}

/** Whether probes, or the files' names, show that a release in which no encryption was found needs no password. */
export function isKnownOpen(family: Family): boolean {
  const isListedOpen = ({ inspections }: KnownFile): boolean =>
    inspections.some(({ kind, listing }) => isArchive(kind) && listing && showsOpen(listing));
  return neededSets(family).every(
    (files) =>
      files.some(isListedOpen) ||
      fullSized(files).some(
        ({ start, role }) =>
          start?.kind === 'other' && (role === 'payload' || role === 'archive' || files.length === 1),
      ),
  );
}

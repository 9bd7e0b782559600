// Whether a release's archives need a password, and the targets that show it.
import { isArchive } from '../formats/listing.ts';
import { largestOf, minBy } from '../lists.ts';
import { roleOf } from '../names/files.ts';
import { isExtra } from '../names/own-title.ts';
import {
  allArchiveSets,
  archiveSets,
  endOf,
  firstByCounter,
  fullSized,
  isArchiveName,
  isPacked,
  isRarName,
  isSameSize,
  isSevenZipName,
  isVolumeName,
  largestAlike,
  numberOf,
  WEIGHTY_SHARE,
} from './archives.ts';
import { type Family, isAboutSize, type KnownFile } from './family.ts';
import type { Listing } from './listing.ts';
import { bytesOf, protectionOf } from './own-par2.ts';
import { hasFirstArticle, isTried, startOf, type Target } from './target.ts';

/** An archive with less than this share of the payload is an extra, whatever its name. The rest opens without it. */
const EXTRA_SHARE = 1 / 20;
/** What is posted in less than this share of its size has been compressed, and does not just lack a volume. */
const SHRUNK = 0.8;

/** The sets that a release is of no use without: all but small extras, such as subtitles. */
function neededSets(family: Family): KnownFile[][] {
  const all = allArchiveSets(family);
  const weighty = archiveSets(family, all);
  const isNeeded = (files: KnownFile[]): boolean =>
    bytesOf(files) >= EXTRA_SHARE * bytesOf(family.payload) &&
    files.every(({ name, role }) => isPacked(role) && !isExtra(name ?? ''));
  // Under random names, recovery volumes pass for an archive's.
  const recovery = new Set(protectionOf(family).par2);
  return all
    .filter((files) => weighty.includes(files) || isNeeded(files))
    .map((files) => files.filter((file) => !recovery.has(file)))
    .filter(({ length }) => length > 0);
}

/** Whether a release needs an archive of which no probe has read anything. */
export function hasUnseenArchive(family: Family): boolean {
  const isSeen = ({ inspections }: KnownFile): boolean => inspections.some(({ outcome }) => outcome === 'read');
  return neededSets(family).some((files) => !files.some(isSeen));
}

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
  const files = neededSets(family).find((set) => set.includes(first));
  if (!files || (isInner && innermost.archiveSize! < WEIGHTY_SHARE * bytesOf(family.payload))) return false;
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
  return nests.some((nest) => nest.some((listing, depth) => wrapsArchive(listing, bytes) && !isSeenAt(depth + 1)));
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

/** Every rar volume names the file that it continues, and says whether that is encrypted. */
export function laterRar(files: KnownFile[]): KnownFile | undefined {
  return minBy(
    files.filter(({ role, name }) => role === 'volume' && isRarName(name)),
    numberOf,
  );
}

function* tailOf(files: KnownFile[], first: KnownFile | undefined, isInner = false): Iterable<Target> {
  const end = endOf(files, first);
  const [article, ...before] = end?.articles ?? [];
  if (end && article) yield { kind: '7z-tail', file: end.file, article, before, isInner };
}

/** By name, or by content: of all archives only a 7z states its size. */
function holdsSevenZip(listing: Listing | null | undefined): boolean {
  return isSevenZipName(listing?.largest[0]?.name) || listing?.inner?.archiveSize !== undefined;
}

/** A 7z keeps its listing at its end, and so does one that is stored in another archive. */
export function* sevenZipEnd(files: KnownFile[], first: KnownFile): Iterable<Target> {
  const { start, name } = first;
  if (start && (start.encrypted ?? 'none') !== 'none') return;
  if (start?.kind ? start.kind === '7z' && !start.listing?.complete : isSevenZipName(name)) yield* tailOf(files, first);
  else if (holdsSevenZip(start?.listing)) yield* tailOf(files, first, true);
}

/** Volumes that have only numbers may start at any: `x.10`, `x.11`. */
function firstByName(files: KnownFile[]): KnownFile | undefined {
  const hasOnlyNumber = ({ role, name }: KnownFile): boolean =>
    role === 'volume' && !isRarName(name) && !isSevenZipName(name);
  return files.every(hasOnlyNumber)
    ? minBy(files, numberOf)
    : largestOf(files.filter(({ role }) => role === 'archive'));
}

function* ofNamedVolumes(files: KnownFile[], first: KnownFile | undefined): Iterable<Target> {
  if (first?.start?.kind === 'other') return;
  if (first && hasFirstArticle(first)) yield* startOf('archive', first);
  yield* startOf('archive', laterRar(files.filter(hasFirstArticle)));
  yield* sevenZipEnd(files, first ?? files[0]!);
}

/** The smallest piece ends a set. Failing that, the last is about the size of `piece`, at one end of the counter. */
function* likelyEnds(files: KnownFile[], piece: KnownFile): Iterable<Target> {
  yield* tailOf(files, undefined);
  const isListed = files.some(({ inspections }) => inspections.some(({ kind }) => kind === '7z'));
  const alike = files.filter((file) => isAboutSize(file, piece.size));
  const placed = alike.toSorted((a, b) => (a.posted.about.fileIndex ?? 0) - (b.posted.about.fileIndex ?? 0));
  if (isListed) return;
  for (const file of [placed.at(-1)!, placed[0]!]) yield* tailOf([file], undefined);
}

function* ofUnnamedVolumes(files: KnownFile[]): Iterable<Target> {
  const large = fullSized(files).filter(hasFirstArticle);
  const read = large.find(({ start }) => start);
  if (read) {
    // Pieces of one size with no header of their own may be a 7z's volumes, posted out of order.
    const hasPeer = (one: KnownFile): boolean => large.some((file) => file !== one && isSameSize(file, one));
    const isPiece = read.role === 'unknown' && large.some(hasPeer);
    if (isPiece || isSevenZipName(read.name)) yield* likelyEnds(files, read);
    return;
  }
  const guess = firstByCounter(large);
  yield* startOf('archive', guess);
  yield* startOf('archive', firstByCounter(large.filter((file) => file !== guess)));
}

/** Names lie, even in a par2 set: a video may be an archive, and several of one size its volumes. */
function* ofPlainFiles({ payload }: Family, sets: KnownFile[][]): Iterable<Target> {
  const alike = largestAlike(payload);
  if (alike.some((file) => file.start) || sets.some((files) => files.includes(alike[0]!))) return;
  yield* startOf('lone', firstByCounter(alike.filter(hasFirstArticle)));
}

export function* encryption(family: Family): Iterable<Target> {
  if (isEncrypted(family)) return;
  const sets = neededSets(family);
  for (const files of sets) {
    const opened = files.find(({ start }) => isArchive(start?.kind));
    const first = firstByName(files);
    if (opened) yield* sevenZipEnd(files, opened);
    else if (first || files.every(({ role }) => role === 'volume')) yield* ofNamedVolumes(files, first);
    else yield* ofUnnamedVolumes(files);
  }
  yield* ofPlainFiles(family, sets);
}

// The targets that show whether a release's archives need a password.
import { isArchive } from '../formats/listing.ts';
import { largestOf, minBy } from '../lists.ts';
import { isExtra } from '../names/own-title.ts';
import {
  counterOf,
  endOf,
  firstByCounter,
  fullSized,
  isRarName,
  isSameSize,
  isSevenZipName,
  largestAlike,
  neededSets,
  numberOf,
  WEIGHTY_SHARE,
} from './archives.ts';
import { type Family, isAboutSize, type KnownFile } from './family.ts';
import type { Listing } from './listing.ts';
import { bytesOf } from './own-par2.ts';
import { hasFirstArticle, startOf, type Target } from './target.ts';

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

/** Where an archive's start shows only a sample or the like, a rar names the rest in its middle volume, and a zip at its end. */
function* behindExtra(files: KnownFile[], { start }: KnownFile): Iterable<Target> {
  const { largest: [entry] = [], complete, payloadBytes = 0 } = start!.listing ?? {};
  if (!entry || complete || !isExtra(entry.name) || payloadBytes > (1 - WEIGHTY_SHARE) * bytesOf(files)) return;
  const volumes = files.toSorted((a, b) => numberOf(a) - numberOf(b) || counterOf(a) - counterOf(b));
  if (start!.kind === 'rar') yield* startOf('archive', volumes[volumes.length >> 1]);
  else if (files.length === 1) yield* tailOf(files, undefined);
}

export function* looks(family: Family): Iterable<Target> {
  const sets = neededSets(family);
  for (const files of sets) {
    const opened = files.find(({ start }) => isArchive(start?.kind));
    const first = firstByName(files);
    if (opened) yield* [...sevenZipEnd(files, opened), ...behindExtra(files, opened)];
    else if (first || files.every(({ role }) => role === 'volume')) yield* ofNamedVolumes(files, first);
    else yield* ofUnnamedVolumes(files);
  }
  yield* ofPlainFiles(family, sets);
}

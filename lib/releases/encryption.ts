// The targets that show whether a release's archives need a password.
import { isArchive } from '../formats/listing.ts';
import { largestOf, minBy } from '../lists.ts';
import {
  archiveSets,
  endOf,
  firstByCounter,
  fullSized,
  isRarName,
  isSameSize,
  isSevenZipName,
  numberOf,
} from './archives.ts';
import type { Family, KnownFile } from './family.ts';
import type { Listing } from './listing.ts';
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

function* ofNamedVolumes(files: KnownFile[], first: KnownFile | undefined): Iterable<Target> {
  if (first?.start?.kind === 'other') return;
  if (first && hasFirstArticle(first)) yield* startOf('archive', first);
  yield* startOf('archive', laterRar(files.filter(hasFirstArticle)));
  yield* sevenZipEnd(files, first ?? files[0]!);
}

function* ofUnnamedVolumes(files: KnownFile[]): Iterable<Target> {
  const large = fullSized(files).filter(hasFirstArticle);
  const read = large.find(({ start }) => start);
  if (read) {
    // Pieces of one size with no header of their own may be a 7z's volumes, posted out of order.
    const isPiece = read.role === 'unknown' && large.some((file) => file !== read && isSameSize(file, read));
    if (isPiece || isSevenZipName(read.name)) yield* tailOf(files, undefined);
    return;
  }
  const guess = firstByCounter(large);
  yield* startOf('archive', guess);
  yield* startOf('archive', firstByCounter(large.filter((file) => file !== guess)));
}

export function* encryption(family: Family): Iterable<Target> {
  if (family.inspections.some(({ encrypted }) => encrypted === 'data' || encrypted === 'headers')) return;
  for (const files of archiveSets(family)) {
    const opened = files.find(({ start }) => isArchive(start?.kind));
    const first = largestOf(files.filter(({ role }) => role === 'archive'));
    if (opened) yield* sevenZipEnd(files, opened);
    else if (first || files.every(({ role }) => role === 'volume')) yield* ofNamedVolumes(files, first);
    else yield* ofUnnamedVolumes(files);
  }
}

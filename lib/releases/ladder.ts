import type { TargetKind } from '../db/tables/probes.ts';
import { isArchive } from '../formats/listing.ts';
import { largestOf, maxBy, minBy, smallestOf, sumOf } from '../lists.ts';
import { isPar2, roleOf } from '../names/files.ts';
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
import { type Family, hasArticles, type KnownFile } from './family.ts';
import type { Article } from './posted-file.ts';
import { isStretch, nextStretchTarget } from './stretch.ts';

/** An article worth probing. */
export interface Target {
  kind: TargetKind;
  file: KnownFile;
  article: Article;
  /** The articles before it, nearest first, for a 7z listing that spans several. */
  before: Article[];
  /** That 7z is stored inside the archive which ends here. */
  isInner?: boolean;
}

type Rung = (family: Family) => Iterable<Target>;

const bySize = (a: KnownFile, b: KnownFile): number => a.size - b.size;

const withRole = ({ files }: Family, role: KnownFile['role']): KnownFile[] =>
  files.filter((file) => file.role === role);
const isLost = ({ start, inspections }: KnownFile): boolean => !start && inspections.length > 0;

function* startOf(kind: TargetKind, file: KnownFile | undefined): Iterable<Target> {
  if (file?.posted.samples[0]) yield { kind, file, article: file.posted.samples[0], before: [] };
}

function hasWholeSet({ inspections }: Family): boolean {
  return inspections.some(({ kind, listing }) => kind === 'par2' && listing?.complete);
}

/** A par2 file's start and, while its list is not whole, its last articles, where the list is repeated. */
function* par2Pieces(family: Family, file: KnownFile | undefined): Iterable<Target> {
  yield* startOf('par2', file);
  if (file?.start?.kind !== 'par2' || hasWholeSet(family)) return;
  for (const article of file.posted.samples.slice(1).reverse()) yield { kind: 'par2', file, article, before: [] };
}

/** Of several indexes, the largest describes the most. */
const par2Index: Rung = (family) => par2Pieces(family, largestOf(withRole(family, 'par2-index')));

/** A second, small index may be there only to give the files their real names. */
const renamingIndex: Rung = (family) => startOf('par2', smallestOf(withRole(family, 'par2-index')));

const par2Volume: Rung = (family) =>
  hasWholeSet(family) ? [] : par2Pieces(family, smallestOf(withRole(family, 'par2-volume')));

/** Where names tell nothing, the smallest file stands for the par2, or the next if the smallest is an nfo or the like. */
function* par2Guess(family: Family): Iterable<Target> {
  if (family.files.length < 2 || hasWholeSet(family)) return;
  if (family.files.some(({ role }) => isPar2(role))) return;
  const [smallest, next] = family.files
    .filter(({ posted }) => roleOf(posted.about.fileName) === 'unknown')
    .sort(bySize);
  yield* startOf('par2', smallest);
  if (next?.posted.parts === 1 && family.files.length > 2) yield* startOf('par2', next);
}

function firstVolume(family: Family): KnownFile | undefined {
  const named = largestOf(withRole(family, 'archive'));
  if (named || family.payload.length < 2) return named;
  return firstByCounter(fullSized(family.payload).filter(({ role }) => role === 'unknown'));
}

/** Every rar volume names the file that it continues, and says whether that is encrypted. */
function laterRar(files: KnownFile[]): KnownFile | undefined {
  return minBy(
    files.filter(({ role, name }) => role === 'volume' && isRarName(name)),
    numberOf,
  );
}

function* archive(family: Family): Iterable<Target> {
  if (family.inspections.some(({ encrypted }) => encrypted === 'headers')) return;
  const first = firstVolume(family);
  yield* startOf('archive', first);
  if (first && isLost(first)) yield* startOf('archive', laterRar(family.payload));
}

const largestStart: Rung = ({ payload }) => startOf('lone', largestOf(payload));

/** Once any start of the payload is read, another would tell nothing new. */
const lone: Rung = (family) =>
  family.payload.some(({ start, role }) => start && (role === 'archive' || role === 'volume'))
    ? []
    : largestStart(family);

function* tailOf(files: KnownFile[], first: KnownFile | undefined, isInner = false): Iterable<Target> {
  const end = endOf(files, first);
  const [article, ...before] = end?.articles ?? [];
  if (end && article) yield { kind: '7z-tail', file: end.file, article, before, isInner };
}

/** A 7z keeps its listing at its end, and so does one that is stored in another archive. */
function* sevenZipEnd(files: KnownFile[], first: KnownFile): Iterable<Target> {
  const { start, name } = first;
  if (start && (start.encrypted ?? 'none') !== 'none') return;
  if (start ? start.kind === '7z' && !start.listing?.complete : isSevenZipName(name)) yield* tailOf(files, first);
  else if (isSevenZipName(start?.listing?.largest[0]?.name)) yield* tailOf(files, first, true);
}

function* sevenZipTail(family: Family): Iterable<Target> {
  const firsts = withRole(family, 'archive');
  const first = firsts.find((file) => (isLost(file) ? isSevenZipName(file.name) : file.start?.kind === '7z'));
  if (first) yield* sevenZipEnd(family.payload, first);
}

/** What shows whether one set of volumes is encrypted. */
function* lockOf(files: KnownFile[]): Iterable<Target> {
  const opened = files.find(({ start }) => isArchive(start?.kind));
  if (opened) return yield* sevenZipEnd(files, opened);
  const first = largestOf(files.filter(({ role }) => role === 'archive'));
  if (first || files.every(({ role }) => role === 'volume')) {
    yield* startOf('archive', first);
    if (first?.start) return;
    yield* startOf('archive', laterRar(files));
    if (isSevenZipName(files[0]!.name)) yield* sevenZipEnd(files, first ?? files[0]!);
    return;
  }
  const large = fullSized(files);
  const read = large.find(({ start }) => start);
  if (!read) {
    const guess = firstByCounter(large);
    yield* startOf('archive', guess);
    yield* startOf('archive', firstByCounter(large.filter((file) => file !== guess)));
  } else if (read.role === 'volume' && isSevenZipName(read.name)) {
    yield* tailOf(files, undefined);
  } else if (read.role === 'unknown' && large.some((file) => file !== read && isSameSize(file, read))) {
    // Pieces of one size with no header of their own may be a 7z's volumes, posted out of order.
    yield* tailOf(files, undefined);
  }
}

function* encryption(family: Family): Iterable<Target> {
  if (family.inspections.some(({ encrypted }) => encrypted === 'data' || encrypted === 'headers')) return;
  for (const files of archiveSets(family)) yield* lockOf(files);
}

/** A release in the catalog may be listed under a doubtful label while a better name is looked for. */
const encryptionIfListed: Rung = (family) => (hasArticles(family) ? encryption(family) : []);

/** Without a par2 index, the largest file's start gives a hash for twins. A lone recovery volume gives its set. */
function* fingerprint(family: Family): Iterable<Target> {
  if (hasWholeSet(family) || family.payload.some(({ start }) => start)) return;
  yield* family.payload.length > 0 ? largestStart(family) : par2Volume(family);
}

/** A last rar volume is nearly always short. One of full size is asked whether it is continued, unless a list tells. */
function* lastVolume(family: Family): Iterable<Target> {
  if (hasWholeSet(family)) return;
  for (const files of archiveSets(family)) {
    const first = files.find(({ start }) => start?.listing?.volume === 'first');
    const last = maxBy(files, numberOf)!;
    if (!first || first === last || !isRarName(last.name) || !isSameSize(first, last)) continue;
    const unlisted = Math.abs(first.start!.listing!.payloadBytes - sumOf(files, ({ size }) => size));
    if (unlisted > first.size / 2) yield* startOf('archive', last);
  }
}

/** What to probe, in order, for each need. */
const LADDERS = {
  /** It has no name. */
  name: [par2Index, renamingIndex, par2Volume, par2Guess, archive, lone, sevenZipTail, encryptionIfListed],
  /** Its subject names it. */
  evidence: [encryption, par2Index, lastVolume, fingerprint],
  /** Something else has named it: a probe, a twin, an NZB or the operator. */
  check: [encryption, lastVolume],
} satisfies Record<string, Rung[]>;

export type Need = keyof typeof LADDERS;

function isTried({ kind, file, article }: Target): boolean {
  return file.inspections.some(
    ({ part, target }) => part === article.part && (target === '7z-tail') === (kind === '7z-tail'),
  );
}

/** The first target not yet tried. It follows from the files and inspections alone, so late files reopen a climb. */
export function nextTarget(family: Family, need: Need): Target | null {
  if (isStretch(family.root)) return nextStretchTarget(family);
  for (const rung of LADDERS[need]) {
    for (const target of rung(family)) if (!isTried(target)) return target;
  }
  return null;
}

import type { TargetKind } from '../db/tables/probes.ts';
import { largestOf, maxBy, minBy, smallestOf } from '../lists.ts';
import { isPar2, roleOf, volumeNumber } from '../names/files.ts';
import { exactSize, type Family, type KnownFile } from './family.ts';
import type { Article } from './posted-file.ts';

/** An article worth probing. */
export interface Target {
  kind: TargetKind;
  file: KnownFile;
  article: Article;
  /** The articles before it, nearest first, for a 7z listing that spans several. */
  before: Article[];
}

type Rung = (family: Family) => Iterable<Target>;

const bySize = (a: KnownFile, b: KnownFile): number => a.size - b.size;
const indexOf = ({ posted }: KnownFile): number => posted.about.fileIndex ?? Infinity;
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

/** Where names tell nothing, file 1 stands for the archive: the first that is not much smaller than most. */
function firstVolume(family: Family): KnownFile | undefined {
  const named = largestOf(withRole(family, 'archive'));
  if (named || family.payload.length < 2) return named;
  const median = family.payload.toSorted(bySize)[family.payload.length >> 1]!.size;
  const unknown = family.payload.filter(({ role, size }) => role === 'unknown' && size >= median / 2);
  return minBy(unknown, indexOf);
}

function* archive(family: Family): Iterable<Target> {
  if (family.inspections.some(({ encrypted }) => encrypted === 'headers')) return;
  const first = firstVolume(family);
  yield* startOf('archive', first);
  // Every rar volume names the file that it continues.
  if (!first || !isLost(first)) return;
  const later = withRole(family, 'volume').filter(({ name }) => /\.(?:rar|r\d\d)$/i.test(name ?? ''));
  const earliest = minBy(later, ({ name }) => volumeNumber(name!) ?? Infinity);
  yield* startOf('archive', earliest);
}

const largestStart: Rung = ({ payload }) => startOf('lone', largestOf(payload));

/** Once any start of the payload is read, another would tell nothing new. */
const lone: Rung = (family) =>
  family.payload.some(({ start, role }) => start && (role === 'archive' || role === 'volume'))
    ? []
    : largestStart(family);

/** A 7z set's volumes, last first, as far as they can be told: by name, else by counter, else by exact size. */
function lastVolumes({ payload }: Family, first: KnownFile): (KnownFile | undefined)[] {
  const volumeSize = exactSize(first) ?? 0;
  const archiveSize = first.start?.listing?.archiveSize ?? 0;
  const numberOf = ({ name }: KnownFile): number =>
    (name && /\.7z(?:\.\d+)?$|\.\d{3}$/i.test(name) ? volumeNumber(name) : null) ?? 0;
  const lastSeen = numberOf(maxBy(payload, numberOf)!) || payload.length;
  const count = volumeSize > 0 && archiveSize > 0 ? Math.ceil(archiveSize / volumeSize) : lastSeen;
  const isCountedAs = (number: number, file: KnownFile): boolean =>
    numberOf(file) === 0 && file !== first && indexOf(file) < Infinity && indexOf(file) === indexOf(first) + number - 1;
  const volume = (number: number): KnownFile | undefined => {
    if (number === 1) return first;
    return payload.find((file) => numberOf(file) === number) ?? payload.find((file) => isCountedAs(number, file));
  };
  const rest = archiveSize - (count - 1) * volumeSize;
  return [volume(count) ?? payload.find((file) => file !== first && file.start?.yenc_size === rest), volume(count - 1)];
}

/** The articles at a file's end, last first, as far as they follow each other. */
function tailOf(file: KnownFile | undefined): Article[] {
  return file?.posted.samples.toReversed().filter(({ part }, back) => part === file.posted.parts - back) ?? [];
}

function* sevenZipTail(family: Family): Iterable<Target> {
  const first = withRole(family, 'archive').find((file) =>
    isLost(file) ? /\.7z(?:\.\d+)?$/i.test(file.name ?? '') : file.start?.kind === '7z',
  );
  if (!first || first.start?.listing?.complete || first.start?.encrypted === 'headers') return;
  const [last, previous] = lastVolumes(family, first);
  const [article, ...before] = tailOf(last);
  if (!last || !article) return;
  const isWhole = before.length + 1 === last.posted.parts;
  yield { kind: '7z-tail', file: last, article, before: isWhole ? [...before, ...tailOf(previous)] : before };
}

/** The first rar or zip volume shows whether the payload is encrypted. */
function* encryption(family: Family): Iterable<Target> {
  if (family.payload.some(({ start }) => start && start.kind !== 'other')) return;
  const archives = withRole(family, 'archive').filter(({ name }) => /\.(?:rar|zip)$/i.test(name ?? ''));
  yield* startOf('archive', largestOf(archives));
}

/** Without a par2 index, the largest file's start gives a hash for twins. A lone recovery volume gives its set. */
function* fingerprint(family: Family): Iterable<Target> {
  if (hasWholeSet(family) || family.payload.some(({ start }) => start)) return;
  yield* family.payload.length > 0 ? largestStart(family) : par2Volume(family);
}

/** What to probe, in order, for each need. */
const LADDERS = {
  /** It has no name. */
  name: [par2Index, renamingIndex, par2Volume, par2Guess, archive, lone, sevenZipTail],
  /** Its subject names it. */
  evidence: [par2Index, encryption, fingerprint],
  /** A probe or a twin has named it. */
  check: [encryption],
} satisfies Record<string, Rung[]>;

export type Need = keyof typeof LADDERS;

function isTried({ kind, file, article }: Target): boolean {
  return file.inspections.some(
    ({ part, target }) => part === article.part && (target === '7z-tail') === (kind === '7z-tail'),
  );
}

/** The first target not yet tried. It follows from the files and inspections alone, so late files reopen a climb. */
export function nextTarget(family: Family, need: Need): Target | null {
  for (const rung of LADDERS[need]) {
    for (const target of rung(family)) if (!isTried(target)) return target;
  }
  return null;
}

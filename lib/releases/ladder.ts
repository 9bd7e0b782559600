import { isArchive } from '../formats/listing.ts';
import { largestOf, maxBy, smallestOf, sumOf } from '../lists.ts';
import { isPar2, roleOf } from '../names/files.ts';
import { archiveSets, firstByCounter, fullSized, isRarName, isSameSize, isSevenZipName, numberOf } from './archives.ts';
import { isEncrypted } from './encryption.ts';
import { type Family, hasArticles, type KnownFile } from './family.ts';
import { lookalikes } from './lookalikes.ts';
import { laterRar, looks, sevenZipEnd } from './looks.ts';
import { furtherArchives } from './run-archives.ts';
import { isStretch, nextStretchTarget } from './stretch.ts';
import { isTried, startOf, type Target } from './target.ts';

type Rung = (family: Family) => Iterable<Target>;

const bySize = (a: KnownFile, b: KnownFile): number => a.size - b.size;

const withRole = ({ files }: Family, role: KnownFile['role']): KnownFile[] =>
  files.filter((file) => file.role === role);
const isLost = ({ start, inspections }: KnownFile): boolean => !start && inspections.length > 0;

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

/** Under a title, only a file that is far smaller than the rest is worth a guess. Its list tells recovery from payload. */
const likelyIndex: Rung = (family) =>
  family.files.some(({ size }) => 10 * size < largestOf(family.files)!.size) ? par2Guess(family) : [];

/** A small archive beside the payload, such as subtitles, neither names nor locks it. */
function firstVolume(family: Family): KnownFile | undefined {
  if (family.payload.length < 2) return withRole(family, 'archive')[0];
  const named = largestOf(
    archiveSets(family)
      .flat()
      .filter(({ role }) => role === 'archive'),
  );
  if (named) return named;
  return firstByCounter(fullSized(family.payload).filter(({ role }) => role === 'unknown'));
}

function* archive(family: Family): Iterable<Target> {
  if (family.inspections.some(({ encrypted }) => encrypted === 'headers')) return;
  const first = firstVolume(family);
  yield* startOf('archive', first);
  if (first && isLost(first)) yield* startOf('archive', laterRar(family.payload));
}

/** Once any start of an archive is read, another would tell nothing new. */
const lone: Rung = ({ payload }) =>
  payload.some(({ start, role }) => start && (role === 'archive' || role === 'volume'))
    ? []
    : startOf('lone', largestOf(payload));

function* sevenZipTail(family: Family): Iterable<Target> {
  const firsts = withRole(family, 'archive');
  const first = firsts.find((file) => (isLost(file) ? isSevenZipName(file.name) : isArchive(file.start?.kind)));
  if (first) yield* sevenZipEnd(family.payload, first);
}

/** A recovery volume that was posted alone gives its set. */
const loneVolume: Rung = (family) => (family.payload.length === 0 ? par2Volume(family) : []);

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

const encryption: Rung = (family) => (isEncrypted(family) ? [] : looks(family));

const PAR2_RUNGS = [par2Index, renamingIndex, par2Volume, par2Guess];
/** What shows whether a release is of use. */
const CHECK_RUNGS = [encryption, furtherArchives, lastVolume, lookalikes];

/** A release in the catalog may be listed under a doubtful label while a better name is looked for. */
function* checkIfListed(family: Family): Iterable<Target> {
  if (hasArticles(family)) for (const rung of CHECK_RUNGS) yield* rung(family);
}

/** What to probe, in order, for each need. */
const LADDERS = {
  /** It has no name. */
  name: [...PAR2_RUNGS, archive, lone, sevenZipTail, furtherArchives, checkIfListed],
  /** Its subject names it. */
  evidence: [encryption, par2Index, likelyIndex, lastVolume, lookalikes, loneVolume],
  /** A par2 that comes late would outrank its name, as it would have done had it come first. */
  par2: [...CHECK_RUNGS, ...PAR2_RUNGS],
  /** Its par2, an imported NZB or the operator has named it. */
  check: CHECK_RUNGS,
} satisfies Record<string, Rung[]>;

export type Need = keyof typeof LADDERS;

/** The first target not yet tried. It follows from the files and inspections alone, so late files reopen a climb. */
export function nextTarget(family: Family, need: Need): Target | null {
  if (isStretch(family.root)) return nextStretchTarget(family);
  for (const rung of LADDERS[need]) {
    for (const target of rung(family)) if (!isTried(target)) return target;
  }
  return null;
}

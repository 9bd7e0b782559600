import { groupBy, sumOf } from '../lists.ts';
import { PAUSE_SECONDS } from '../merge/rule.ts';
import { shareARange } from '../names/counters.ts';
import { roleOf, stemOf } from '../names/files.ts';
import { REPOST_SECONDS } from '../releases/draft.ts';
import { FileList, placeOf } from '../releases/file-list.ts';
import type { PostedFile } from '../releases/posted-file.ts';
import { sizeOf } from '../releases/spans.ts';
import { fileIdOf } from './gather.ts';
import { splitIntoPostings } from './reposts.ts';

// One poster may put many uploads under one label and total, and post any of them twice. Which files belong together
// is worked out from the files alone, never from the order in which they were read.

/** Beyond this a release takes no more files, so that no key can grow a row without end. */
const MAX_FILES = 5000;
/** A file is held against this many of the latest uploads under its key. */
const OPEN_UPLOADS = 16;

/** A repost holds about all that comes before the next piece. What holds less than this share was only sent twice. */
const REPOST_SHARE = 0.75;

/** Of several postings, nearest first, the one that goes on with a piece, by how much of what comes before it each holds. */
export function whichGoesOn<T>(postings: T[], heldBefore: (posting: T) => number): T | undefined {
  const most = Math.max(...postings.map(heldBefore));
  return postings.find((posting) => heldBefore(posting) >= REPOST_SHARE * most);
}

/** Files that belong together, the first posted first. */
class Lot {
  readonly list: FileList<PostedFile>;
  until: number;
  /** The place in the counter at which it has arrived. */
  reached: number | null;

  constructor(files: PostedFile[]) {
    this.list = new FileList(files);
    this.until = files.reduce((last, { lastAt }) => Math.max(last, lastAt), 0);
    this.reached = placeOf(files[0]!);
  }

  add(files: PostedFile[]): void {
    for (const file of files) {
      this.list.add(file);
      this.until = Math.max(this.until, file.lastAt);
    }
    this.reached = placeOf(files[0]!);
  }
}

type Fits = (list: FileList<PostedFile>, file: PostedFile) => boolean;

export const hasRoomFor: Fits = (list, file) =>
  list.files.length < MAX_FILES && list.positionOf(file) === undefined && !list.clashesWith(file);

const inPostingOrder = (a: PostedFile, b: PostedFile): number => a.postedAt - b.postedAt || a.number - b.number;

/** The latest lot that has room for these files, unless that only repeats a few files of an earlier one. */
function homeOf(lots: Lot[], files: PostedFile[], fits: Fits, seconds: number): Lot | undefined {
  const [latest, ...earlier] = lots
    .slice(-OPEN_UPLOADS)
    .filter(({ list, until }) => files[0]!.postedAt - until <= seconds && files.every((file) => fits(list, file)))
    .reverse();
  if (!latest) return undefined;
  const repeated = earlier.filter(({ list }) => latest.list.files.every((file) => list.positionOf(file) !== undefined));
  if (repeated.length === 0) return latest;
  const place = placeOf(files[0]!) ?? Infinity;
  return whichGoesOn([latest, ...repeated], ({ list }) =>
    sumOf(list.files, (file) => ((placeOf(file) ?? 0) < place ? sizeOf(file.seen) / file.parts : 0)),
  );
}

function join(pieces: PostedFile[][], find: (lots: Lot[], files: PostedFile[]) => Lot | undefined): PostedFile[][] {
  const lots: Lot[] = [];
  for (const files of pieces) {
    const home = find(lots, files);
    if (home) home.add(files);
    else lots.push(new Lot(files));
  }
  return lots.map(({ list }) => list.files);
}

/**
 * Joins pieces into runs, in which the counter rises without a pause, and then the runs that fit together. Going by
 * whole runs keeps the start of one upload from filling a hole in the one before.
 */
function combine(pieces: PostedFile[][], fits: Fits): PostedFile[][] {
  if (pieces.length === 1) return pieces;
  pieces.sort((a, b) => inPostingOrder(a[0]!, b[0]!));
  const runs = join(pieces, (lots, files) => {
    const run = homeOf(lots, files, fits, PAUSE_SECONDS);
    return (run?.reached ?? 0) < (placeOf(files[0]!) ?? Infinity) ? run : undefined;
  });
  return join(runs, (lots, files) => homeOf(lots, files, fits, REPOST_SECONDS));
}

/** Covers are called the same in every upload, so their stems say nothing. */
function stemKey(file: PostedFile): string | PostedFile {
  const { fileName } = file.about;
  return fileName === null || roleOf(fileName) === 'image' ? file : stemOf(fileName).toLowerCase();
}

/** Most keys have one upload. */
function isOneUpload(files: PostedFile[]): boolean {
  const list = new FileList<PostedFile>([]);
  for (const file of files) {
    if (!hasRoomFor(list, file) || file.postedAt - files[0]!.postedAt > REPOST_SECONDS) return false;
    list.add(file);
  }
  return true;
}

/** The postings of one upload that was started again, if that is what these files are: its first files come most often. */
function asReposts(files: PostedFile[]): PostedFile[][] | null {
  const inCounterOrder = files.toSorted((a, b) => (placeOf(a) ?? 0) - (placeOf(b) ?? 0));
  const byFile = [...groupBy(inCounterOrder, fileIdOf).values()];
  const firstComeMost = byFile.every((copies, index) => copies.length <= (byFile[index - 1]?.length ?? Infinity));
  if (!firstComeMost || !isOneUpload(byFile.map(([first]) => first!))) return null;
  const arrival = new Map(files.map((file, number) => [file, number]));
  const posts = byFile.flatMap((copies, part) =>
    copies.map((file) => ({ file, part, time: file.postedAt, number: arrival.get(file)! })),
  );
  return splitIntoPostings(posts).map((posting) => posting.map(({ file }) => file).sort(inPostingOrder));
}

/** The uploads that the files under one key make up. Files that share a stem go together first. */
export function sortIntoUploads(unsorted: PostedFile[]): PostedFile[][] {
  const files = unsorted.toSorted(inPostingOrder);
  if (shareARange(files)) for (const file of files) file.echoes = true;
  if (files.length === 1 || isOneUpload(files)) return [files];
  const reposts = asReposts(files);
  if (reposts) return combine(reposts, hasRoomFor);
  const sets = [...groupBy(files, stemKey).values()].flatMap((ofStem) =>
    combine(
      ofStem.map((file) => [file]),
      (list, file) => hasRoomFor(list, file) && !list.hasName(file),
    ),
  );
  return combine(sets, hasRoomFor);
}

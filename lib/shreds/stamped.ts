// The mode in which a stamp in the Message-ID puts the articles in the order of their files and parts.
import { groupBy } from '../lists.ts';
import { type Answers, isMostlyThere, type WalkedFile } from './answers.ts';
import { isBorneOut, ownAmong } from './numbering.ts';
import { claimOf, inOrder, type Shred } from './shred.ts';
import { BY_SIZE, isFullLike, trace } from './trace.ts';

/** The places from a file's end at which it is probed again, close together where a stranger is likeliest. */
function placesFromEnd(length: number): number[] {
  const places: number[] = [];
  for (let place = 1; place < length; place += 1 + (place >> 2)) places.push(place);
  return places;
}

const firstOf = ({ parts }: WalkedFile): Shred => parts[0]!.shred;
const lastOf = ({ parts }: WalkedFile): Shred => parts.at(-1)!.shred;

/**
 * A count proves a file unless a stranger stands in for an article that is missing. A stranger comes from a file that
 * lacks it, so the files next to each `loose` end are probed again, from that side.
 */
async function withoutDoubtful(files: WalkedFile[], loose: Shred[], answers: Answers): Promise<WalkedFile[]> {
  const doubtful = new Set<WalkedFile>();
  for (const end of loose) {
    const alike = files.filter(
      (file) =>
        file.parts.length > 2 &&
        (isFullLike(firstOf(file), end, BY_SIZE) ||
          (end.header.bytes < firstOf(file).header.bytes && answers.has(end))),
    );
    const others = alike.filter((file) => firstOf(file) !== end && lastOf(file) !== end);
    const before = others.findLast((file) => firstOf(file).stamp! <= end.stamp!);
    const after = others.find((file) => lastOf(file).stamp! >= end.stamp!);
    for (const file of [before, after]) {
      if (!file || doubtful.has(file)) continue;
      const { length } = file.parts;
      const places = placesFromEnd(length).map((place) => (file === before ? length - 1 - place : place));
      // Among gaps, a stranger need not move any other article's number.
      const hasGaps = file.parts.at(-1)!.part - file.parts[0]!.part >= length;
      if (hasGaps || !(await isBorneOut(file, places, answers))) doubtful.add(file);
    }
  }
  return files.filter((file) => !doubtful.has(file));
}

/** A file's first articles may be stamped alike, and then the one that sorts first need not be its lowest. */
async function earliestOfFile(shred: Shred, following: Iterable<Shred>, answers: Answers): Promise<Shred> {
  const answer = await answers.of(shred);
  if (!answer || answer.part === 1) return shred;
  const tie = [shred];
  for (const other of following) {
    if (other.stamp !== shred.stamp) break;
    tie.push(other);
  }
  return (await ownAmong(tie, answer, answers))?.[0]?.shred ?? shred;
}

/** The last of the articles from `start` on that cannot be read, as after a takedown: by growing steps, then bisection. */
async function lastUnread(shreds: Shred[], start: number, answers: Answers): Promise<number> {
  let [unread, read] = [start, shreds.length];
  for (let step = 1; read - unread > 1; step *= 2) {
    const at = Math.min(unread + step, (unread + read) >> 1);
    if (await answers.of(shreds[at]!)) read = at;
    else unread = at;
  }
  return unread;
}

async function walkStrand(unsorted: Shred[], answers: Answers): Promise<WalkedFile[]> {
  const shreds = unsorted.toSorted(inOrder);
  const taken = new Set<Shred>();
  const files: WalkedFile[] = [];
  const loose: Shred[] = [];
  function* freeFrom(start: number, but: Shred): Iterable<Shred> {
    for (let at = start; at < shreds.length; at++) if (shreds[at] !== but && !taken.has(shreds[at]!)) yield shreds[at]!;
  }

  for (let at = 0; at < shreds.length; at++) {
    const next = shreds[at]!;
    if (taken.has(next)) continue;
    const head = await earliestOfFile(next, freeFrom(at, next), answers);
    const answer = await answers.of(head);
    if (!answer) {
      at = await lastUnread(shreds, at, answers);
      loose.push(head, shreds[at]!);
      continue;
    }
    const traced = await trace(head, answer, () => freeFrom(at, head), answers);
    const own = 'file' in traced ? traced.file.parts.map(({ shred }) => shred) : traced.tangled;
    for (const shred of own) taken.add(shred);
    const file = 'file' in traced && isMostlyThere(traced.file) ? traced.file : undefined;
    if (file?.parts[0]!.part !== 1) loose.push(own[0]!);
    if (file?.parts.at(-1)!.part !== answer.total) loose.push(own.at(-1)!);
    if (!file) continue;
    files.push(file);
    answers.earn(file);
  }
  return withoutDoubtful(files, loose, answers);
}

/** Articles of different totals are of different files, and so are those under different subjects that recur. */
export async function walkStamped(shreds: Shred[], answers: Answers): Promise<WalkedFile[]> {
  const byWord = groupBy(shreds, ({ word }) => word);
  const strands = groupBy(
    shreds,
    (shred) => `${claimOf(shred)} ${byWord.get(shred.word)!.length > 2 ? shred.word : ''}`,
  );
  const files: WalkedFile[] = [];
  for (const strand of strands.values()) files.push(...(await walkStrand(strand, answers)));
  return files;
}

// The mode in which a stamp in the Message-ID puts the articles in the order of their files and parts.
import { groupBy } from '../lists.ts';
import { type Answers, isMostlyThere, type WalkedFile } from './answers.ts';
import { type LooseEnd, withoutDoubtful } from './loose-ends.ts';
import { ownAmong } from './numbering.ts';
import { claimOf, inOrder, type Shred } from './shred.ts';
import { trace } from './trace.ts';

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
  const loose: LooseEnd[] = [];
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
      loose.push({ end: head, side: -1 }, { end: shreds[at]!, side: 1 });
      continue;
    }
    const traced = await trace(head, answer, () => freeFrom(at, head), answers);
    const own = 'file' in traced ? traced.file.parts.map(({ shred }) => shred) : traced.tangled;
    for (const shred of own) taken.add(shred);
    const file = 'file' in traced && isMostlyThere(traced.file) ? traced.file : undefined;
    if (file?.parts[0]!.part !== 1) loose.push({ end: own[0]!, side: -1 });
    if (file?.parts.at(-1)!.part !== answer.total) loose.push({ end: own.at(-1)!, side: 1 });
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

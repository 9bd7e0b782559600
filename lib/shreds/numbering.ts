import { type Answer, type Answers, isSameFile, type WalkedFile } from './answers.ts';
import type { Shred } from './shred.ts';

type Parts = WalkedFile['parts'];

/** No poster makes more articles in one millisecond. */
const MAX_TIED = 24;

/** Articles that are stamped alike stand together, since nothing tells their order. */
export function tiesOf(shreds: Shred[]): Shred[][] {
  const ties: Shred[][] = [];
  for (const shred of shreds) {
    if (ties.at(-1)?.[0]!.stamp === shred.stamp) ties.at(-1)!.push(shred);
    else ties.push([shred]);
  }
  return ties;
}

/** Those of some tied articles that probes show to be the file's, in order of part. Null if one cannot be read. */
export async function ownAmong(tie: Shred[], file: Answer, answers: Answers): Promise<Parts | null> {
  if (tie.length > MAX_TIED) return null;
  const own: Parts = [];
  for (const shred of tie) {
    const answer = await answers.of(shred);
    if (!answer) return null;
    if (isSameFile(answer, file)) own.push({ part: answer.part, shred });
  }
  own.sort((a, b) => a.part - b.part);
  return own.some(({ part }, at) => part === own[at + 1]?.part) ? null : own;
}

/**
 * Numbers the articles that lie between two proven parts of a file. Where there are fewer than there should be, it
 * finds the gaps by bisection. Null where there are more, or one is another file's.
 */
export async function numberBetween(
  after: number,
  ties: Shred[][],
  before: number,
  file: Answer,
  answers: Answers,
): Promise<Parts | null> {
  // Of two that are stamped alike, the one that arrived first is the likelier to be the lower part.
  const shreds = ties.flatMap((tie) => tie.toSorted((a, b) => a.header.number - b.header.number));
  const missing = before - after - 1 - shreds.length;
  if (missing < 0) return null;
  if (missing === 0 || shreds.length === 0) return shreds.map((shred, at) => ({ part: after + 1 + at, shred }));

  const middle = ties.length >> 1;
  const own = await ownAmong(ties[middle]!, file, answers);
  if (own?.length !== ties[middle]!.length) return null;
  const lower = await numberBetween(after, ties.slice(0, middle), own[0]!.part, file, answers);
  const upper = lower && (await numberBetween(own.at(-1)!.part, ties.slice(middle + 1), before, file, answers));
  return upper && [...lower, ...own, ...upper];
}

/** Whether probes at these places bear out a file's numbers. Articles that are stamped alike may have swapped. */
export async function isBorneOut(
  { answer: file, parts }: WalkedFile,
  places: number[],
  answers: Answers,
): Promise<boolean> {
  for (const { shred } of places.flatMap((place) => parts[place] ?? [])) {
    const answer = await answers.of(shred);
    const tie = parts.filter((other) => other.shred.stamp === shred.stamp);
    if (!answer || !isSameFile(answer, file) || !tie.some(({ part }) => part === answer.part)) return false;
  }
  return true;
}

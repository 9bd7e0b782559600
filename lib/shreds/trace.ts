import { type Answer, type Answers, isSameFile, type WalkedFile } from './answers.ts';
import { LOOKS, unlikeOthers } from './looks.ts';
import { isBorneOut, numberBetween, ownAmong, tiesOf } from './numbering.ts';
import { medianBytes, type Shred } from './shred.ts';

/** How an article of the same file looks beside one that is known. */
export interface Likeness {
  /** The share by which sizes may differ. */
  tolerance: number;
  looksAlike: (a: Shred, b: Shred) => boolean;
}

/** A file's articles from `head` on, or, where they are not proven, those that it may have among others'. */
export type Trace = { file: WalkedFile } | { tangled: Shred[] };

/** An article's header and yEnc lines vary by this much, and a short one has as many as a full one. */
const HEADER_BYTES = 400;
const OVERHEAD_BYTES = 1200;
/** So many short articles of the right size are tried for a file's last. */
const LAST_TRIES = 3;
/** Where others' articles have been left out by their looks, this many probes make sure that the rest are one file. */
const SPOT_PROBES = 8;

/** Data that needs no escapes is this much smaller on the wire. */
export const BY_SIZE: Likeness = { tolerance: 0.025, looksAlike: () => true };
/** Packed data varies far less. */
const PACKED: Likeness = { ...BY_SIZE, tolerance: 0.001 };
/** Ways to part two posters, where sizes alone leave too many articles. */
const STRICTER: Likeness[] = [
  PACKED,
  ...LOOKS.map((lookOf): Likeness => ({ ...BY_SIZE, looksAlike: (a, b) => lookOf(a) === lookOf(b) })),
];

export const isFullLike = (head: Shred, { header }: Shred, { tolerance }: Likeness): boolean =>
  Math.abs(header.bytes - head.header.bytes) <= tolerance * head.header.bytes + HEADER_BYTES;

/** Whether an article has the size of the last one of a file, going by the size of a full one. */
export function mayEndFile(
  { header }: Shred,
  full: Shred,
  { size, partSize }: Pick<Answer, 'size' | 'partSize'>,
): boolean {
  const bytes = (full.header.bytes * (((size - 1) % partSize) + 1)) / partSize;
  return Math.abs(header.bytes - bytes) <= BY_SIZE.tolerance * bytes + OVERHEAD_BYTES;
}

/** The last tie that has an article of the file, by bisection. It looks first at `guess`. */
async function lastOwnTie(ties: Shred[][], guess: number, file: Answer, answers: Answers): Promise<number> {
  let [low, high] = [0, guess];
  for (let at = guess; low < high; at = (low + high + 1) >> 1) {
    const own = await ownAmong(ties[at]!, file, answers);
    if (own?.length) low = at;
    else high = at - 1;
  }
  return low;
}

/** The short article that ends the file, if its size predicts one and that is there. */
async function shortLast(head: Shred, file: Answer, odd: Shred[], answers: Answers): Promise<Shred | undefined> {
  const likely = odd.filter((shred) => mayEndFile(shred, head, file));
  for (const shred of likely.slice(0, LAST_TRIES)) {
    const answer = await answers.of(shred);
    if (answer && isSameFile(answer, file)) return shred;
  }
  return undefined;
}

/** The places of the articles that are likeliest to be strangers. Another file's last can be nearly as large as these. */
function suspectsIn({ parts }: WalkedFile): number[] {
  const shreds = parts.map(({ shred }) => shred);
  const usual = medianBytes(shreds);
  const offBy = ({ header }: Shred): number => Math.abs(header.bytes - usual);
  const oddlySized = shreds
    .filter((shred) => offBy(shred) > PACKED.tolerance * usual + HEADER_BYTES)
    .sort((a, b) => offBy(b) - offBy(a));
  return [...oddlySized.slice(0, SPOT_PROBES), ...unlikeOthers(shreds)].map((shred) => shreds.indexOf(shred));
}

async function traceBy(
  likeness: Likeness,
  head: Shred,
  file: Answer,
  following: Iterable<Shred>,
  answers: Answers,
): Promise<Trace> {
  const wanted = file.total - file.part;
  const [full, odd]: [Shred[], Shred[]] = [[], []];
  for (const shred of following) {
    // The file ends within this reach, even among as many articles of another poster.
    if (full.length > 2 * wanted && shred.stamp !== full.at(-1)!.stamp) break;
    if (likeness.looksAlike(head, shred)) (isFullLike(head, shred, likeness) ? full : odd).push(shred);
  }
  // Among several that are stamped like the first, there is room for a whole small file.
  const tied = [...full, ...odd].filter(({ stamp }) => stamp === head.stamp);
  const own = tied.length > 1 ? await ownAmong(tied, file, answers) : undefined;
  if (own === null) return { tangled: [head] };
  const last = await shortLast(head, file, odd, answers);
  const isStranger = (shred: Shred): boolean =>
    shred.stamp === head.stamp && own?.every((part) => part.shred !== shred) === true;
  const line = full.filter((shred) => !isStranger(shred) && shred.stamp! <= (last?.stamp ?? Infinity));
  if (last) line.push(last);
  const ties = [[head], ...tiesOf(line)];
  const predicted = line[Math.min(wanted, line.length) - 1] ?? head;
  const end = last
    ? ties.length - 1
    : await lastOwnTie(
        ties,
        ties.findIndex((tie) => tie.includes(predicted)),
        file,
        answers,
      );

  const tangled = ties.slice(0, end + 1).flat();
  const final = end > 0 ? await ownAmong(ties[end]!, file, answers) : [];
  const inner = final?.[0] ? await numberBetween(file.part, ties.slice(1, end), final[0].part, file, answers) : [];
  if (!final || !inner) return { tangled };
  const traced = { answer: file, parts: [{ part: file.part, shred: head }, ...inner, ...final] };
  return (await isBorneOut(traced, suspectsIn(traced), answers)) ? { file: traced } : { tangled };
}

/**
 * Follows a file from its earliest article, whose answer predicts the last by count and by bytes. `following` gives
 * the later articles that no other file has, in order of stamp.
 */
export async function trace(
  head: Shred,
  file: Answer,
  following: () => Iterable<Shred>,
  answers: Answers,
): Promise<Trace> {
  if (file.part === file.total) return { file: { answer: file, parts: [{ part: file.part, shred: head }] } };
  const plain = await traceBy(BY_SIZE, head, file, following(), answers);
  if ('file' in plain && plain.file.parts.at(-1)!.part === file.total) return plain;

  const seen = 'file' in plain ? [] : plain.tangled;
  for (const likeness of STRICTER) {
    const alike = seen.filter((shred) => likeness.looksAlike(head, shred) && isFullLike(head, shred, likeness));
    // It has to leave the very number that the file needs, with or without its last.
    if (alike.length === seen.length || Math.abs(alike.length - file.total + 0.5) > 2) continue;
    const strict = await traceBy(likeness, head, file, following(), answers);
    if (!('file' in strict) || strict.file.parts.length < file.total) continue;
    const places = Array.from({ length: SPOT_PROBES }, (_, at) =>
      Math.floor(((at + 1) * file.total) / (SPOT_PROBES + 1)),
    );
    if (await isBorneOut(strict.file, places, answers)) return strict;
  }
  return plain;
}

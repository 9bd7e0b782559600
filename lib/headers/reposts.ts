// A file may be posted again at once, or while it is still being posted. A posting's parts arrive about in order, so each
// belongs with the copy of the part before it that arrived nearest to it. The same holds for the files of an upload.
import { groupBy, minBy } from '../lists.ts';
import { REPOST_SECONDS } from '../releases/draft.ts';
import type { Span } from '../releases/spans.ts';
import { MINUTE } from '../units.ts';

/** An article, or a file of an upload. */
interface Piece {
  part: number;
  time: number;
  /** Its place in the order of arrival. */
  number: number;
}

/** Parts that are posted over many connections arrive out of order by less than this. */
export const DISORDER_SECONDS = MINUTE;
/** A part arrives ahead of the last one below it only if they are this close. Otherwise it ends an earlier posting. */
const DISORDER_PARTS = 8;
/** A part is held against this many of the latest postings. */
const OPEN_POSTINGS = 100;

const distance = (posting: Piece[], { number }: Piece): number => Math.abs(number - posting.at(-1)!.number);

function mayFollow(last: Piece, { part, time, number }: Piece): boolean {
  if (time < last.time - DISORDER_SECONDS || time > last.time + REPOST_SECONDS) return false;
  return number > last.number || part - last.part <= DISORDER_PARTS;
}

/** Whether postings that go on side by side can each take one of these, the first the first. */
function goOnInStep(postings: Piece[][], copies: Piece[]): boolean {
  const isInStep = (posting: Piece[], copy: Piece): boolean =>
    mayFollow(posting.at(-1)!, copy) && copy.number > posting[0]!.number;
  return postings.length === copies.length && postings.every((posting, rank) => isInStep(posting, copies[rank]!));
}

/** The posting that each copy goes on with: the nearest, unless another copy is nearer to it. */
function byNearness(copies: Piece[], open: Piece[][]): Map<Piece, Piece[]> {
  const nearest = (copy: Piece): Piece[] | undefined =>
    minBy(
      open.filter((posting) => mayFollow(posting.at(-1)!, copy)),
      (posting) => distance(posting, copy),
    );
  const takers = new Map<Piece, Piece[]>();
  for (const [posting, rivals] of groupBy(copies, nearest)) {
    const winner = posting && minBy(rivals, (copy) => distance(posting, copy));
    if (winner) takers.set(winner, posting);
  }
  return takers;
}

/** Gives each copy of a part to its posting, or starts one. `latest` took the part before. Returns those that took this one. */
function deal(copies: Piece[], postings: Piece[][], latest: Piece[][]): Piece[][] {
  const takers =
    copies.length > 1 && goOnInStep(latest, copies)
      ? new Map(copies.map((copy, rank) => [copy, latest[rank]!]))
      : byNearness(copies, postings.slice(-OPEN_POSTINGS));
  return copies.map((copy) => {
    const posting = takers.get(copy) ?? [];
    if (posting.length === 0) postings.push(posting);
    posting.push(copy);
    return posting;
  });
}

/** The end of a posting and the start of the next look like one. If they are one, the pieces are joined again later. */
function cutAtRestart<P extends Piece>(posts: P[]): P[][] {
  const cut = posts.findLastIndex(({ number }) => number >= posts[0]!.number) + 1;
  return cut === posts.length ? [posts] : [posts.slice(cut), posts.slice(0, cut)];
}

/** Sorts pieces, which are in order of part and then of arrival, into postings. */
export function splitIntoPostings<P extends Piece>(posts: P[]): P[][] {
  const followsOn = (post: Piece, index: number): boolean =>
    index === 0 || (post.part > posts[index - 1]!.part && mayFollow(posts[index - 1]!, post));
  if (posts.every(followsOn)) return cutAtRestart(posts);

  const postings: P[][] = [];
  let latest: Piece[][] = [];
  for (const copies of groupBy(posts, ({ part }) => part).values()) latest = deal(copies, postings, latest);
  return postings.sort((a, b) => a[0]!.number - b[0]!.number);
}

/** From the first of these pieces to the last. */
export function timesOf(pieces: Piece[]): Span {
  const times: Span = [Infinity, -Infinity];
  for (const { time } of pieces) {
    if (time < times[0]) times[0] = time;
    if (time > times[1]) times[1] = time;
  }
  return times;
}

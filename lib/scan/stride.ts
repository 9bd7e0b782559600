import { BATCH_ARTICLES } from '../headers/overviews.ts';
import { ReplyError } from '../nntp/errors.ts';
import type { Span } from '../releases/spans.ts';
import type { Front } from './fronts.ts';

/** Across a stretch without articles, each stride is this many times what has been crossed. */
const GROWTH = 16;
/** A stride that cannot be taken is tried again at this share of its length. */
const RETREAT = 1 / 4;
/** A stride is taken only if this many numbers at its far end are empty too. */
const FAR_END = 200;

/**
 * Takes a long span off a front that is among empty numbers, and reads it: a server's low mark can be billions
 * below its first article. Null where no more than an ordinary batch seems safe.
 */
export async function strideOver(
  front: Front,
  fetch: (span: Span) => Promise<Buffer>,
): Promise<{ span: Span; lines: Buffer } | null> {
  const { crossed, longestStride } = front.empty;
  let length = Math.min(GROWTH * crossed, longestStride, front.size);
  for (; length > BATCH_ARTICLES; length = Math.floor(length * RETREAT)) {
    const [from, to] = front.peek(length);
    try {
      const farEnd = await fetch(front.direction === 'new' ? [to - FAR_END, to] : [from, from + FAR_END]);
      if (farEnd.length > 0) continue;
      const lines = await fetch([from, to]);
      return { span: front.take(length), lines };
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      // More articles lie in between than one reply can hold, or the server takes no range this long.
      front.empty = { crossed, longestStride: Math.floor(length * RETREAT) };
    }
  }
  return null;
}

import type { Header } from '../formats/overview.ts';
import { HOUR, MINUTE, nowSeconds } from '../units.ts';

/** No server holds a binary from before 2000, and clients refuse such dates. */
export const EARLIEST = Date.UTC(2000, 0) / 1000;
/** Posters' clocks are this far ahead at most. */
const CLOCK_SKEW = 5 * MINUTE;
/** Articles are numbered as they arrive, so a date this far out of order is forged. */
const OUT_OF_ORDER = HOUR;
/** A date is held against the median of this many on each side, which are sought this far away. */
const WITNESSES = 5;
const WITNESS_REACH = 50;

const median = (times: number[]): number | undefined => times.sort((a, b) => a - b)[(times.length - 1) >> 1];

/**
 * Gives each header whose date is unreadable, in the future or out of order the time of a neighbour.
 * `previous` is the time of what came just before these, if known.
 */
export function repairTimes(headers: Header[], previous: number | null): void {
  const now = nowSeconds();
  const claimed = headers.map(({ time }) => (time >= EARLIEST && time <= now + CLOCK_SKEW ? time : 0));
  const witnesses = (index: number, step: 1 | -1): number[] => {
    const times: number[] = [];
    for (let away = 1; away <= WITNESS_REACH && times.length < WITNESSES; away++) {
      const time = claimed[index + step * away];
      if (time) times.push(time);
    }
    return times;
  };

  let last = previous;
  headers.forEach((header, index) => {
    const time = claimed[index]!;
    if (time && last !== null && Math.abs(time - last) <= OUT_OF_ORDER) {
      last = time;
      return;
    }
    const following = witnesses(index, 1);
    const [next] = following;
    const [before, after] = [median(witnesses(index, -1)) ?? previous, median(following)];
    const isEarly = before !== null && time < Math.min(before, after ?? before) - OUT_OF_ORDER;
    const isLate = after !== undefined && time > Math.max(before ?? after, after) + OUT_OF_ORDER;
    if (time && !isEarly && !isLate) {
      last = time;
      return;
    }
    // In a quiet group the neighbours are days apart, and the one from the same poster is the one to follow.
    const startsUpload = header.poster !== headers[index - 1]?.poster && header.poster === headers[index + 1]?.poster;
    header.time = last = (startsUpload ? (next ?? last) : (last ?? next)) ?? now;
  });
}

/** The time that these headers have reached at one end, which a few forged dates cannot move. */
export function timeAtEnd(headers: Header[], end: 'first' | 'last'): number | null {
  const outermost = end === 'first' ? headers.slice(0, WITNESSES) : headers.slice(-WITNESSES);
  return median(outermost.map(({ time }) => time)) ?? null;
}

import { groupBy } from '../lists.ts';
import type { Shred } from './shred.ts';
import { BACKDATED_SECONDS, hasTrueDates } from './stamps.ts';

/** Where some articles of one stream lie: between these article numbers and these post times. */
export interface Extent {
  stream: string;
  low: number;
  high: number;
  from: number;
  until: number;
}

export interface Burst extends Extent {
  shreds: Shred[];
}

/** A longer silence ends a stretch. */
export const QUIET_SECONDS = 30;

/** Articles whose numbers are this close have arrived together, whatever their dates claim. */
const NEAR_NUMBERS = 50;

export function extentOf({ stream, time, header: { number } }: Shred): Extent {
  return { stream, low: number, high: number, from: time, until: time };
}

const secondsBetween = (a: Extent, b: Extent): number => Math.max(a.from - b.until, b.from - a.until);
export const isAtSameTime = (a: Extent, b: Extent, quiet: number): boolean => secondsBetween(a, b) <= quiet;

/** Whether one goes on where the other ends, or after no more than `quiet` seconds. */
export function touches(a: Extent, b: Extent, quiet = QUIET_SECONDS): boolean {
  if (a.stream !== b.stream) return false;
  if (isAtSameTime(a, b, quiet)) return true;
  const between = Math.max(a.low - b.high, b.low - a.high);
  return secondsBetween(a, b) <= BACKDATED_SECONDS && between <= NEAR_NUMBERS && !hasTrueDates(a.stream);
}

export function widen(extent: Extent, { low, high, from, until }: Extent): void {
  if (low < extent.low) extent.low = low;
  if (high > extent.high) extent.high = high;
  if (from < extent.from) extent.from = from;
  if (until > extent.until) extent.until = until;
}

/** Spreading the extent would make a slower kind of object. */
function burstOf(shred: Shred): Burst {
  const { stream, low, high, from, until } = extentOf(shred);
  return { stream, low, high, from, until, shreds: [shred] };
}

function burstsOfStream(shreds: Shred[], quiet: number): Burst[] {
  const runs: Burst[] = [];
  shreds.forEach((shred) => {
    const last = runs[runs.length - 1];
    const extent = extentOf(shred);
    if (last && touches(last, extent)) {
      widen(last, extent);
      last.shreds.push(shred);
    } else runs.push(burstOf(shred));
  });
  // A late article, or one with a forged date, breaks a run that is whole by time.
  const bursts: Burst[] = [];
  for (const run of runs.sort((a, b) => a.from - b.from)) {
    const last = bursts.at(-1);
    if (last && touches(last, run, quiet)) {
      widen(last, run);
      for (const shred of run.shreds) last.shreds.push(shred);
    } else bursts.push(run);
  }
  return bursts;
}

/** Parts shreds, given in order of arrival, by stream and at each quiet spell. */
export function burstsOf(shreds: Shred[], quiet = QUIET_SECONDS): Burst[] {
  return [...groupBy(shreds, ({ stream }) => stream).values()].flatMap((some) => burstsOfStream(some, quiet));
}

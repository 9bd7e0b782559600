import type { Header } from '../formats/overview.ts';
import { HOUR, MINUTE, nowSeconds } from '../units.ts';

// Articles are numbered as they arrive, so their true times only rise. The "line" is the latest time believed so far.

/** No server holds a binary from before 2000, and clients refuse such dates. */
export const EARLIEST = Date.UTC(2000, 0) / 1000;
/** Posters' clocks are this far ahead at most. */
const CLOCK_SKEW = 5 * MINUTE;
/** A date this far below the line is forged. One this far above it follows a quiet spell, or is forged too. */
const OUT_OF_ORDER = HOUR;
/** The time at one end of a batch is the median of this many. So many dates also outvote a stray one or two. */
const WITNESSES = 5;
const STRAYS = 2;
/** A forger has one wrong clock, so dates that rise by this many steps are the group's own. */
const HONEST_STEPS = 3;

/** So many dates show whether each is set back at random. */
const SCATTER_SAMPLE = 64;
/** And so many, where such dates are only a few among true ones. */
const CHANCE_SAMPLE = 1000;

/** The times that have been reached just before some headers and just after them, where they are known. */
export interface Edges {
  previous: number | null;
  next: number | null;
}

export const NO_EDGES: Edges = { previous: null, next: null };

/** Samples of the headers on each side of a batch, in order. */
export interface Witnesses {
  before: Header[];
  after: Header[];
}

const isLevel = (a: number, b: number): boolean => Math.abs(a - b) <= OUT_OF_ORDER;

/** Whether the dates simply go on from a known edge, as they mostly do. Then there is nothing to repair. */
export function areInOrder(headers: Header[], { previous, next }: Edges): boolean {
  let line = previous ?? headers[0]?.time ?? 0;
  for (let at = 0; at < headers.length; at++) {
    const { time } = headers[at]!;
    if (time < line - OUT_OF_ORDER || time > line + OUT_OF_ORDER) return false;
    if (time > line) line = time;
  }
  return line <= nowSeconds() + CLOCK_SKEW && (previous !== null || (next !== null && isLevel(line, next)));
}

/** Each header's date, or 0 where it cannot be true. */
function claimedTimes(headers: Header[]): number[] {
  const latest = nowSeconds() + CLOCK_SKEW;
  return headers.map(({ time }) => (time >= EARLIEST && time <= latest ? time : 0));
}

/** Some tools set each article's date back at random. Such dates keep falling, lie at any level, and reach up to the truth. */
function areScatteredBelow(top: number, dates: number[], line: number): boolean {
  const falls = dates.filter((time, index) => time > 0 && time < (dates[index - 1] ?? 0) - OUT_OF_ORDER);
  const astray = dates.filter((time) => time > 0 && !isLevel(time, line) && !isLevel(time, top));
  return falls.length >= WITNESSES && astray.length >= WITNESSES && Math.max(...dates) >= top - OUT_OF_ORDER;
}

/** Where the dates that leap above the line at `start` fall back, if they are forged. Else `start`. */
function endOfSpike(claimed: number[], start: number, line: number | null): number {
  let [top, drop] = [claimed[start]!, start];
  for (; drop < claimed.length && (!claimed[drop] || isLevel(claimed[drop]!, top)); drop++)
    top = Math.max(top, claimed[drop]!);
  if (drop === claimed.length || claimed[drop]! > top) return start;
  if (areScatteredBelow(top, claimed.slice(drop, drop + SCATTER_SAMPLE), line ?? top)) return start;
  if (line !== null && isLevel(claimed[drop]!, line)) {
    // Honest dates between a forger's agree with each other. One that is set back at random meets the line by chance.
    const following = claimed.slice(drop, drop + CHANCE_SAMPLE);
    const isChance =
      following.some((time) => time > 0 && time < line - OUT_OF_ORDER) && following.some((time) => isLevel(time, top));
    return isChance ? start : drop;
  }

  // Either the leap is forged, or the dip after it is.
  let [end, reached, steps, count] = [drop, line ?? EARLIEST, 0, 0];
  for (; end < claimed.length && claimed[end]! < top - OUT_OF_ORDER; end++) {
    if (claimed[end]! < reached - OUT_OF_ORDER) continue;
    if (!isLevel(claimed[end]!, reached)) steps++;
    reached = Math.max(reached, claimed[end]!);
    count++;
  }
  if (end < claimed.length && isLevel(claimed[end]!, top) && !isLevel(claimed[end]!, reached)) return start;
  return steps >= HONEST_STEPS || (drop - start <= STRAYS && count >= WITNESSES) ? drop : start;
}

/** The runs of dates that are not to be believed, each with the line before it. */
function* forgedRuns(
  claimed: number[],
  previous: number | null,
): Generator<{ from: number; to: number; line: number | null }> {
  let [line, from] = [previous, 0];
  for (let index = 0; index < claimed.length; index++) {
    const time = claimed[index]!;
    if (!time || (line !== null && time < line - OUT_OF_ORDER)) continue;
    const end = line === null || time > line + OUT_OF_ORDER ? endOfSpike(claimed, index, line) : index;
    if (end > index) {
      index = end - 1;
      continue;
    }
    if (from < index) yield { from, to: index, line };
    line = Math.max(line ?? 0, time);
    from = index + 1;
  }
  if (from < claimed.length) yield { from, to: claimed.length, line };
}

/** Gives each header whose date is unreadable, in the future or out of order the time of the articles around it. */
export function repairTimes(headers: Header[], { previous, next }: Edges, witnesses?: Witnesses): void {
  const all = witnesses ? witnesses.before.concat(headers, witnesses.after) : headers;
  const first = witnesses?.before.length ?? 0;
  const end = first + headers.length;
  for (const { from, to, line } of forgedRuns(claimedTimes(all), previous)) {
    const [earlier, later] = [from > 0 ? all[from - 1] : undefined, all.at(to)];
    const following = (to >= end ? next : null) ?? later?.time ?? null;
    // A backfill has given the end of this run its time already, or has only a far sample of what came before.
    const looksAhead = (to >= end && next !== null) || (from < first && to <= end);
    const isQuiet = Math.abs((following ?? 0) - (line ?? 0)) > MINUTE;
    for (let index = Math.max(from, first); index < Math.min(to, end); index++) {
      const header = all[index]!;
      // In a quiet group the neighbours are days apart, and the one from the same poster is the one to follow.
      const startsUpload = isQuiet && header.poster === later?.poster && header.poster !== earlier?.poster;
      header.time = (looksAhead || startsUpload ? (following ?? line) : (line ?? following)) ?? nowSeconds();
    }
  }
}

/** On which sides it takes witnesses to judge these dates. */
export function sidesInDoubt(headers: Header[], { previous, next }: Edges): Record<keyof Witnesses, boolean> {
  let [line, hasLeap] = [previous, false];
  claimedTimes(headers).forEach((time) => {
    if (line !== null && time > line + OUT_OF_ORDER) hasLeap = true;
    if (time) line = Math.max(line ?? 0, time);
  });
  const meetsNext = next !== null && isLevel(line ?? next, next);
  const isCalm = headers.length === 0 || (!hasLeap && (previous !== null || meetsNext));
  return { before: !isCalm && previous === null, after: !isCalm && !meetsNext };
}

/** The time that these headers have reached at one end, which a few forged dates cannot move. */
export function timeAtEnd(headers: Header[], end: 'first' | 'last'): number | null {
  const outermost = end === 'first' ? headers.slice(0, WITNESSES) : headers.slice(-WITNESSES);
  return outermost.map(({ time }) => time).sort((a, b) => a - b)[(outermost.length - 1) >> 1] ?? null;
}

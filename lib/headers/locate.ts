import { type Header, parseOverview } from '../formats/overview.ts';
import type { NewsClient } from '../nntp/client.ts';
import type { Span } from '../releases/spans.ts';
import { type Fetch, readAround, sampleOf } from './narrow.ts';
import { areInOrder, type Edges, NO_EDGES, repairTimes, sidesInDoubt, timeAtEnd } from './times.ts';

/** A search ends by reading a range this short. */
const LAST_STEP = 1000;
/** A sample is the first of these windows that has articles. If none has, it fell in a gap. */
const SAMPLE_WINDOWS = [20, 1000, 20_000];

/** Witnesses are this many headers in a row, at distances that grow by a factor until they reach this far. */
const WITNESS_ROWS = 6;
const WITNESS_STEP = 3;
const WITNESS_REACH = 2 ** 24;
/** A search that a run of forged dates has misled is repeated below it, this often at most. */
const MAX_SEARCHES = 4;

/** Null if the server has no such group. */
export async function locatorOf(client: NewsClient, group: string): Promise<Locator | null> {
  const reply = await client.group(group);
  if (!reply) return null;
  const low = Math.max(1, reply.low);
  return new Locator(([from, to]) => client.overview(group, from, to), [low, reply.count > 0 ? reply.high : low - 1]);
}

/** Finds article numbers by post time, by bisection: some twenty small requests in a group of billions. */
export class Locator {
  readonly fetch: Fetch;
  /** The group's lowest and highest numbers: the wrong way round while it has no articles. */
  readonly marks: Span;
  private readonly samples = new Map<number, number | null>();

  constructor(fetch: Fetch, marks: Span) {
    this.fetch = fetch;
    this.marks = marks;
  }

  /** The number of the first article posted at or after `time`; one past the last if there is none. */
  async firstAt(time: number): Promise<number> {
    let [first, high] = [this.marks[1] + 1, this.marks[1]];
    for (let searches = 0; searches < MAX_SEARCHES; searches++) {
      first = (await this.search(time, [this.marks[0], high])) ?? (searches === 0 ? first : high);
      const before = await this.witnesses(first, -1);
      repairTimes(before, NO_EDGES);
      const overlooked = before.find((header) => header.time >= time);
      if (!overlooked) break;
      first = high = overlooked.number;
    }
    return first;
  }

  /** As `repairTimes`, with a look at the articles on either side of the span wherever its own leave a doubt. */
  async repairTimes(headers: Header[], [from, to]: Span, edges: Edges): Promise<void> {
    if (areInOrder(headers, edges)) return;
    const doubt = sidesInDoubt(headers, edges);
    const [before, after] = await Promise.all([
      doubt.before ? this.witnesses(from, -1) : [],
      doubt.after ? this.witnesses(to, 1) : [],
    ]);
    repairTimes(headers, edges, { before, after });
  }

  /** The articles posted within a span of time. */
  async between([from, until]: Span): Promise<Span> {
    return [await this.firstAt(from), (await this.firstAt(until + 1)) - 1];
  }

  private async search(time: number, [low, high]: Span): Promise<number | null> {
    if (high - low <= LAST_STEP)
      return (await this.read(low, high)).find((header) => header.time >= time)?.number ?? null;
    const middle = low + Math.floor((high - low) / 2);
    const inLowerHalf = (): Promise<number | null> => this.search(time, [low, middle]);
    const inUpperHalf = (): Promise<number | null> => this.search(time, [middle, high]);
    const found = await this.timeAt(middle);
    if (found !== null) return found < time ? inUpperHalf() : ((await inLowerHalf()) ?? middle);
    // A gap tells nothing, so both halves are searched, but for one that is empty at its other end too.
    const below = (await this.timeAt(low)) === null ? null : await inLowerHalf();
    return below ?? (this.samples.get(high) === null ? null : inUpperHalf());
  }

  /** Null in a gap. */
  private async timeAt(number: number): Promise<number | null> {
    const known = this.samples.get(number);
    if (known !== undefined) return known;
    let time: number | null = null;
    for (const size of SAMPLE_WINDOWS) time ??= timeAtEnd(await this.read(number, number + size - 1), 'first');
    this.samples.set(number, time);
    return time;
  }

  private async read(from: number, to: number): Promise<Header[]> {
    const last = Math.min(to, this.marks[1]);
    if (from > last) return [];
    const { headers } = parseOverview((await readAround(this.fetch, [from, last], this.marks)).lines);
    repairTimes(headers, NO_EDGES);
    return headers;
  }

  /** A few headers on one side of a number, and more at growing distances up to the group's end, in order. */
  private async witnesses(number: number, direction: 1 | -1): Promise<Header[]> {
    const room = Math.min(WITNESS_REACH, direction > 0 ? this.marks[1] - number : number - this.marks[0]);
    const spans: Span[] = [];
    for (let reach = WITNESS_ROWS, covered = 0; covered < room; reach *= WITNESS_STEP) {
      const far = Math.min(reach, room);
      const near = Math.max(covered + 1, far - WITNESS_ROWS + 1);
      if (direction > 0) spans.push([number + near, number + far]);
      else spans.unshift([number - far, number - near]);
      covered = far;
    }
    return (await Promise.all(spans.map((span) => sampleOf(this.fetch, span)))).flat();
  }
}

import { type Header, parseOverview } from '../formats/overview.ts';
import type { NewsClient } from '../nntp/client.ts';
import type { Span } from '../releases/spans.ts';
import { repairTimes, timeAtEnd } from './times.ts';

/** A search ends by reading a range this short. */
const LAST_STEP = 1000;
/** A sample is the first of these windows that has articles. If none has, it fell in a gap. */
const SAMPLE_WINDOWS = [20, 1000, 20_000];

/** Finds article numbers by post time, by bisection: some twenty small requests in a group of billions. */
export class Locator {
  private readonly client: NewsClient;
  private readonly group: string;
  private readonly marks: Span;
  private readonly samples = new Map<number, number | null>();

  constructor(client: NewsClient, group: string, marks: Span) {
    this.client = client;
    this.group = group;
    this.marks = marks;
  }

  /** The number of the first article posted at or after `time`; one past the last if there is none. */
  async firstAt(time: number): Promise<number> {
    return (await this.search(time, this.marks)) ?? this.marks[1] + 1;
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
    const { headers } = parseOverview(await this.client.overview(this.group, from, last));
    repairTimes(headers, null);
    return headers;
  }
}

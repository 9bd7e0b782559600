import { type Header, parseOverview } from '../formats/overview.ts';
import type { NewsClient } from '../nntp/client.ts';
import type { Span } from '../releases/spans.ts';
import { repairTimes, timeAtEnd } from './times.ts';

/** A search ends by reading a range this short. */
const LAST_STEP = 1000;
/** A sample is the first of these windows that has articles. If none has, the group is taken to start later. */
const SAMPLE_WINDOWS = [20, 1000, 20_000];

/** Finds article numbers by post time, by bisection: some twenty small requests in a group of billions. */
export class Locator {
  private readonly client: NewsClient;
  private readonly group: string;
  private readonly marks: Span;
  private readonly samples = new Map<number, number>();

  constructor(client: NewsClient, group: string, marks: Span) {
    this.client = client;
    this.group = group;
    this.marks = marks;
  }

  /** The number of the first article posted at or after `time`; one past the last if there is none. */
  async firstAt(time: number): Promise<number> {
    let [low, high] = this.marks;
    while (high - low > LAST_STEP) {
      const middle = low + Math.floor((high - low) / 2);
      if ((await this.timeAt(middle)) < time) low = middle;
      else high = middle;
    }
    return (await this.read(low, high)).find((header) => header.time >= time)?.number ?? high + 1;
  }

  /** The articles posted within a span of time. */
  async between([from, until]: Span): Promise<Span> {
    return [await this.firstAt(from), (await this.firstAt(until + 1)) - 1];
  }

  private async timeAt(number: number): Promise<number> {
    let time = this.samples.get(number) ?? null;
    for (const size of SAMPLE_WINDOWS) time ??= timeAtEnd(await this.read(number, number + size - 1), 'first');
    this.samples.set(number, time ?? 0);
    return time ?? 0;
  }

  private async read(from: number, to: number): Promise<Header[]> {
    const last = Math.min(to, this.marks[1]);
    if (from > last) return [];
    const { headers } = parseOverview(await this.client.overview(this.group, from, last));
    repairTimes(headers, null);
    return headers;
  }
}

import type { Purpose } from '../db/tables/jobs.ts';
import { gapsOf } from '../headers/gaps.ts';
import type { Overview } from '../headers/narrow.ts';
import { BATCH_ARTICLES, headersInSlices, type Overviews } from '../headers/overviews.ts';
import { readAhead } from '../headers/read-ahead.ts';
import { prepare } from '../headers/store.ts';
import { timeAtEnd } from '../headers/times.ts';
import { hasDiskRoom } from '../jobs/disk.ts';
import type { Job } from '../jobs/job.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { sizeOf, type Span, without } from '../releases/spans.ts';
import { formatCount, MINUTE } from '../units.ts';
import type { Front } from './fronts.ts';
import { strideOver } from './stride.ts';
import type { Writer } from './writer.ts';

/** This many full batches are on their way at once, or up to this many requests where groups have little that is new. */
const BATCHES_AHEAD = 4;
const REQUESTS_AHEAD = 512;
/** Near the end of the allowance a request takes only this share of the rest, since lines may be longer than booked. */
const ALLOWANCE_SHARE = 1 / (2 * BATCHES_AHEAD);
/** The corpus is trimmed whenever it has grown by this share of its cap. */
const TRIM_SHARE = 0.1;
/** After this long the server is asked for its marks again, so that a long backfill keeps no new post waiting. */
const ROUND_SECONDS = MINUTE;

interface Advance {
  front: Front;
  purpose: Purpose;
  span: Span;
  /** The articles that it is booked at, and the room that it takes among those on their way. */
  afforded: number;
  weight: number;
  /** Where they have been fetched already. */
  lines?: Buffer;
}

/** A scan's way through the fronts, as far as the marks that the server gave at its start. */
export class Round {
  private readonly job: Job;
  private readonly overviews: Overviews;
  private readonly writer: Writer;
  /** In the order of their turns. */
  private readonly fronts: Front[];
  /** A span could not be read, so the cursor must not pass those behind it. */
  private readonly cut = new Set<Front>();
  private readonly spent = new Set<Purpose>();
  private readonly endsAt: number;
  private readonly underWay = { articles: 0, weight: 0 };
  private untrimmedBytes = 0;

  constructor(job: Job, overviews: Overviews, writer: Writer, fronts: Front[]) {
    this.job = job;
    this.overviews = overviews;
    this.writer = writer;
    // Short runs would otherwise always begin, and end, with the same groups.
    this.fronts = fronts
      .map((front) => ({ front, turn: Math.random() }))
      .sort((a, b) => a.turn - b.turn)
      .map(({ front }) => front);
    this.endsAt = job.elapsed + ROUND_SECONDS;
  }

  /** Returns whether another round should follow. */
  async run(): Promise<boolean> {
    const { job, overviews, writer } = this;
    await readAhead(
      REQUESTS_AHEAD,
      () => this.next(),
      async ({ front: { open }, purpose, span, afforded, lines }) =>
        lines
          ? { lines, refused: [], error: null }
          : writer.guarded(open.group, () => overviews.fetch(purpose, open, span, afforded)),
      (advance, overview) => this.use(advance, overview),
    );
    await this.trimCorpus();
    const left = this.fronts.filter(({ open }) => !writer.failures.has(open.group.name));
    if (left.length === 0 || job.room(1) === 0) return false;
    if (job.elapsed >= this.endsAt) return true;
    job.pause(new OutOfAllowance(this.spent.has('headers') ? 'headers' : 'backfill').message);
    return false;
  }

  /** New posts go before backfill, and groups take turns. */
  private nextFront(): Front | undefined {
    const mayGo = (wanted: Purpose): Front | undefined =>
      this.spent.has(wanted)
        ? undefined
        : this.fronts.find(({ purpose, open }) => purpose === wanted && !this.writer.failures.has(open.group.name));
    return this.spent.has('headers') ? undefined : (mayGo('headers') ?? mayGo('backfill'));
  }

  private async next(): Promise<Advance | null> {
    const { job, underWay } = this;
    if (underWay.weight >= BATCHES_AHEAD * BATCH_ARTICLES || job.elapsed >= this.endsAt) return null;
    const front = this.nextFront();
    const wanted = front && job.room(front.batch, underWay.articles);
    if (!wanted || !hasDiskRoom(job)) return null;
    const advance = await this.advanceOf(front, wanted);
    this.fronts.splice(this.fronts.indexOf(front), 1);
    if (front.size > 0) this.fronts.push(front);
    underWay.articles += advance?.afforded ?? 0;
    underWay.weight += advance?.weight ?? 0;
    return advance;
  }

  private async advanceOf(front: Front, wanted: number): Promise<Advance | null> {
    const { purpose, open } = front;
    const stride = await strideOver(front, (span) => this.overviews.request(open.group, span));
    if (stride) return { front, purpose, afforded: 0, weight: BATCH_ARTICLES, ...stride };
    const afforded = await this.overviews.afford(purpose, wanted, ALLOWANCE_SHARE);
    if (afforded > 0)
      return {
        front,
        purpose,
        afforded,
        weight: afforded < wanted ? BATCH_ARTICLES : afforded,
        span: front.take(afforded),
      };
    // What is on its way may turn out shorter than it was booked at.
    if (this.underWay.weight === 0) this.spent.add(purpose);
    return null;
  }

  private async use({ front, span, afforded, weight }: Advance, overview: Overview | null): Promise<void> {
    this.underWay.articles -= afforded;
    this.underWay.weight -= weight;
    if (this.cut.has(front)) return;
    if (!overview || (await this.writer.guarded(front.open.group, () => this.harvest(front, span, overview))) === null)
      this.cut.add(front);
    if (this.untrimmedBytes > TRIM_SHARE * this.job.settings.corpusBytes) await this.trimCorpus();
  }

  private async harvest(front: Front, span: Span, { lines, refused, error }: Overview): Promise<void> {
    const { group, locator, askedAt } = front.open;
    const { headers, unparsable } = await headersInSlices(lines, span);
    const { edges } = front;
    await locator.repairTimes(headers, span, edges);
    const prepared = prepare(group, headers);
    this.untrimmedBytes += (await this.overviews.corpus?.save(group, span, lines)) ?? 0;
    front.pass(span, headers);

    const timeNear = ([number]: Span): number =>
      headers.find((header) => header.number > number)?.time ??
      timeAtEnd(headers, 'last') ??
      edges.previous ??
      edges.next ??
      askedAt;
    const late = front.lateIn(span, headers).flatMap((hole) => without(hole, refused));
    const gaps = [
      ...gapsOf(group, 'late', late, timeNear(late[0] ?? span)),
      ...refused.flatMap((some) => gapsOf(group, 'refused', [some], timeNear(some), error)),
    ];
    if (refused.length > 0) {
      const count = formatCount(sizeOf(refused));
      this.job.warn(`scan: ${count} of the rows of ${group.name} are set aside, and will be asked for again. ${error}`);
    }
    await this.writer.add({ ...prepared, lines, unparsable, gaps, progress: { ...group } });
  }

  private async trimCorpus(): Promise<void> {
    if (this.untrimmedBytes > 0) await this.overviews.corpus?.trim(this.job.settings.corpusBytes);
    this.untrimmedBytes = 0;
  }
}

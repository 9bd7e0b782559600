import { type Group, loadGroups, NO_GROUPS } from '../db/groups.ts';
import { isOutage } from '../db/outage.ts';
import { BusyError, Failure, messageOf } from '../errors.ts';
import { gather } from '../headers/gather.ts';
import { ingest } from '../headers/ingest.ts';
import { UnknownGroup } from '../headers/open-group.ts';
import { BATCH_ARTICLES, lengthOf, Overviews, readHeaders } from '../headers/overviews.ts';
import { readAhead } from '../headers/read-ahead.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { inBatch } from '../learning/batch.ts';
import { minBy, sumOf } from '../lists.ts';
import { withProviders } from '../provider/providers.ts';
import type { Span } from '../releases/spans.ts';
import { formatCount } from '../units.ts';
import { hasDiskRoom } from './disk.ts';
import { type Front, frontsOf, NO_GAP } from './fronts.ts';
import { strideOver } from './stride.ts';

const READ_AHEAD = 4;
/** Near the end of the allowance a request takes only this share of the rest, since lines may be longer than booked. */
const ALLOWANCE_SHARE = 1 / (2 * READ_AHEAD);
/** The corpus is trimmed whenever it has grown by this share of its cap. */
const TRIM_SHARE = 0.1;

interface Request {
  front: Front;
  span: Span;
  /** The articles that it is booked at. */
  afforded: number;
  /** Where they have been fetched already. */
  lines?: Buffer;
}

class Scan {
  /** The groups that could not be scanned, each with why. The others go on. */
  readonly failures = new Map<string, string>();
  private readonly job: Job;
  private readonly overviews: Overviews;
  /** In the order of their turns. */
  private fronts: Front[] = [];
  private underWay = 0;
  private untrimmedBytes = 0;

  constructor(job: Job, overviews: Overviews) {
    this.job = job;
    this.overviews = overviews;
  }

  async run(groups: Group[]): Promise<void> {
    const { job, overviews } = this;
    const opened = await Promise.all(groups.map((group) => this.guarded(group, () => overviews.open(group))));
    for (const open of opened) {
      const fronts = open && (await this.guarded(open.group, () => frontsOf(job.db, open, { save: !job.dryRun })));
      this.fronts.push(...(fronts?.filter(({ size }) => size > 0) ?? []));
    }
    // Short runs would otherwise always begin, and end, with the same groups.
    this.fronts = this.fronts
      .map((front) => ({ front, turn: Math.random() }))
      .sort((a, b) => a.turn - b.turn)
      .map(({ front }) => front);
    job.total = sumOf(this.fronts, ({ size }) => size);
    if (job.dryRun) return this.describe();
    await readAhead(
      READ_AHEAD,
      () => this.next(),
      async ({ front: { open, purpose }, span, afforded, lines }) =>
        lines ?? this.guarded(open.group, () => overviews.fetch(purpose, open.group, span, afforded)),
      (request, lines) => this.use(request, lines),
    );
    await this.trimCorpus();
  }

  private describe(): void {
    for (const { open, direction, left, size } of this.fronts) {
      const [group, [from, to]] = [open.group.name, left];
      this.job.note({
        text: `${group}  ${direction}  ${from}–${to}  up to ${formatCount(size)} headers`,
        group,
        direction,
        from,
        to,
      });
      this.job.advance(size);
    }
  }

  /** Whatever goes wrong with one group, short of an outage, leaves the others going. */
  private async guarded<T>({ name }: Group, work: () => Promise<T>): Promise<T | null> {
    try {
      return await work();
    } catch (error) {
      if (isOutage(error) && !(error instanceof UnknownGroup)) throw error;
      this.failures.set(name, error instanceof UnknownGroup ? error.message : `${name}: ${messageOf(error)}`);
      return null;
    }
  }

  /** New posts go before backfill, and groups take turns. */
  private async next(): Promise<Request | null> {
    const { job, overviews } = this;
    this.fronts = this.fronts.filter(({ size, open }) => size > 0 && !this.failures.has(open.group.name));
    const front = minBy(this.fronts, ({ direction }) => (direction === 'new' ? 0 : 1));
    const wanted = front && job.room(Math.min(BATCH_ARTICLES, front.size), this.underWay);
    if (!wanted || !hasDiskRoom(job)) return null;
    this.fronts = [...this.fronts.filter((other) => other !== front), front];
    const stride = await strideOver(front, (span) => overviews.fetch(front.purpose, front.open.group, span, 0));
    if (stride) return { front, afforded: 0, ...stride };
    const afforded = await overviews.afford(front.purpose, wanted, ALLOWANCE_SHARE);
    this.underWay += afforded;
    return afforded > 0 ? { front, afforded, span: front.take(afforded) } : null;
  }

  private async use({ front, span, afforded }: Request, lines: Buffer | null): Promise<void> {
    this.underWay -= afforded;
    if (front.isCut) return;
    front.isCut = !lines || (await this.guarded(front.open.group, () => this.store(front, span, lines))) === null;
    if (this.untrimmedBytes > TRIM_SHARE * this.job.settings.corpusBytes) await this.trimCorpus();
  }

  private async trimCorpus(): Promise<void> {
    if (this.untrimmedBytes > 0) await this.overviews.corpus?.trim(this.job.settings.corpusBytes);
    this.untrimmedBytes = 0;
  }

  private async store(front: Front, span: Span, lines: Buffer): Promise<void> {
    const { job } = this;
    const { group } = front.open;
    const { headers, unparsable } = readHeaders(lines, span, front.direction === 'new' ? group.high_time : null);
    const { postings, skipped } = gather(headers);
    front.gap = lines.length === 0 ? { ...front.gap, crossed: front.gap.crossed + lengthOf(span) } : NO_GAP;
    this.untrimmedBytes += (await this.overviews.corpus?.save(group, span, lines)) ?? 0;

    const ingested = await inBatch(job, async (batch) => {
      const stored = await ingest(batch, group, postings);
      if (!(await front.pass(batch.trx, span, headers)))
        throw new BusyError(`${group.name} is being found on a new server: run again`);
      batch.counters.daily('headers', headers.length + unparsable, group.id);
      batch.counters.daily('skipped', skipped + unparsable, group.id);
      batch.counters.daily('garbage', stored.garbage, group.id);
      return stored;
    });
    for (const [what, amount] of Object.entries({ ...ingested, skipped, unparsable })) job.count(what, amount);
    job.advance(headers.length + unparsable);
  }
}

/** Reads new headers, then backfill, and stores them as releases. Each group has one scanner at a time. */
export const scan: Stage = {
  verb: 'scan',
  unit: 'headers',
  shared: true,
  plansDryRun: true,
  async work(job) {
    const active = (await loadGroups(job.db)).filter((group) => group.active);
    if (active.length === 0) return job.note({ text: NO_GROUPS });
    const locks = new Map<number, () => Promise<void>>();
    try {
      for (const { id } of active) {
        const unlock = await job.engine.tryLock(`scan ${id}`);
        if (unlock) locks.set(id, unlock);
      }
      if (locks.size === 0) {
        job.outcome.stopped = 'busy';
        return;
      }
      // The cursors are read again, now that nobody else can move them.
      const groups = (await loadGroups(job.db)).filter(({ id }) => locks.has(id));
      await withProviders(job, 'overviews', async (providers) => {
        const round = new Scan(job, new Overviews(job, providers));
        await round.run(groups);
        if (round.failures.size > 0) throw new Failure([...round.failures.values()].join('\n'));
      });
    } finally {
      await Promise.allSettled([...locks.values()].map((unlock) => unlock()));
    }
  },
};

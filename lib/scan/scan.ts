import { BusyError, Failure } from '../errors.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { minBy, sumOf } from '../lists.ts';
import { ReplyError } from '../nntp/errors.ts';
import { inBatch } from '../pending/batch.ts';
import { withProvider } from '../provider/provider.ts';
import type { Span } from '../releases/spans.ts';
import { formatCount } from '../units.ts';
import { hasDiskRoom } from './disk.ts';
import { type Front, frontsOf } from './fronts.ts';
import { gather } from './gather.ts';
import { type Group, loadGroups, UnknownGroup } from './groups.ts';
import { ingest } from './ingest.ts';
import { BATCH_ARTICLES, lengthOf, Overviews, readHeaders } from './overviews.ts';
import { readAhead } from './read-ahead.ts';

const READ_AHEAD = 4;
/** Across a stretch without articles, each stride is this many times what has been crossed. */
const STRIDE = 16;
/** A stride is taken only if this many numbers at its far end are empty too. */
const FAR_END = 200;

interface Request {
  front: Front;
  span: Span;
  /** The articles that it is booked at. */
  afforded: number;
}

class Scan {
  /** The groups that could not be scanned, each with why. The others go on. */
  readonly failures = new Map<string, Error>();
  private readonly job: Job;
  private readonly overviews: Overviews;
  /** In the order of their turns. */
  private fronts: Front[] = [];
  private underWay = 0;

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
      ({ front, span, afforded }) =>
        this.guarded(front.open.group, () => overviews.fetch(front.open.group, span, afforded)),
      (request, lines) => this.store(request, lines),
    );
    await overviews.corpus?.trim(job.settings.corpusBytes);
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

  private async guarded<T>({ name }: Group, work: () => Promise<T>): Promise<T | null> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ReplyError) && !(error instanceof UnknownGroup)) throw error;
      this.failures.set(name, error);
      return null;
    }
  }

  /** New posts go before backfill, and groups take turns. */
  private async next(): Promise<Request | null> {
    this.fronts = this.fronts.filter(({ size, open }) => size > 0 && !this.failures.has(open.group.name));
    const front = minBy(this.fronts, ({ direction }) => (direction === 'new' ? 0 : 1));
    if (!front || !hasDiskRoom(this.job)) return null;
    const wanted = this.job.room(Math.min(BATCH_ARTICLES, front.size), this.underWay);
    const afforded = wanted && (await this.overviews.afford(wanted));
    if (afforded === 0) return null;
    this.fronts = [...this.fronts.filter((other) => other !== front), front];
    this.underWay += afforded;
    return { front, afforded, span: front.take(Math.max(afforded, await this.stride(front))) };
  }

  /** How far it seems safe to jump. A server's low mark can be billions below its first article. */
  private async stride(front: Front): Promise<number> {
    for (
      let length = Math.min(STRIDE * front.emptyRun, front.size);
      length > BATCH_ARTICLES;
      length = Math.floor(length / 4)
    ) {
      const [from, to] = front.peek(length);
      const farEnd: Span = front.direction === 'new' ? [to - FAR_END, to] : [from, from + FAR_END];
      if ((await this.overviews.fetch(front.open.group, farEnd, 0)).length === 0) return length;
    }
    return 0;
  }

  private async store({ front, span, afforded }: Request, lines: Buffer | null): Promise<void> {
    const { job } = this;
    const { group } = front.open;
    this.underWay -= afforded;
    if (!lines) front.isCut = true;
    if (!lines || front.isCut) return;
    const { headers, unparsable } = readHeaders(lines, span, front.direction === 'new' ? group.high_time : null);
    const { sittings, skipped } = gather(headers);
    front.emptyRun = lines.length === 0 ? front.emptyRun + lengthOf(span) : 0;
    await this.overviews.corpus?.save(group, span, lines);

    const ingested = await inBatch(job, async (batch) => {
      const stored = await ingest(batch, group, sittings);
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
    if (active.length === 0) return job.note({ text: 'No group is being scanned. Add one: indexer groups:add GROUP' });
    const locks = new Map<number, () => Promise<void>>();
    try {
      for (const { id } of active) {
        const unlock = await job.engine.tryLock(`scan ${id}`);
        if (unlock) locks.set(id, unlock);
      }
      if (locks.size === 0) return void (job.outcome.stopped = 'busy');
      // The cursors are read again, now that nobody else can move them.
      const groups = (await loadGroups(job.db)).filter(({ id }) => locks.has(id));
      await withProvider(job, 'header-bytes', async (provider) => {
        const round = new Scan(job, new Overviews(job, provider));
        await round.run(groups);
        const failures = [...round.failures].map(([name, error]) =>
          error instanceof Failure ? error.message : `${name}: ${error.message}`,
        );
        if (failures.length > 0) throw new Failure(failures.join('\n'));
      });
    } finally {
      await Promise.allSettled([...locks.values()].map((unlock) => unlock()));
    }
  },
};

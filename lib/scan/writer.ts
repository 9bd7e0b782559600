import { type Group, saveCursors } from '../db/groups.ts';
import { isOutage } from '../db/outage.ts';
import type { Db } from '../db/schema.ts';
import { BusyError, messageOf } from '../errors.ts';
import { type NewGap, saveGaps } from '../headers/gaps.ts';
import { UnknownGroup } from '../headers/open-group.ts';
import { BATCH_ARTICLES } from '../headers/overviews.ts';
import { type Prepared, storeHeaders } from '../headers/store.ts';
import type { Job } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import { groupBy, sumOf } from '../lists.ts';
import { recycle } from '../nntp/blocks.ts';
import { MIB } from '../units.ts';

/** What one request has brought. */
export interface Harvest extends Prepared {
  /** The reply that its headers are read from. Its memory is used again once they are stored. */
  lines: Buffer;
  unparsable: number;
  gaps: NewGap[];
  /** The group's cursors once it is stored, or else what is to be stored with it in their place. */
  progress: Group | ((trx: Db) => Promise<void>);
}

const FULL_HARVESTS = 500;
const FULL_HEADERS = BATCH_ARTICLES / 2;
/** The reply for a gap may be long, and yet have few of its headers. */
const FULL_BYTES = 8 * MIB;

/** Requests share a transaction until it is full. */
const isFull = (harvests: Harvest[]): boolean =>
  harvests.length >= FULL_HARVESTS ||
  sumOf(harvests, ({ headers }) => headers.length) >= FULL_HEADERS ||
  sumOf(harvests, ({ lines }) => lines.length) >= FULL_BYTES;

/** Stores what a scan reads, in order, one transaction at a time, while the scan goes on reading. */
export class Writer {
  /** The groups that could not be scanned, each with why. The others go on. */
  readonly failures = new Map<string, string>();
  private readonly job: Job;
  /** Groups whose cursors must not move any further, since a batch of theirs is not stored. */
  private readonly broken = new Set<number>();
  private waiting: Harvest[] = [];
  private writing: Promise<void> = Promise.resolve();

  constructor(job: Job) {
    this.job = job;
  }

  /** Whatever goes wrong with one group, short of an outage, leaves the others going. */
  async guarded<T>({ name }: Group, work: () => Promise<T>): Promise<T | null> {
    try {
      return await work();
    } catch (error) {
      if (isOutage(error) && !(error instanceof UnknownGroup)) throw error;
      this.failures.set(name, error instanceof UnknownGroup ? error.message : `${name}: ${messageOf(error)}`);
      return null;
    }
  }

  async add(harvest: Harvest): Promise<void> {
    this.job.advance(harvest.headers.length + harvest.unparsable);
    this.waiting.push(harvest);
    if (isFull(this.waiting)) await this.start();
  }

  /** Resolves once all is stored. */
  async flush(): Promise<void> {
    await this.start();
    await this.writing;
  }

  private async start(): Promise<void> {
    await this.writing;
    const harvests = this.waiting.filter(({ group }) => !this.broken.has(group.id));
    this.waiting = [];
    if (harvests.length === 0) return;
    this.writing = this.store(harvests).catch((error: unknown) => this.storeApart(harvests, error));
    // Its failure is met at the next start.
    this.writing.catch(() => {});
  }

  private async storeApart(harvests: Harvest[], error: unknown): Promise<void> {
    if (isOutage(error)) throw error;
    for (const own of groupBy(harvests, ({ group }) => group.id).values()) {
      const { group } = own[0]!;
      if ((await this.guarded(group, () => this.store(own))) === null) this.broken.add(group.id);
    }
  }

  private async store(harvests: Harvest[]): Promise<void> {
    const { job } = this;
    const counts = await inBatch(job, async (batch) => {
      const stored = await storeHeaders(batch, harvests);
      await saveGaps(
        batch.trx,
        harvests.flatMap(({ gaps }) => gaps),
      );
      const cursors = new Map<number, Group>();
      for (const { group, unparsable, progress } of harvests) {
        batch.counters.daily('headers', unparsable, group.id);
        batch.counters.daily('skipped', unparsable, group.id);
        if (typeof progress === 'function') await progress(batch.trx);
        else cursors.set(progress.id, progress);
      }
      for (const id of await saveCursors(batch.trx, [...cursors.values()])) cursors.delete(id);
      for (const { name } of cursors.values()) throw new BusyError(`${name} is being found on a new server: run again`);
      return stored;
    });
    for (const [what, amount] of Object.entries(counts)) job.count(what, amount);
    for (const { unparsable, lines } of harvests) {
      job.count('unparsable', unparsable);
      recycle(lines);
    }
  }
}

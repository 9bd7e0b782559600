import { BusyError, type Failure } from '../errors.ts';
import type { Job } from '../jobs/job.ts';
import { withOwnSettings } from '../nntp/address.ts';
import { NewsClient } from '../nntp/client.ts';
import { ServerFailure } from '../nntp/errors.ts';
import type { ProviderSettings } from '../settings.ts';
import { Allowance } from './allowance.ts';
import { beginOutage, endOutage, isPartOf, loadOutages, type Outage, recentRefusal } from './outages.ts';
import { Slots } from './slots.ts';

/** Compression pays for overviews, and only costs for bodies. */
export type Traffic = 'overviews' | 'articles';

/** One job's use of one news server, within the limits that all jobs share. */
export class Provider {
  readonly settings: ProviderSettings;
  readonly allowance: Allowance;
  /** Why it cannot be used, once that has turned out. */
  failure: Failure | null = null;
  private readonly job: Job;
  private readonly traffic: Traffic;
  private open: { client: NewsClient; slots: Slots } | undefined;
  private opening: Promise<NewsClient> | undefined;
  private outage: Outage | undefined;
  private isClosed = false;

  constructor(job: Job, settings: ProviderSettings, traffic: Traffic) {
    this.job = job;
    this.settings = settings;
    this.traffic = traffic;
    this.allowance = new Allowance(job.db, settings, () => this.open?.client.bytesRead ?? 0);
  }

  /** Takes connection slots at its first call, so that a job with nothing to fetch takes none. */
  client(): Promise<NewsClient> {
    return (this.opening ??= this.connect());
  }

  /** Keeps an error that is the server's as this provider's failure, and throws any other. */
  fail(error: unknown): void {
    if (!(error instanceof ServerFailure || error instanceof BusyError) || this.job.signal.aborted) throw error;
    error.message = withOwnSettings(this.settings.number, error.message);
    error.isOldNews = isPartOf(this.outage, this.settings, error);
    this.failure ??= error;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const { open, job } = this;
    if (!this.opening && job.dryRun) return;
    const stoppedBy = open?.client.stoppedBy;
    if (stoppedBy instanceof ServerFailure) this.fail(stoppedBy);
    await open?.client.close();
    // Without the store, the slots run out by themselves.
    await open?.slots.release().catch(() => {});
    if (!job.dryRun) await this.allowance.close().catch(() => {});
    if (open) await this.recordHealth().catch(() => {});
  }

  private async recordHealth(): Promise<void> {
    const { job, settings, failure } = this;
    if (failure instanceof ServerFailure) await beginOutage(job.db, settings, failure);
    else if (this.outage && !failure) await endOutage(job.db, settings);
  }

  private async connect(): Promise<NewsClient> {
    const { job, settings } = this;
    this.outage = (await loadOutages(job.db)).find(({ number }) => number === settings.number);
    const refusal = recentRefusal(settings, this.outage);
    if (refusal) throw refusal;
    if (this.isClosed) throw new Error('The job has ended');
    const client = new NewsClient(settings.server, {
      connections: 0,
      signal: job.signal,
      timeoutMs: 1000 * job.settings.timeoutSeconds,
      compress: this.traffic === 'overviews',
    });
    this.open = { client, slots: new Slots(job, settings, client) };
    await this.open.slots.take();
    return client;
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { inSeconds, NOW } from '../db/bulk.ts';
import { enterSection, transact } from '../db/transaction.ts';
import { BusyError } from '../errors.ts';
import { everySeconds } from '../jobs/heartbeat.ts';
import type { Job } from '../jobs/job.ts';
import { newLeaseId } from '../jobs/lease.ts';
import { sumOf } from '../lists.ts';
import type { NewsClient } from '../nntp/client.ts';
import type { ProviderSettings } from '../settings.ts';

/** A job that joins gets its part once the others have looked, so they look often. */
const REVIEW_SECONDS = 0.4;
/** One that waits for its first slot looks twice as often. */
const WAITING_MS = (REVIEW_SECONDS * 1000) / 2;

/**
 * One job's part of NNTP_CONNECTIONS. All jobs that use the server get equal parts: when one joins, the others give
 * slots up, and when it leaves, they take them back.
 */
export class Slots {
  private readonly lease = newLeaseId();
  private readonly job: Job;
  private readonly provider: ProviderSettings;
  private readonly client: NewsClient;
  private held = 0;
  private shrinking: Promise<void> | null = null;
  private stopReviews: (() => Promise<void>) | undefined;

  constructor(job: Job, provider: ProviderSettings, client: NewsClient) {
    this.provider = provider;
    this.job = job;
    this.client = client;
  }

  /** Waits for a first slot, for as long as the job's time lasts and a dead job's slots could. */
  async take(): Promise<void> {
    const { job } = this;
    const giveUpAt = job.elapsed + Math.min(job.secondsLeft, 2 * job.settings.leaseSeconds + 10);
    while ((await this.review()) === 0) {
      if (job.elapsed > giveUpAt)
        throw new BusyError('Other jobs hold all of NNTP_CONNECTIONS: try later, or raise it');
      await sleep(WAITING_MS);
      job.signal.throwIfAborted();
    }
    this.stopReviews = everySeconds(REVIEW_SECONDS, () => this.review());
  }

  /** Call this once the client's sockets are closed. */
  async release(): Promise<void> {
    await this.stopReviews?.();
    await this.job.db.deleteFrom('connection_slots').where('lease', '=', this.lease).execute();
  }

  /** A slot is written down before its socket opens, and struck off only after that has closed. */
  private async review(): Promise<number> {
    const { db, settings } = this.job;
    const { number: provider, connections } = this.provider;
    const due = await transact(db, async (trx) => {
      await enterSection(trx, 'slots');
      await trx.deleteFrom('connection_slots').where('expires_at', '<', NOW).execute();
      const rows = await trx
        .selectFrom('connection_slots')
        .selectAll()
        .where('provider', '=', provider)
        .orderBy('joined_at')
        .execute();
      const others = rows.filter((row) => row.lease !== this.lease);
      const place = rows.findIndex((row) => row.lease === this.lease);
      const share = Math.ceil((connections - (place < 0 ? others.length : place)) / (others.length + 1));
      const allowed = Math.max(0, Math.min(share, connections - sumOf(others, (row) => row.held)));
      const row = { held: Math.max(allowed, this.held), expires_at: inSeconds(settings.leaseSeconds) };
      await trx
        .insertInto('connection_slots')
        .values({ lease: this.lease, provider, ...row })
        .onConflict((conflict) => conflict.column('lease').doUpdateSet(row))
        .execute();
      return allowed;
    });
    if (this.shrinking || due === this.held) return due;
    this.held = Math.max(due, this.held);
    this.shrinking = this.client.resize(due).then(() => {
      this.held = due;
      this.shrinking = null;
    });
    return due;
  }
}

import { Counters, countOn, today } from '../db/counters.ts';
import type { Db } from '../db/schema.ts';
import { enterSection, transact } from '../db/transaction.ts';
import type { Job } from '../jobs/job.ts';

export type Traffic = 'header-bytes' | 'probe-bytes';

/** Scanning comes first: probes leave it what it took yesterday, and at least this share of the allowance. */
const SCAN_RESERVE = 0.1;

/**
 * One job's use of NNTP_DAILY_BYTES. Bytes are booked before they are fetched, so overlapping jobs cannot spend the
 * same ones, and the estimate is put right at the next booking.
 */
export class Allowance {
  private readonly job: Job;
  private readonly traffic: Traffic;
  private readonly bytesRead: () => number;
  private expected = 0;
  private booked = 0;

  constructor(job: Job, traffic: Traffic, bytesRead: () => number) {
    this.job = job;
    this.traffic = traffic;
    this.bytesRead = bytesRead;
  }

  /** Books as much of `wanted` as is left today, and returns that. Call `arrived` with it once the fetch is over. */
  async book(wanted: number): Promise<number> {
    let granted = 0;
    await this.reconcile(async (trx) => {
      granted = Math.max(0, Math.min(wanted, (await this.left(trx)) - this.unbooked()));
      this.expected += granted;
    });
    return granted;
  }

  arrived(granted: number): void {
    this.expected -= granted;
  }

  /** Pauses the job for want of allowance. */
  runOut(): void {
    this.job.pause("today's NNTP_DAILY_BYTES are spent; it goes on at midnight UTC");
  }

  async close(): Promise<void> {
    this.expected = 0;
    if (this.unbooked() !== 0) await this.reconcile(() => Promise.resolve());
  }

  private unbooked(): number {
    return Math.round(this.bytesRead() + this.expected - this.booked);
  }

  private reconcile(first: (trx: Db) => Promise<void>): Promise<void> {
    return transact(this.job.db, async (trx) => {
      await enterSection(trx, 'allowance');
      await first(trx);
      const [counters, change] = [new Counters(), this.unbooked()];
      counters.daily(this.traffic, change);
      this.booked += change;
      await counters.write(trx);
    });
  }

  private async left(db: Db): Promise<number> {
    const { dailyBytes } = this.job.settings;
    const headers = await countOn(db, today(), 'header-bytes');
    const probes = await countOn(db, today(), 'probe-bytes');
    if (this.traffic === 'header-bytes') return dailyBytes - headers - probes;
    const reserve = Math.max(await countOn(db, today() - 1, 'header-bytes'), SCAN_RESERVE * dailyBytes);
    return dailyBytes - Math.max(headers, reserve) - probes;
  }
}

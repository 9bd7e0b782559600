import pLimit from 'p-limit';
import { today } from '../db/counters.ts';
import type { Db } from '../db/schema.ts';
import type { Purpose } from '../db/tables/jobs.ts';
import { enterSection, transact } from '../db/transaction.ts';
import { Failure } from '../errors.ts';
import { getOrSet, partition, sumOf } from '../lists.ts';
import type { ProviderSettings } from '../settings.ts';
import { DAY, MB, nowSeconds } from '../units.ts';
import { bytesLeft } from './shares.ts';
import { addUsage, loadUsage, type Usage } from './usage.ts';

/** Requests wait while bytes are booked, so a job books more the more it has fetched. One that is killed loses the rest. */
const bookingAfter = (fetched: number): number => Math.min(512 * MB, Math.max(64 * MB, fetched / 4));

const REASONS: Record<Purpose, string> = {
  headers: "today's NNTP_DAILY_BYTES are spent; it goes on at midnight UTC",
  finishing: "what is left of today's NNTP_DAILY_BYTES is kept for new headers",
  climbs: "unnamed releases have had their share of today's NNTP_DAILY_BYTES; more comes free as the day goes on",
  backfill: "backfill has had its share of today's NNTP_DAILY_BYTES; more comes free as the day goes on",
  sample: "the sample has had its share of today's NNTP_DAILY_BYTES",
};

export const isAboutAllowance = (reason: string | null): boolean =>
  Object.values(REASONS).some((own) => own === reason);

/** No provider has allowance left for a request. Its message is the reason to pause with. It is no item's fault. */
export class OutOfAllowance extends Failure {
  readonly purpose: Purpose;

  constructor(purpose: Purpose) {
    super(REASONS[purpose]);
    this.purpose = purpose;
  }
}

/** One purpose's bytes that are on the books, though nobody knows yet what they really come to. */
interface Booking {
  /** Not yet given to a request. */
  credit: number;
  /** Given to requests that have ended. */
  used: number;
}

/**
 * One job's use of one provider's NNTP_DAILY_BYTES. Bytes are booked before they are fetched, so overlapping jobs
 * cannot spend the same ones, and the estimate is put right at the next booking.
 */
export class Allowance {
  private readonly db: Db;
  private readonly provider: ProviderSettings;
  private readonly bytesRead: () => number;
  private readonly bookings = new Map<Purpose, Booking>();
  private readonly inTurn = pLimit(1);
  private accounted = 0;
  /** The day of the last booking, which is put right on that day's books. */
  private day = today();

  constructor(db: Db, provider: ProviderSettings, bytesRead: () => number) {
    this.db = db;
    this.provider = provider;
    this.bytesRead = bytesRead;
  }

  /**
   * Grants as many of `wanted` items of `size` bytes each as a `share` of what is left covers, and returns how many.
   * Call `arrived` with their bytes once the fetch is over.
   */
  async grant(purpose: Purpose, wanted: number, size: number, share = 1): Promise<number> {
    const booking = getOrSet(this.bookings, purpose, { credit: 0, used: 0 });
    const isCovered = (): boolean => booking.credit * share >= wanted * size;
    const take = (): number => {
      const granted = Math.min(wanted, Math.ceil(share * Math.floor(booking.credit / size)));
      booking.credit -= granted * size;
      return granted;
    };
    if (isCovered()) return take();
    return this.inTurn(async () => {
      const bytes = Math.max(bookingAfter(this.accounted), (wanted * size) / share);
      // The other purposes keep their credit, unless it is yesterday's or this one needs it.
      if (!isCovered() && this.day === today()) await this.book(purpose, bytes, [purpose]);
      if (!isCovered()) await this.book(purpose, bytes);
      return take();
    });
  }

  arrived(purpose: Purpose, bytes: number): void {
    getOrSet(this.bookings, purpose, { credit: 0, used: 0 }).used += bytes;
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      if (this.bookings.size > 0 || this.bytesRead() > 0) await this.book('headers', 0);
    });
  }

  /** Gives back these purposes' credit, and puts what the sockets have really read in place of the estimates. */
  private corrections(givenBack: Purpose[]): [Purpose, number][] {
    const [read, used] = [this.bytesRead() - this.accounted, sumOf(this.bookings.values(), (booking) => booking.used)];
    this.accounted += read;
    if (this.bookings.size === 0) return [['headers', read]];
    return [...this.bookings].map(([purpose, booking]) => {
      const share = used > 0 ? booking.used / used : 1 / this.bookings.size;
      const unused = givenBack.includes(purpose) ? booking.credit : 0;
      const change = Math.round(share * read - booking.used - unused);
      Object.assign(booking, { credit: booking.credit - unused, used: 0 });
      return [purpose, change];
    });
  }

  private async book(purpose: Purpose, wanted: number, givenBack = [...this.bookings.keys()]): Promise<void> {
    const { number, dailyBytes } = this.provider;
    const row = ([own, bytes]: [Purpose, number]): Usage => ({ day: this.day, provider: number, purpose: own, bytes });
    const corrections = this.corrections(givenBack).map(row);
    const day = (this.day = today());
    const credit = await transact(this.db, async (trx) => {
      await enterSection(trx, 'allowance');
      await addUsage(trx, corrections);
      if (wanted === 0) return 0;
      const usage = (await loadUsage(trx, day - 1)).filter(({ provider }) => provider === number);
      const [before, since] = partition(usage, (each) => each.day < day);
      const dayLeft = day + 1 - nowSeconds() / DAY;
      const left = bytesLeft(purpose, { dailyBytes, dayLeft, today: since, yesterday: before });
      const bytes = Math.min(Math.ceil(wanted), left);
      await addUsage(trx, [row([purpose, bytes])]);
      return bytes;
    });
    if (credit > 0) this.bookings.get(purpose)!.credit = credit;
  }
}

import { BusyError } from '../errors.ts';
import { ServerFailure, type Setback } from './errors.ts';

/** How often one request is tried, and how many setbacks in a row, with no answer between, make an outage. */
export const MAX_ATTEMPTS = 8;

/** Pauses triple from 2 ms: a stray fault costs next to nothing, and an outage gets two seconds to pass. */
const FIRST_PAUSE_MS = 2;

// These count in timeouts. By default a pause is at most 1.5 s, a stall gets one more try, and a full server 20 s.
const MAX_PAUSE = 1 / 40;
const MAX_SILENCE = 1.5;
const MAX_FULL = 1 / 3;

/** Decides how long to pause after a setback, and when to give the server up. */
export class Patience {
  private readonly server: string;
  private readonly timeoutMs: number;
  private setbacks = 0;
  private refusals = 0;
  private pausedUntil = 0;
  private answeredAt = 0;
  private silentSince: number | null = null;
  private fullSince: number | null = null;

  constructor(server: string, timeoutMs: number) {
    this.server = server;
    this.timeoutMs = timeoutMs;
  }

  /** What is left of the current pause. */
  get pauseMs(): number {
    return Math.max(0, this.pausedUntil - performance.now());
  }

  noteAnswer(): void {
    this.setbacks = this.refusals = 0;
    this.silentSince = this.fullSince = null;
    this.answeredAt = performance.now();
  }

  /** Notes that what began at `startedAt` failed. Returns the error to give up with, if it has come to that. */
  noteSetback(setback: Setback, startedAt: number): Error | null {
    const now = performance.now();
    const story = `The news server ${this.server} ${setback.message}`;

    if (setback.kind === 'full') {
      this.fullSince ??= now;
      this.pause(++this.refusals);
      if (now - this.fullSince < MAX_FULL * this.timeoutMs) return null;
      return new BusyError(`${story}: close other programs that use the account, or lower NNTP_CONNECTIONS`);
    }

    // Connections that fail together are one setback.
    if (this.pauseMs === 0) this.pause(++this.setbacks);
    if (setback.kind === 'stalled') this.silentSince ??= Math.max(startedAt, this.answeredAt);
    const silentTooLong = now - (this.silentSince ?? now) >= MAX_SILENCE * this.timeoutMs;
    if (this.setbacks < MAX_ATTEMPTS && !silentTooLong) return null;
    return new ServerFailure(`${story}: check NNTP_URL and the network, or try again later`);
  }

  private pause(round: number): void {
    this.pausedUntil = performance.now() + Math.min(FIRST_PAUSE_MS * 3 ** (round - 1), MAX_PAUSE * this.timeoutMs);
  }
}

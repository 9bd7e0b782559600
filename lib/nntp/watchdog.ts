/**
 * Time is counted in ticks, not read from the clock. A query on the embedded store can block the event loop for
 * seconds while replies wait unread, and that must cost one tick rather than pass for a stalled server.
 */
const TICKS_PER_TIMEOUT = 5;

/** Less than this within one timeout is a trickle: about 4 KB a second by default. */
const MIN_PROGRESS_BYTES = 64 * 1024;

/** Tells when the reply that a connection waits for has stalled, trickles, or is overdue. */
export class Watchdog {
  private readonly timer: NodeJS.Timeout;
  private readonly received: () => number;
  private ticksToProgress = Infinity;
  private ticksToFinish = Infinity;
  private receivedAtProgress = 0;

  constructor(timeoutMs: number, received: () => number, alarm: () => void) {
    this.received = received;
    this.timer = setInterval(() => {
      if (this.tick()) alarm();
    }, timeoutMs / TICKS_PER_TIMEOUT).unref();
  }

  /** Starts on a reply, which may take `maxTimeouts` timeouts in all however steadily it flows. */
  watch(maxTimeouts: number): void {
    this.ticksToFinish = maxTimeouts * TICKS_PER_TIMEOUT;
    this.noteProgress();
  }

  rest(): void {
    this.ticksToProgress = this.ticksToFinish = Infinity;
    this.receivedAtProgress = Infinity;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private tick(): boolean {
    if (this.received() - this.receivedAtProgress >= MIN_PROGRESS_BYTES) this.noteProgress();
    return --this.ticksToProgress < 0 || --this.ticksToFinish < 0;
  }

  private noteProgress(): void {
    this.ticksToProgress = TICKS_PER_TIMEOUT;
    this.receivedAtProgress = this.received();
  }
}

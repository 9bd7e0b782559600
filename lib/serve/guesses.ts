/** A few slips are refused at once. */
const FREE_GUESSES = 5;
/** After those, an address gets one refusal in this time, however many it asks for at once. */
const TURN_MS = 1000;
/** No refusal is held back longer, so that the waiting connections stay few. */
const MAX_WAIT_MS = 10_000;
/** An address that has made no guess for this long starts afresh. */
const MEMORY_MS = 600_000;
const MAX_ADDRESSES = 10_000;

/** Keeps track of wrong keys. Only their refusal waits, so nobody who has a key is locked out, even behind one proxy. */
export class Guesses {
  /** The longest quiet first. */
  private readonly byAddress = new Map<string, { count: number; refusedAt: number }>();

  /** Notes a wrong key, and returns the milliseconds to wait before refusing it. */
  add(address: string, now = performance.now()): number {
    const known = this.byAddress.get(address);
    const { count, refusedAt } = known && now - known.refusedAt < MEMORY_MS ? known : { count: 0, refusedAt: now };
    const wait = count < FREE_GUESSES ? 0 : Math.min(MAX_WAIT_MS, Math.max(0, refusedAt - now) + TURN_MS);
    this.byAddress.delete(address);
    this.byAddress.set(address, { count: count + 1, refusedAt: now + wait });
    if (this.byAddress.size > MAX_ADDRESSES) this.byAddress.delete(this.byAddress.keys().next().value!);
    return wait;
  }
}

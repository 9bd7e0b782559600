// A quick yes tells a guesser as much as a slow no. So it is the look at a key that waits, not its refusal.
import { getOrSet } from '../lists.ts';

/** A few slips cost nothing. */
const FREE_GUESSES = 5;
/** After those, one key is looked at in this time, however many come at once, and from however many addresses. */
const TURN_MS = 1000;
/** Nobody waits longer for a turn, so that the waiting connections stay few. */
const MAX_WAIT_MS = 10_000;
/** Wrong keys are forgotten once there has been none for this long. */
const MEMORY_MS = 600_000;
/** A key as long as `openssl rand -hex 16` makes it is beyond guessing, at any speed. */
const UNGUESSABLE_LENGTH = 32;
const MAX_REGULARS = 10_000;

/** A key that a request came with. */
export interface Attempt {
  /** What tells its sender from others. A guesser may be able to copy it. */
  client: string;
  key: string;
  isRight: boolean;
  hasHungUp: () => boolean;
}

interface Waiter extends Pick<Attempt, 'hasHungUp'> {
  since: number;
  resolve: (hasTurn: boolean) => void;
}

class WrongKeys {
  private count = 0;
  private lastAt = 0;

  /** Notes an attempt, and says whether too many wrong ones came before it. */
  wereTooMany({ isRight }: Attempt): boolean {
    const now = performance.now();
    if (now - this.lastAt >= MEMORY_MS) this.count = 0;
    const before = this.count;
    if (!isRight) [this.count, this.lastAt] = [before + 1, now];
    return before >= FREE_GUESSES;
  }
}

/** Gives out turns until nobody waits. The last to come goes first, so that a heap of guesses keeps nobody out. */
function giveTurns(line: Waiter[]): void {
  setTimeout(() => {
    for (const waiter of line.splice(0)) {
      if (waiter.hasHungUp() || performance.now() - waiter.since > MAX_WAIT_MS) waiter.resolve(false);
      else line.push(waiter);
    }
    line.pop()?.resolve(true);
    if (line.length > 0) giveTurns(line);
  }, TURN_MS).unref();
}

/** Slows the guessing of keys. A client that has given a right key is slowed only by wrong ones of its own. */
export class Guesses {
  private readonly ofStrangers = new WrongKeys();
  private readonly ofRegulars = new Map<string, WrongKeys>();
  private readonly line: Waiter[] = [];

  /** Resolves once it may be told whether the key is right; with false, if its turn did not come. */
  async mayAnswer(attempt: Attempt): Promise<boolean> {
    const { client, key, isRight, hasHungUp } = attempt;
    if (isRight && key.length >= UNGUESSABLE_LENGTH) return true;
    if ((this.ofRegulars.get(client) ?? this.ofStrangers).wereTooMany(attempt)) {
      const hasTurn = await new Promise<boolean>((resolve) => {
        if (this.line.push({ since: performance.now(), hasHungUp, resolve }) === 1) giveTurns(this.line);
      });
      if (!hasTurn) return false;
    }
    if (isRight && this.ofRegulars.size < MAX_REGULARS) getOrSet(this.ofRegulars, client, new WrongKeys());
    return true;
  }
}

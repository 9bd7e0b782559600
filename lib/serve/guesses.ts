// A quick yes tells a guesser as much as a slow no. So it is the look at a key that waits, not its refusal.

/** A few slips cost nothing. */
const FREE_GUESSES = 5;
/** After those, an address gets one key looked at in this time, however many it sends at once. */
const TURN_MS = 1000;
/** Nobody waits longer for a turn, so that the waiting connections stay few. */
const MAX_WAIT_MS = 10_000;
/** An address that has made no guess for this long starts afresh. */
const MEMORY_MS = 600_000;
/** A key as long as `openssl rand -hex 16` makes it is beyond guessing, at any speed. */
const UNGUESSABLE_LENGTH = 32;
const MAX_REMEMBERED = 10_000;
/** One IPv6 host has all the addresses that start with the same 64 bits. */
const IPV6_NETWORK = /^(?:\w+:){4}|^\w.*::/;

/** A key that a request came with. */
export interface Attempt {
  address: string;
  /** Its User-Agent. */
  program: string;
  key: string;
  isRight: boolean;
  hasHungUp: () => boolean;
}

interface Waiter extends Pick<Attempt, 'hasHungUp'> {
  since: number;
  resolve: (hasTurn: boolean) => void;
}

/** Sets a value as the newest, and forgets the oldest where there are too many. */
function remember<T>(memory: Map<string, T>, name: string, value: T): void {
  memory.delete(name);
  memory.set(name, value);
  if (memory.size > MAX_REMEMBERED) memory.delete(memory.keys().next().value!);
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

/** Keeps track of wrong keys, and slows the addresses that they come from. */
export class Guesses {
  private readonly guessers = new Map<string, { count: number; lastAt: number; line: Waiter[] }>();
  /** Each address, program and key that have been let in together. */
  private readonly regulars = new Map<string, true>();

  /** Resolves once it may be told whether the key is right; with false, if its turn did not come. */
  async mayAnswer({ address, program, key, isRight, hasHungUp }: Attempt): Promise<boolean> {
    const network = IPV6_NETWORK.exec(address)?.[0] ?? address;
    const client = `${network} ${key} ${program.slice(0, 200)}`;
    if (isRight && (key.length >= UNGUESSABLE_LENGTH || this.regulars.has(client))) return true;

    const [now, known] = [performance.now(), this.guessers.get(network)];
    const { count, line } = known && now - known.lastAt < MEMORY_MS ? known : { count: 0, line: [] as Waiter[] };
    if (!isRight) remember(this.guessers, network, { count: count + 1, lastAt: now, line });
    const hasTurn =
      count < FREE_GUESSES ||
      (await new Promise<boolean>((resolve) => {
        if (line.push({ since: now, hasHungUp, resolve }) === 1) giveTurns(line);
      }));
    if (isRight && hasTurn) remember(this.regulars, client, true);
    return hasTurn;
  }
}

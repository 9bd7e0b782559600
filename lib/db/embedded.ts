import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { PGlite } from '@electric-sql/pglite';
import pLimit from 'p-limit';
import { BusyError, Failure, messageOf, UsageError } from '../errors.ts';
import { freeBytes } from '../free-space.ts';
import { MB } from '../units.ts';
import { type Engine, lendSession, type Session } from './engine.ts';
import { tryFileLock } from './file-lock.ts';
import { Host, visit } from './guests.ts';
import { throwOnPanic } from './panic.ts';
import { startPglite } from './pglite.ts';
import { Statements } from './statements.ts';
import { keepHouse } from './vacuum.ts';

/** How long a busy process keeps the store once another wants it. Opening it costs about a sixth of this. */
const TURN_MS = 2000;
/** An unused store is handed over after this long. */
const IDLE_MS = 150;
const POLL_MS = 25;
/** A reader waits this long for the process that is opening the store to take guests, and then asks for the store. */
const OPENING_MS = 2000;
const PATIENCE_MS = 120_000;
const HOUSEKEEPING_MS = 5000;
/** A new store takes about this much, and a new file of its log a third of it. */
const WORKING_BYTES = 50 * MB;
const WRITES = /\b(?:insert into|update|delete from) /;

/** The store while this process has it. */
interface Held {
  database: PGlite;
  statements: Statements;
  host: Host;
  unlock: () => void;
  since: number;
}

/**
 * PGlite in a folder, for one process at a time. A process that wants the store holds a second lock, the doorbell,
 * while it waits. The holder looks at that between transactions, and closes the store to let the other in.
 */
export class EmbeddedEngine implements Engine {
  readonly kind = 'embedded';
  readonly location: string;
  /** PGlite is one connection, so sessions take turns on it. */
  private readonly inTurn = pLimit(1);
  private held: Held | null = null;
  /** Once PostgreSQL has panicked this process leaves the store alone. The next recovers it from the log. */
  private panic: Failure | null = null;
  private lastUsed = 0;
  private writtenSince: number | null = null;
  private readonly watch = setInterval(() => this.yieldIfIdle(), IDLE_MS).unref();

  private readonly onlyReads: boolean;

  constructor(home: string, { onlyReads = false } = {}) {
    this.onlyReads = onlyReads;
    this.location = home;
    try {
      mkdirSync(join(home, 'locks'), { recursive: true });
      this.isWanted();
    } catch (error) {
      throw new UsageError(`Cannot write to ${home} (${messageOf(error)}): mend that, or set INDEXER_HOME`);
    }
  }

  async session(): Promise<Session> {
    const asGuest = this.onlyReads && (await this.visitHolder());
    return asGuest || lendSession((work) => this.withDatabase((held) => work(this.queryOn(held))));
  }

  script(text: string): Promise<void> {
    return this.withDatabase(async ({ database, statements }) => {
      statements.forget();
      this.writtenSince ??= Date.now();
      await database.exec(text);
    });
  }

  tryLock(name: string): Promise<(() => Promise<void>) | null> {
    const unlock = tryFileLock(this.lockPath(`job-${encodeURIComponent(name)}`));
    return Promise.resolve(unlock && (() => Promise.resolve(unlock())));
  }

  holdsUp(): Promise<boolean> {
    return Promise.resolve(this.isWanted());
  }

  /** `keepHouse` does that within seconds. */
  shrink(): Promise<void> {
    return Promise.resolve();
  }

  close(): Promise<void> {
    clearInterval(this.watch);
    return this.inTurn(() => this.leave());
  }

  /** Null where this process has the store, or is to take it. */
  private async visitHolder(): Promise<Session | null> {
    const deadline = performance.now() + OPENING_MS;
    do {
      if (this.held || this.inTurn.activeCount > 0) return null;
      const session = await visit(this.lockPath('guests'));
      if (session || !(this.isLocked('store') || this.isWanted())) return session;
      await sleep(POLL_MS);
    } while (performance.now() < deadline);
    return null;
  }

  private async serveGuests(): Promise<void> {
    const { held } = this;
    await held?.host.serve(this.queryOn(held));
  }

  private queryOn({ statements }: Held): Session['query'] {
    return (text, parameters) => {
      if (WRITES.test(text)) this.writtenSince ??= Date.now();
      return statements.run(text, parameters);
    };
  }

  private withDatabase(work: (held: Held) => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      // Queries never leave the thread, so without this a busy job would hear neither sockets nor signals.
      await nextTurn();
      if (this.panic) throw this.panic;
      await this.serveGuests();
      if (this.held && Date.now() - this.held.since > TURN_MS && this.isWanted()) await this.leave();
      const held = (this.held ??= await this.enter());
      if (Date.now() - (this.writtenSince ?? Infinity) > HOUSEKEEPING_MS) await this.tidy(held.database);
      await work(held);
      this.lastUsed = Date.now();
    });
  }

  private async enter(): Promise<Held> {
    const deadline = Date.now() + PATIENCE_MS;
    const stopRinging = await this.waitForLock('doorbell', deadline);
    const unlock = await this.waitForLock('store', deadline).finally(stopRinging);
    try {
      const database = await startPglite(join(this.location, 'store'));
      throwOnPanic(database, (error) => (this.panic = this.breakdown(error)));
      // Should that fail, the next query meets the same trouble and reports it.
      const host = new Host(this.lockPath('guests'), () => void this.inTurn(() => this.serveGuests()).catch(() => {}));
      return { database, statements: new Statements(database), host, unlock, since: Date.now() };
    } catch (error) {
      unlock();
      throw error instanceof Failure ? error : this.breakdown(error);
    }
  }

  private async leave(): Promise<void> {
    if (!this.held) return;
    const { database, host, unlock } = this.held;
    host.close();
    this.held = null;
    try {
      if (this.panic) return;
      if (this.writtenSince !== null) await this.tidy(database);
      await database.close();
    } finally {
      unlock();
    }
  }

  /** PGlite does not tell why it cannot start or go on. Mostly it is a full disk. */
  private breakdown(error: unknown): Failure {
    return new Failure(
      freeBytes(this.location) < WORKING_BYTES
        ? `The disk of ${this.location} is full: free some space and run again`
        : `The store in ${this.location} failed (${messageOf(error)}): check its permissions, or restore a backup`,
    );
  }

  private async tidy(database: PGlite): Promise<void> {
    this.writtenSince = null;
    await keepHouse(database);
  }

  private yieldIfIdle(): void {
    const isIdle = this.inTurn.activeCount === 0 && Date.now() - this.lastUsed > IDLE_MS;
    // Should closing fail, the next query opens the store again and reports what is wrong with it.
    if (this.held && isIdle && this.isWanted()) this.inTurn(() => this.leave()).catch(() => {});
  }

  private isWanted(): boolean {
    return this.isLocked('doorbell');
  }

  private isLocked(name: string): boolean {
    const unlock = tryFileLock(this.lockPath(name));
    unlock?.();
    return unlock === null;
  }

  private async waitForLock(name: string, deadline: number): Promise<() => void> {
    while (Date.now() < deadline) {
      const unlock = tryFileLock(this.lockPath(name));
      if (unlock) return unlock;
      await sleep(POLL_MS);
    }
    throw new BusyError(`Another indexer has had the store in ${this.location} to itself for two minutes: try later`);
  }

  private lockPath(name: string): string {
    return join(this.location, 'locks', name);
  }
}

import { sql } from 'kysely';
import pLimit from 'p-limit';
import postgres from 'postgres';
import { codeOf, UsageError } from '../errors.ts';
import { HOUR } from '../units.ts';
import { type Engine, INT8, lendSession, parseInt8, PLANNER_SETTINGS, type Session } from './engine.ts';
import type { Db, Table } from './schema.ts';

const MAX_CONNECTIONS = 6;
const CONNECT_SECONDS = 10;
/** No job's query comes near this. Migrations and backups work on whole tables. */
const STATEMENT_SECONDS = { job: 60, 'whole-store': 6 * HOUR };
/** How much longer than that a server may stay silent. */
const GRACE_SECONDS = 15;
/** The server ends a connection that is silent for this long, and so frees the locks of a job that was cut off. */
const ABANDONED_SECONDS = 150;
/** A live job never lets a connection lie for longer than this. */
const IDLE_SECONDS = 30;

/** They are set once connected, since PgBouncer refuses them as start-up parameters. */
function settingsSql(statementSeconds: number): string {
  const settings = {
    ...PLANNER_SETTINGS,
    statement_timeout: `${statementSeconds}s`,
    // Sooner, so that a wait for another job is not taken for a slow item.
    lock_timeout: `${0.8 * statementSeconds}s`,
    idle_session_timeout: `${ABANDONED_SECONDS}s`,
    idle_in_transaction_session_timeout: `${Math.max(ABANDONED_SECONDS, statementSeconds)}s`,
  };
  return Object.entries(settings)
    .map(([name, value]) => `set ${name} = '${value}';`)
    .join('');
}

/** One connection, which is opened when it is needed, and again when it was lost. */
class Link {
  readonly sql: postgres.Sql;
  private isSetUp = false;
  private readonly settings: string;

  constructor(url: string, statementSeconds: number, graceSeconds: number) {
    this.settings = settingsSql(statementSeconds);
    this.sql = postgres(url, {
      max: 1,
      max_lifetime: null,
      idle_timeout: IDLE_SECONDS,
      connect_timeout: CONNECT_SECONDS,
      query_timeout: statementSeconds + graceSeconds,
      cancel_timeout: graceSeconds / 3,
      onnotice: () => {},
      onclose: () => (this.isSetUp = false),
      types: { int8: { to: INT8, from: [INT8], parse: parseInt8, serialize: String } },
      connection: { application_name: 'indexer' },
    });
  }

  async reserve(): Promise<postgres.ReservedSql> {
    const connection = await this.sql.reserve();
    try {
      if (!this.isSetUp) await connection.unsafe(this.settings).simple();
      this.isSetUp = true;
      return connection;
    } catch (error) {
      connection.release();
      throw error;
    }
  }
}

export class PostgresEngine implements Engine {
  readonly kind = 'postgres';
  readonly location: string;
  private readonly newLink: () => Link;
  private readonly links: Link[] = [];
  private readonly idle: Link[] = [];
  private readonly inTurn = pLimit(MAX_CONNECTIONS);
  /** An advisory lock lasts as long as its connection, so all of a process's share one that does nothing else. */
  private locks: Promise<Session> | undefined;
  private heartbeat: NodeJS.Timeout | undefined;
  /** After a silence, queries fail at once for a while: a job would otherwise wait again at each step of its ending. */
  private silence: { error: unknown; until: number } | undefined;
  private readonly graceSeconds: number;

  constructor(
    url: string,
    work: keyof typeof STATEMENT_SECONDS,
    [statementSeconds, graceSeconds] = [STATEMENT_SECONDS[work], GRACE_SECONDS],
  ) {
    const { protocol, host, pathname } = URL.parse(url) ?? {};
    if (protocol !== 'postgres:' && protocol !== 'postgresql:') {
      throw new UsageError('DATABASE_URL must look like postgres://user:password@host/database');
    }
    this.location = `${host}${pathname}`;
    this.graceSeconds = graceSeconds;
    this.newLink = () => this.links[this.links.push(new Link(url, statementSeconds, graceSeconds)) - 1]!;
  }

  session(): Promise<Session> {
    return lendSession((work) => this.withConnection((connection) => work(this.queryOn(connection))));
  }

  script(text: string): Promise<void> {
    return this.withConnection(async (connection) => {
      await this.guarded(() => connection.unsafe(text).simple());
    });
  }

  async tryLock(name: string): Promise<(() => Promise<void>) | null> {
    if (!(await this.advisory('pg_try_advisory_lock', name))) return null;
    return async () => {
      await this.advisory('pg_advisory_unlock', name);
    };
  }

  async holdsUp(trx: Db): Promise<boolean> {
    const waiting = sql`select from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))`;
    return (await waiting.execute(trx)).rows.length > 0;
  }

  shrink(table: Table): Promise<void> {
    return this.script(`vacuum (skip_locked) ${table}`);
  }

  async close(): Promise<void> {
    clearInterval(this.heartbeat);
    await this.locks?.then((holder) => holder.release()).catch(() => {});
    await Promise.all(this.links.map((link) => link.sql.end({ timeout: 1 })));
  }

  private withConnection(work: (connection: postgres.ReservedSql) => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      const link = this.idle.pop() ?? this.newLink();
      try {
        const connection = await this.guarded(() => link.reserve());
        await work(connection).finally(() => connection.release());
      } finally {
        this.idle.push(link);
      }
    });
  }

  private queryOn(connection: postgres.ReservedSql): Session['query'] {
    return async <R>(text: string, parameters: readonly unknown[]) => {
      const run = (): PromiseLike<postgres.RowList<postgres.Row[]>> =>
        connection.unsafe(text, parameters as never[], { prepare: true });
      // A connection must not go back to the pool in the middle of a transaction.
      const rows = await (text === 'rollback' ? run() : this.guarded(run));
      return { rows: rows as unknown as R[], numAffectedRows: BigInt(rows.count ?? 0) };
    };
  }

  private async guarded<T>(ask: () => PromiseLike<T>): Promise<T> {
    if (this.silence && performance.now() < this.silence.until) throw this.silence.error;
    try {
      return await ask();
    } catch (error) {
      if (codeOf(error) === 'QUERY_TIMEOUT')
        this.silence = { error, until: performance.now() + 1000 * this.graceSeconds };
      throw error;
    }
  }

  private async advisory(action: 'pg_try_advisory_lock' | 'pg_advisory_unlock', name: string): Promise<boolean> {
    const holder = await (this.locks ??= this.session());
    this.heartbeat ??= setInterval(() => void holder.query('select', []).catch(() => {}), 1000 * IDLE_SECONDS).unref();
    const { rows } = await holder.query<{ ok: boolean }>(`select ${action}(hashtext($1), 1) as ok`, [
      `indexer ${name}`,
    ]);
    return rows[0]!.ok;
  }
}

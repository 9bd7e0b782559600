import postgres from 'postgres';
import { UsageError } from '../errors.ts';
import { type Engine, INT8, parseInt8, PLANNER_SETTINGS, type Session } from './engine.ts';

const MAX_CONNECTIONS = 6;
const CONNECT_SECONDS = 10;
/** No job's query comes near this. It ends a wait for a lock that will never be released. */
const STATEMENT_TIMEOUT_MS = 120_000;

export function openPostgres(url: string): Engine {
  const { protocol, host, pathname } = URL.parse(url) ?? {};
  if (protocol !== 'postgres:' && protocol !== 'postgresql:') {
    throw new UsageError('DATABASE_URL must look like postgres://user:password@host/database');
  }
  const pool = postgres(url, {
    max: MAX_CONNECTIONS,
    max_lifetime: null,
    connect_timeout: CONNECT_SECONDS,
    onnotice: () => {},
    types: { int8: { to: INT8, from: [INT8], parse: parseInt8, serialize: String } },
    connection: { ...PLANNER_SETTINGS, application_name: 'indexer', statement_timeout: STATEMENT_TIMEOUT_MS },
  });

  async function session(): Promise<Session> {
    const connection = await pool.reserve();
    return {
      async query<R>(text: string, parameters: readonly unknown[]) {
        const rows = await connection.unsafe(text, parameters as never[], { prepare: true });
        return { rows: rows as unknown as R[], numAffectedRows: BigInt(rows.count ?? 0) };
      },
      release: () => Promise.resolve(connection.release()),
    };
  }

  /** An advisory lock lasts as long as its connection, so all of a process's share one that does nothing else. */
  let locks: Promise<Session> | undefined;
  async function advisory(action: 'pg_try_advisory_lock' | 'pg_advisory_unlock', name: string): Promise<boolean> {
    const holder = await (locks ??= session());
    const { rows } = await holder.query<{ ok: boolean }>(`select ${action}(hashtext($1), 1) as ok`, [
      `indexer ${name}`,
    ]);
    return rows[0]!.ok;
  }

  return {
    kind: 'postgres',
    location: `${host}${pathname}`,
    session,
    async script(text) {
      const connection = await pool.reserve();
      try {
        await connection.unsafe('set statement_timeout = 0');
        await connection.unsafe(text).simple();
        await connection.unsafe('reset statement_timeout');
      } finally {
        connection.release();
      }
    },
    async tryLock(name) {
      if (!(await advisory('pg_try_advisory_lock', name))) return null;
      return async () => {
        await advisory('pg_advisory_unlock', name);
      };
    },
    async close() {
      await locks?.then((holder) => holder.release()).catch(() => {});
      await pool.end({ timeout: 1 });
    },
  };
}

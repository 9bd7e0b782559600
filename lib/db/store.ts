import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
} from 'kysely';
import { UsageError } from '../errors.ts';
import type { Settings } from '../settings.ts';
import type { Engine, Session } from './engine.ts';
import type { Db } from './schema.ts';

export interface Store {
  engine: Engine;
  db: Db;
}

type WithSession = DatabaseConnection & { session: Session };

function driverFor(engine: Engine): Driver {
  const run = async (connection: DatabaseConnection, text: string): Promise<void> => {
    await connection.executeQuery(CompiledQuery.raw(text));
  };
  return {
    init: () => Promise.resolve(),
    destroy: () => Promise.resolve(),
    async acquireConnection(): Promise<WithSession> {
      const session = await engine.session();
      return {
        session,
        executeQuery: ({ sql, parameters }) => session.query(sql, parameters),
        streamQuery() {
          throw new Error('Queries are paged by key, not streamed');
        },
      };
    },
    releaseConnection: (connection) => (connection as WithSession).session.release(),
    beginTransaction: (connection, { isolationLevel = 'read committed' }) =>
      run(connection, `begin isolation level ${isolationLevel}`),
    commitTransaction: (connection) => run(connection, 'commit'),
    // A connection that cannot roll back is gone, and the error that led here says why.
    rollbackTransaction: (connection) => run(connection, 'rollback').catch(() => {}),
  };
}

export function noStore(location: string): UsageError {
  return new UsageError(
    `There is no store in ${location}: start one with \`indexer groups:add GROUP\`, or check DATABASE_URL and INDEXER_HOME`,
  );
}

/** False where it is plain, without opening anything, that there is no store. */
export function storeMayExist({ databaseUrl, home }: Settings): boolean {
  return databaseUrl !== null || existsSync(join(home, 'store'));
}

export interface Use {
  mayCreate: boolean;
  /** Migrations and backups need more time for a query than jobs get. Reading need not have the embedded store. */
  work?: 'job' | 'whole-store' | 'reading';
}

async function openEngine(settings: Settings, { mayCreate, work = 'job' }: Use): Promise<Engine> {
  const { databaseUrl, home } = settings;
  if (databaseUrl)
    return new (await import('./postgres.ts')).PostgresEngine(databaseUrl, work === 'reading' ? 'job' : work);
  if (!mayCreate && !storeMayExist(settings)) throw noStore(home);
  return new (await import('./embedded.ts')).EmbeddedEngine(home, { onlyReads: work === 'reading' });
}

/** The store that the settings name, whatever state its schema is in. */
export async function connect(settings: Settings, use: Use): Promise<Store> {
  return storeOn(await openEngine(settings, use));
}

export function storeOn(engine: Engine): Store {
  const db: Db = new Kysely({
    dialect: {
      createDriver: () => driverFor(engine),
      createAdapter: () => new PostgresAdapter(),
      createIntrospector: (kysely) => new PostgresIntrospector(kysely),
      createQueryCompiler: () => new PostgresQueryCompiler(),
    },
  });
  return { engine, db };
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { Failure } from '../errors.ts';
import { PACKAGE_ROOT } from '../package.ts';
import { classFunctionSql } from './pending-class.ts';
import { noStore, type Store } from './store.ts';

const FOLDER = join(PACKAGE_ROOT, 'sql');
/** A migration that starts with this line is one statement, such as `create index concurrently`, and can be run twice. */
const NO_TRANSACTION = '-- no transaction';
const LOCK_POLL_MS = 200;

/** The files of `sql/`, in order. A store's version is how many of them it has had. */
export function migrationFiles(folder = FOLDER): string[] {
  return readdirSync(folder)
    .filter((name) => /^\d+_\w+\.sql$/.test(name))
    .sort();
}

/** 0 for a database that holds no store. */
export async function storeVersion({ db }: Store): Promise<number> {
  const { rows } = await sql<{ found: boolean }>`select to_regclass('migrations') is not null as found`.execute(db);
  if (!rows[0]!.found) return 0;
  return (await sql<{ version: number }>`select count(*) as version from migrations`.execute(db)).rows[0]!.version;
}

/** The migrations that the store has not had. A store that is newer than the program is refused. */
export async function migrationsDue(store: Store, folder = FOLDER): Promise<string[]> {
  const [files, version] = [migrationFiles(folder), await storeVersion(store)];
  if (version > files.length) {
    throw new Failure(`The store in ${store.engine.location} was made by a newer indexer: upgrade this one`);
  }
  return files.slice(version);
}

export async function requireCurrent(store: Store): Promise<void> {
  const due = await migrationsDue(store);
  if (due.length === migrationFiles().length) throw noStore(store.engine.location);
  if (due.length > 0) throw new Failure('The store is older than this indexer: run `indexer migrate`');
}

async function waitForLock({ engine }: Store): Promise<() => Promise<void>> {
  for (;;) {
    const unlock = await engine.tryLock('migrate');
    if (unlock) return unlock;
    await sleep(LOCK_POLL_MS);
  }
}

/**
 * Brings the store up to date, or up to an earlier `version`, waiting for any other process that is doing so. Returns
 * the files it applied.
 */
export async function migrate(store: Store, folder = FOLDER, version = Infinity): Promise<string[]> {
  const { engine } = store;
  const unlock = await waitForLock(store);
  try {
    const wanted = migrationFiles(folder).slice(0, version);
    const due = (await migrationsDue(store, folder)).filter((file) => wanted.includes(file));
    for (const file of due) {
      const script = readFileSync(join(folder, file), 'utf8');
      const record = `
        create table if not exists migrations (file text primary key, applied_at timestamptz not null default now());
        insert into migrations (file) values ('${file}');`;
      // The statements of one script are one transaction.
      const steps = script.startsWith(NO_TRANSACTION) ? [script, record] : [`${script};${record}${classFunctionSql()}`];
      for (const step of steps) await engine.script(step);
    }
    await engine.script(classFunctionSql());
    return due;
  } finally {
    await unlock();
  }
}

import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { BusyError, Failure } from '../errors.ts';
import { PACKAGE_ROOT } from '../package.ts';
import { PLANNER_SETTINGS } from './engine.ts';
import { classFunctionSql } from './pending-class.ts';
import { noStore, type Store } from './store.ts';

const FOLDER = join(PACKAGE_ROOT, 'sql');
/** A migration that starts with this line is one statement, such as `create index concurrently`, and can be run twice. */
const NO_TRANSACTION = '-- no transaction';
const LOCK_POLL_MS = 200;
const PATIENCE_MS = 120_000;
/** A migration works on whole tables, for which the plans that jobs must do without are the quick ones. */
const FREE_PLANNER_SQL = Object.keys(PLANNER_SETTINGS)
  .filter((name) => name.startsWith('enable_'))
  .map((name) => `set local ${name} = on;`)
  .join('');

const HISTORY_SQL = `
  create table if not exists migrations (file text primary key, applied_at timestamptz not null default now());
  alter table migrations add column if not exists checksum text;`;

/** What a killed `create index concurrently` leaves, and `if not exists` would then accept. */
const DROP_INVALID_INDEXES_SQL = `
  do $$ declare broken regclass; begin
    for broken in select indexrelid from pg_index join pg_class on oid = indexrelid
      where not indisvalid and relnamespace = current_schema()::regnamespace
    loop execute format('drop index %s', broken); end loop;
  end $$`;

/** Each migration that a store has had, with its checksum. Format 1 kept none. */
export type History = Record<string, string | null>;

/** The files of `sql/`, in order. */
export function migrationFiles(folder = FOLDER): string[] {
  return readdirSync(folder)
    .filter((name) => /^\d+_\w+\.sql$/.test(name))
    .sort();
}

/** Git may have given it other line ends. */
const scriptOf = (file: string, folder: string): string =>
  readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n');
const checksumOf = (file: string, folder: string): string => hash('sha256', scriptOf(file, folder)).slice(0, 16);

/** Empty for a database that holds no store. */
export async function historyOf({ db }: Store): Promise<History> {
  const { rows } = await sql<{ found: boolean }>`select to_regclass('migrations') is not null as found`.execute(db);
  if (!rows[0]!.found) return {};
  const applied = await sql<{ file: string; checksum?: string }>`select * from migrations order by file`.execute(db);
  return Object.fromEntries(applied.rows.map(({ file, checksum }) => [file, checksum ?? null]));
}

/** How many migrations a store has had: 0 for a database that holds none. */
export const storeVersion = async (store: Store): Promise<number> => Object.keys(await historyOf(store)).length;

/** Refuses a history that is not this program's own. `whose` begins the message. */
export function requireKnown(history: History, whose: string, folder = FOLDER): void {
  const files = migrationFiles(folder);
  for (const [file, checksum] of Object.entries(history)) {
    if (!files.includes(file)) throw new Failure(`${whose} was made by a newer indexer (${file}): upgrade this one`);
    if (checksum !== null && checksum !== checksumOf(file, folder)) {
      throw new Failure(
        `${whose} was made with another ${file} than this indexer has: use the version that made it, or reinstall this one`,
      );
    }
  }
}

/** The migrations that the store has not had. A store that is newer than the program is refused. */
export async function migrationsDue(store: Store, folder = FOLDER): Promise<string[]> {
  const history = await historyOf(store);
  requireKnown(history, `The store in ${store.engine.location}`, folder);
  return migrationFiles(folder).filter((file) => !(file in history));
}

export async function requireCurrent(store: Store): Promise<void> {
  const due = await migrationsDue(store);
  if (due.length === migrationFiles().length) throw noStore(store.engine.location);
  if (due.length > 0) throw new Failure('The store is older than this indexer: run `indexer migrate`');
}

async function waitForLock({ engine }: Store): Promise<() => Promise<void>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(LOCK_POLL_MS)) {
    const unlock = await engine.tryLock('migrate');
    if (unlock) return unlock;
  }
  throw new BusyError('Another indexer has been migrating this store for two minutes: try again once it is done');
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
      const script = scriptOf(file, folder);
      const applied = wanted
        .slice(0, wanted.indexOf(file) + 1)
        .map((each) => `('${each}', '${checksumOf(each, folder)}')`);
      const record = `${HISTORY_SQL}
        insert into migrations (file, checksum) values ${applied.join()}
        on conflict (file) do update set checksum = excluded.checksum;`;
      // The statements of one script are one transaction.
      const steps = script.startsWith(NO_TRANSACTION)
        ? [DROP_INVALID_INDEXES_SQL, script, record]
        : [`${FREE_PLANNER_SQL}${script};${record}${classFunctionSql()}`];
      for (const step of steps) await engine.script(step);
    }
    await engine.script(classFunctionSql());
    return due;
  } finally {
    await unlock();
  }
}

/** Takes away all that the migrations have made, so that a store that is empty can start again at an earlier version. */
export function dropSchema({ engine }: Store, folder = FOLDER): Promise<void> {
  const scripts = migrationFiles(folder)
    .map((file) => scriptOf(file, folder))
    .join('\n');
  const made = scripts.matchAll(/^(?:create (table|type|function|sequence)|alter table \w+ rename to) (\w+)/gm);
  const drops = Array.from(made, ([, kind = 'table', name]) => `drop ${kind} if exists ${name} cascade;`);
  return engine.script(`${drops.join('')} drop table migrations;`);
}

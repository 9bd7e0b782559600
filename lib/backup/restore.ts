import { sql } from 'kysely';
import { dropSchema, migrate, migrationFiles, migrationsDue, requireKnown } from '../db/migrations.ts';
import { isOutage } from '../db/outage.ts';
import type { Db } from '../db/schema.ts';
import { Failure, messageOf, UsageError } from '../errors.ts';
import { cleanText } from '../formats/text.ts';
import type { Context } from '../jobs/job.ts';
import { MB } from '../units.ts';
import { type Manifest, totalRows } from './format.ts';
import { insertPage } from './pages.ts';
import { readDump, verifyDump } from './reader.ts';
import { describeTables, type TableShape } from './tables.ts';

/** Jobs write these even where there is nothing to do, so they do not make a store one that has data. */
const BOOKKEEPING = ['counters', 'job_runs', 'memos', 'providers', 'provider_usage'];
/** The embedded store's write-ahead log grows until it is told to make a checkpoint. */
const CHECKPOINT_BYTES = 128 * MB;

const ELSEWHERE = 'point DATABASE_URL at a new database, or INDEXER_HOME at a new folder';

/** The manifest of a dump that is sound, and that this program can restore. */
export async function checkDump(path: string, signal: AbortSignal, folder?: string): Promise<Manifest> {
  const manifest = await verifyDump(path, signal);
  if (manifest.schema > migrationFiles(folder).length) {
    throw new Failure(`${path} is from a newer indexer: upgrade this one`);
  }
  requireKnown(manifest.migrations ?? {}, path, folder);
  return manifest;
}

async function requireEmpty(db: Db, tables: TableShape[], location: string): Promise<void> {
  for (const { name } of tables.filter((table) => !BOOKKEEPING.includes(table.name))) {
    const { rows } = await sql`select 1 from ${sql.id(name)} limit 1`.execute(db);
    if (rows.length > 0) throw new UsageError(`The store in ${location} already has data (in ${name}): ${ELSEWHERE}`);
  }
}

/** Refuses a store that cannot take the dump. */
export async function checkTarget({ db, engine }: Context): Promise<void> {
  await requireEmpty(db, await describeTables(db), engine.location);
}

async function load({ db: trx, engine, signal, progress }: Context, path: string, checked: Manifest): Promise<void> {
  const tables = await describeTables(trx);
  const names = sql.join(tables.map(({ name }) => sql.id(name)));

  await sql`lock table ${names} in exclusive mode`.execute(trx);
  // Again, since somebody may have begun to use the store meanwhile.
  await requireEmpty(trx, tables, engine.location);
  for (const { name } of tables) await sql`delete from ${sql.id(name)}`.execute(trx);

  let [done, unflushed] = [0, 0];
  const { sequences } = await readDump(path, async (page) => {
    signal.throwIfAborted();
    const table = tables.find(({ name }) => name === page.table);
    if (!table) throw new Error(`the store has no table ${page.table}`);
    if ((await insertPage(trx, table, page)) !== page.rows) throw new Error(`a page of ${page.table} is miscounted`);
    done += page.rows;
    progress('db:restore', done, totalRows(checked));
    unflushed += page.json.length;
    if (engine.kind === 'embedded' && unflushed > CHECKPOINT_BYTES) {
      await sql`checkpoint`.execute(trx);
      unflushed = 0;
    }
  });
  for (const [name, value] of Object.entries(sequences)) {
    await sql`select setval(${name}::text::regclass, ${value}::bigint)`.execute(trx);
  }
  await sql`analyze ${names}`.execute(trx);
}

/**
 * Fills an empty store from a dump that `checkDump` has passed, with all of it or nothing. The rows go into the schema
 * that they came from, and later migrations then change them as they would have there.
 */
export async function restoreStore(context: Context, path: string, manifest: Manifest, folder?: string): Promise<void> {
  await checkTarget(context);
  if ((await migrationsDue(context, folder)).length < migrationFiles(folder).length - manifest.schema)
    await dropSchema(context, folder);
  await migrate(context, folder, manifest.schema);
  try {
    await context.db.transaction().execute((db) => load({ ...context, db }, path, manifest));
  } catch (error) {
    if (isOutage(error) || error instanceof UsageError) throw error;
    throw new Failure(`${path} does not fit its schema (${cleanText(messageOf(error))}). Nothing was restored.`);
  }
  await migrate(context, folder);
}

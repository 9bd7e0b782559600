import { createWriteStream, lstatSync } from 'node:fs';
import { open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { sql } from 'kysely';
import { type History, historyOf } from '../db/migrations.ts';
import type { Db } from '../db/schema.ts';
import { noStore } from '../db/store.ts';
import { BusyError, UsageError } from '../errors.ts';
import type { Context } from '../jobs/job.ts';
import { HOUR, MIB } from '../units.ts';
import { encodeDump, FORMAT, FORMAT_VERSION, type Manifest, type Page, totalRows } from './format.ts';
import { pagesOf } from './pages.ts';
import { verifyDump } from './reader.ts';
import { describeTables, readSequences, type TableShape } from './tables.ts';

/** Most of a store is random message-ids, on which higher levels spend much time for little. */
const GZIP = { level: 1, chunkSize: MIB };
const OWNER_ONLY = 0o600;
const DRAFT_ENDING = '.unfinished-dump';
/** Another store may be dumping into the same folder, but leaves no draft untouched for this long. */
const ABANDONED_SECONDS = 6 * HOUR;

export interface Dumped {
  manifest: Manifest;
  /** The file's size; null after a dry run. */
  bytes: number | null;
}

async function manifestOf(db: Db, migrations: History, tables: TableShape[]): Promise<Manifest> {
  const counts: Manifest['tables'] = {};
  for (const { name } of tables) {
    counts[name] = (await sql<{ count: number }>`select count(*) from ${sql.id(name)}`.execute(db)).rows[0]!.count;
  }
  const [created, sequences] = [new Date().toISOString(), await readSequences(db)];
  return {
    format: FORMAT,
    version: FORMAT_VERSION,
    schema: Object.keys(migrations).length,
    migrations,
    created,
    tables: counts,
    sequences,
  };
}

async function* allPages({ db, signal, progress }: Context, tables: TableShape[], total: number): AsyncGenerator<Page> {
  let done = 0;
  for (const table of tables) {
    for await (const page of pagesOf(db, table)) {
      signal.throwIfAborted();
      done += page.rows;
      progress('db:dump', done, total);
      yield page;
    }
  }
}

/** Writes the store as it is at one moment, whatever jobs do meanwhile. A dry run only counts it. */
function writeSnapshot(context: Context, path: string): Promise<Manifest> {
  const snapshot = context.db.transaction().setIsolationLevel('repeatable read');
  return snapshot.execute(async (db) => {
    const migrations = await historyOf({ ...context, db });
    if (Object.keys(migrations).length === 0) throw noStore(context.engine.location);
    const tables = await describeTables(db);
    const manifest = await manifestOf(db, migrations, tables);
    if (context.dryRun) return manifest;
    const pages = allPages({ ...context, db }, tables, totalRows(manifest));
    const file = createWriteStream(path, { flags: 'wx', mode: OWNER_ONLY });
    await pipeline(encodeDump(manifest, pages), createGzip(GZIP), file);
    return manifest;
  });
}

async function syncToDisk(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

/** Removes what killed dumps have left in a folder. Dumps that are named by their date would never write over it. */
async function clearDrafts(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((each) => each.endsWith(DRAFT_ENDING))) {
    const found = lstatSync(join(folder, name), { throwIfNoEntry: false });
    // One that is another user's must not keep this dump from being made.
    if (found && Date.now() - found.mtimeMs > 1000 * ABANDONED_SECONDS) await rm(join(folder, name)).catch(() => {});
  }
}

/** Dumps the store. `path` keeps what it had until the new dump is on disk and has been read back. */
export async function dumpStore(context: Context, path: string): Promise<Dumped> {
  // Whoever gives `-` expects the dump on stdout, and would keep a line of text as their backup.
  if (path === '-' || lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UsageError(`${path} is not a regular file: name the file to write, such as backup.gz`);
  }
  await stat(dirname(path));
  if (context.dryRun) return { manifest: await writeSnapshot(context, path), bytes: null };

  const unlock = await context.engine.tryLock('db:dump');
  if (!unlock) throw new BusyError('Another db:dump is still running.');
  const draft = path + DRAFT_ENDING;
  try {
    await clearDrafts(dirname(path));
    await rm(draft, { force: true });
    const manifest = await writeSnapshot(context, draft);
    await syncToDisk(draft);
    await verifyDump(draft, context.signal);
    await rename(draft, path);
    await syncToDisk(dirname(path));
    return { manifest, bytes: (await stat(path)).size };
  } finally {
    await rm(draft, { force: true });
    await unlock();
  }
}

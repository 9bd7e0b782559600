import { cpSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { dumpStore } from '../../lib/backup/dump.ts';
import { encodeDump, type Manifest, type Page } from '../../lib/backup/format.ts';
import { readDump } from '../../lib/backup/reader.ts';
import { checkDump, restoreStore } from '../../lib/backup/restore.ts';
import { migrationFiles } from '../../lib/db/migrations.ts';
import { connect } from '../../lib/db/store.ts';
import { post } from '../../lib/demo/posting.ts';
import type { Context } from '../../lib/jobs/job.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { loadSettings } from '../../lib/settings.ts';
import { emptyIndexer, idsOf, Indexer, scratch, setUp } from '../support/indexer.ts';
import { emptyDatabase, ENGINE } from '../support/stores.ts';
import { at, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

const plain = post(plainFiles('Alder.Creek.S01E01.720p-OWL'), { at: at(0), from: 'Zoë \\ "Z" <a@example.net>' });
const scattered = post(scatter(renamedFiles('Cedar.Point.2020.720p-OWL')), { at: at(60), counter: false });

async function dumpOf(indexer: Indexer) {
  const path = join(scratch(), 'backup.gz');
  await indexer.text('db:dump', path);
  return path;
}

async function withRows() {
  const indexer = await emptyIndexer();
  await indexer.rows(`insert into blocks (kind, pattern) values ('poster', 'a'), ('poster', 'b')`);
  await indexer.rows(`insert into newsgroups (name) values ('alt.binaries.one')`);
  return indexer;
}

/** An indexer on a database of its own that has no schema yet. */
async function another(engine = ENGINE, settings = {}) {
  const { environment, remove } = await emptyDatabase(engine);
  const store = await connect(loadSettings(environment), { mayCreate: true });
  onTestFinished(() => store.engine.close().then(remove));
  return new Indexer({ ...environment, ...settings }, store);
}

function contextOf({ store, environment }: Indexer, changes: Partial<Context> = {}): Context {
  const [settings, { signal }] = [loadSettings(environment), new AbortController()];
  return { ...store!, settings, signal, dryRun: false, warn() {}, progress() {}, ...changes };
}

/** Stops the work as a signal would, once its first page is done. */
function stoppedEarly(indexer: Indexer) {
  const stop = new AbortController();
  return contextOf(indexer, { signal: stop.signal, progress: () => stop.abort(new Error('Stopped')) });
}

/** Changes a dump, and gives it a true checksum again. */
async function rewrite(path: string, change: (manifest: Manifest, pages: Page[]) => void) {
  const pages: Page[] = [];
  const manifest = await readDump(path, (page) => void pages.push(page));
  change(manifest, pages);
  const bytes: Buffer[] = [];
  for await (const piece of encodeDump(manifest, pages as never)) bytes.push(piece);
  writeFileSync(path, gzipSync(Buffer.concat(bytes)));
}

test('a store goes to the embedded engine and back with every row, and indexing carries on', async () => {
  const { indexer, server } = await setUp([...plain, ...scattered]);
  await indexer.work();
  const [rows, nzbs] = [await indexer.snapshot(), await indexer.nzbs()];
  expect(nzbs).toHaveLength(2);

  const embedded = await another('embedded', { NNTP_URL: server.url });
  await embedded.text('db:restore', await dumpOf(indexer));
  expect(await embedded.nzbs()).toEqual(nzbs);
  await indexer.empty();
  await indexer.text('db:restore', await dumpOf(embedded));
  expect(await indexer.snapshot()).toEqual(rows);

  const later = post(renamedFiles('Dune.Grass.2021.720p-OWL'), { at: at(120) });
  server.add(later);
  for (const each of [embedded, indexer]) {
    await each.work();
    expect(await each.nzbs()).toMatchObject([...nzbs, { name: 'Dune.Grass.2021.720p-OWL', ids: idsOf(later) }]);
  }
});

test('pages end by rows and by bytes, and no row is lost between them', async () => {
  const indexer = await emptyIndexer();
  await indexer.rows(`insert into counters select n % 3, 'é ' || n, n % 7, n from generate_series(1, 5001) n`);
  await indexer.rows(`insert into chunks (release_id, data)
                      select 10 - n, decode(repeat('0a', 1100000), 'hex') from generate_series(1, 3) n`);
  const [before, path] = [await indexer.snapshot(), await dumpOf(indexer)];
  const pages: string[] = [];
  await readDump(path, ({ table, rows }) => void pages.push(`${table} ${rows}`));
  expect(pages).toEqual(['chunks 2', 'chunks 1', 'counters 5000', 'counters 1']);
  await indexer.empty();
  await indexer.text('db:restore', path);
  expect(JSON.stringify(await indexer.snapshot()) === JSON.stringify(before)).toBe(true);
});

test('claims and connection slots are left behind, but a wait for a retry is not', async () => {
  const indexer = await emptyIndexer();
  await indexer.rows(
    `insert into tasks (task, release_id, lease, due_at) values ('name', 1, 5, now()), ('name', 2, null, now())`,
  );
  await indexer.rows(`insert into connection_slots (lease, held, expires_at) values (5, 4, now())`);
  const path = await dumpOf(indexer);
  await indexer.empty();
  await indexer.text('db:restore', path);
  expect(await indexer.rows('select lease, due_at from tasks order by release_id')).toEqual([
    { lease: null, due_at: null },
    { lease: null, due_at: expect.any(Date) },
  ]);
  expect(await indexer.count('connection_slots')).toBe(0);
});

test('a dump is private, and one that is cut off or dry leaves the last as it was', async () => {
  const [indexer, folder] = [await withRows(), scratch()];
  const path = join(folder, 'backup.gz');
  writeFileSync(`${path}.unfinished-dump`, 'Left by a killed dump');
  await indexer.text('db:dump', path);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const last = readFileSync(path);
  await expect(dumpStore(stoppedEarly(indexer), path)).rejects.toThrow('Stopped');
  expect(await indexer.text('db:dump', path, '--dry-run')).toMatch('Would dump 3 rows');
  expect(readdirSync(folder)).toEqual(['backup.gz']);
  expect(readFileSync(path)).toEqual(last);
  for (const noFile of [folder, '-']) expect((await indexer.attempt('db:dump', noFile, '--dry-run')).code).toBe(2);
});

test('a dump clears away what a killed one left under another name, but not a draft that may be in use', async () => {
  const [indexer, folder] = [await withRows(), scratch()];
  for (const name of ['monday.gz', 'monday.gz.unfinished-dump', 'other.gz.unfinished-dump'])
    writeFileSync(join(folder, name), '');
  for (const name of ['monday.gz', 'monday.gz.unfinished-dump']) utimesSync(join(folder, name), 0, 0);
  await indexer.text('db:dump', join(folder, 'tuesday.gz'));
  expect(readdirSync(folder)).toEqual(['monday.gz', 'other.gz.unfinished-dump', 'tuesday.gz']);
});

test.runIf(ENGINE === 'postgres')('a dump is of one moment, while others write', async () => {
  const [indexer, path] = [await withRows(), join(scratch(), 'backup.gz')];
  let written: Promise<unknown> | undefined;
  const progress = () => void (written ??= indexer.rows('delete from newsgroups'));
  await dumpStore(contextOf(indexer, { progress }), path);
  await written;
  await indexer.empty();
  await indexer.text('db:restore', path);
  expect(await indexer.count('newsgroups')).toBe(1);
});

test.runIf(ENGINE === 'postgres')(
  'a dump must read back, and have no other beside it, to replace the last',
  async () => {
    const indexer = await withRows();
    const path = await dumpOf(indexer);
    const last = readFileSync(path);
    function spoil() {
      rmSync(`${path}.unfinished-dump`);
      writeFileSync(`${path}.unfinished-dump`, 'What a bad disk gives back');
    }
    await expect(dumpStore(contextOf(indexer, { progress: spoil }), path)).rejects.toThrow('damaged');
    const unlock = await indexer.store!.engine.tryLock('db:dump');
    const { code } = await new Indexer(indexer.environment).attempt('db:dump', path);
    await unlock!();
    expect(code).toBe(75);
    expect(readFileSync(path)).toEqual(last);
  },
);

test('restore refuses a store that has data, but not one where jobs have only idled', async () => {
  const indexer = await withRows();
  const path = await dumpOf(indexer);
  expect(await indexer.attempt('db:restore', path)).toMatchObject({
    code: 2,
    err: expect.stringContaining('already has data'),
  });
  expect(await indexer.text('db:restore', path, '--dry-run')).toMatch(/is sound\. It has 3 rows.*already has data/s);
  await indexer.empty();
  await indexer.work('settle', 'merge', 'rules:classes', 'prune');
  expect(await indexer.text('db:restore', path)).toMatch('Restored 3 rows');
});

test.runIf(ENGINE === 'postgres')('restore spares what is stored while it starts', async () => {
  const indexer = await withRows();
  const path = await dumpOf(indexer);
  await indexer.empty();
  const { restoring } = await indexer.store!.db.transaction().execute(async (trx) => {
    await trx.insertInto('blocks').values({ kind: 'poster', pattern: 'late' }).execute();
    const restoring = indexer.attempt('db:restore', path);
    const waiting = () => indexer.count(`pg_locks where relation = 'blocks'::regclass and not granted`);
    await expect.poll(waiting, { timeout: 30_000 }).toBe(1);
    return { restoring };
  });
  expect(await restoring).toMatchObject({ code: 2, err: expect.stringContaining('already has data') });
  expect(await indexer.rows('select pattern from blocks')).toEqual([{ pattern: 'late' }]);
});

test('a dry run of restore, or a dump of nothing, creates no store', async () => {
  const [path, home] = [await dumpOf(await withRows()), scratch()];
  const indexer = new Indexer({ INDEXER_HOME: home });
  expect(await indexer.text('db:restore', path, '--dry-run')).toMatch('is sound. Would restore 3 rows');
  expect(await indexer.attempt('db:dump', path)).toMatchObject({ code: 2 });
  expect(readdirSync(home)).toEqual([]);
});

const edit = (change: (text: string) => string) => (path: string) =>
  writeFileSync(path, gzipSync(change(gunzipSync(readFileSync(path)).toString())));

test.each<[string, (path: string) => unknown]>([
  ['damaged, cut off or no dump', (path) => writeFileSync(path, readFileSync(path).subarray(0, -4))],
  ['it ends early', edit((text) => text.slice(0, text.indexOf('{"sha256"')))],
  ['checksum is wrong', edit((text) => text.replace('binaries.one', 'binaries.two'))],
  ['is not a dump', edit(() => '<nzb/>\n')],
  ['not those that its manifest counts', (path) => rewrite(path, (_, pages) => pages.pop())],
  ['from a newer indexer', (path) => rewrite(path, (manifest) => manifest.schema++)],
  ['from a newer indexer', (path) => rewrite(path, (manifest) => manifest.version++)],
  [
    'with another 001_schema.sql',
    (path) => rewrite(path, (manifest) => (manifest.migrations!['001_schema.sql'] = '0')),
  ],
  ['does not fit its schema', (path) => rewrite(path, (_, pages) => (pages.at(-1)!.json = Buffer.from('[{}]')))],
])('a spoilt dump is refused with "%s", and leaves nothing', async (cause, spoil) => {
  const indexer = await withRows();
  const path = await dumpOf(indexer);
  await spoil(path);
  await indexer.empty();
  expect(await indexer.attempt('db:restore', path)).toMatchObject({ code: 1, err: expect.stringContaining(cause) });
  expect(await indexer.count('blocks')).toBe(0);
});

test('a restore that is cut off leaves nothing, and can be run again', async () => {
  const indexer = await withRows();
  const path = await dumpOf(indexer);
  await indexer.empty();
  const context = stoppedEarly(indexer);
  await expect(restoreStore(context, path, await checkDump(path, context.signal))).rejects.toThrow('Stopped');
  expect(await indexer.text('db:restore', path)).toMatch('Restored 3 rows');
});

test('a dump of an older schema is loaded into that, and then migrated', async () => {
  const [path, folder] = [await dumpOf(await withRows()), scratch()];
  cpSync(join(PACKAGE_ROOT, 'sql'), folder, { recursive: true });
  writeFileSync(join(folder, '999_later.sql'), 'alter table blocks rename pattern to wording');
  const target = await another();
  const context = contextOf(target);
  const manifest = await checkDump(path, context.signal, folder);
  await restoreStore(context, path, manifest, folder);
  expect(await target.rows('select wording from blocks order by id')).toEqual([{ wording: 'a' }, { wording: 'b' }]);
  expect(await target.count('migrations')).toBe(migrationFiles(folder).length);

  await target.empty();
  await restoreStore(context, path, manifest, folder);
  expect(await target.rows('select wording from blocks order by id')).toHaveLength(2);
});

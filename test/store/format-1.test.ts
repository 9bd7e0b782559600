// The fixture is a dump that version 1.0.0 wrote, with rows in every table, and what that version exported from it.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkDump, restoreStore } from '../../lib/backup/restore.ts';
import { connect } from '../../lib/db/store.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { loadSettings } from '../../lib/settings.ts';
import { Indexer, scratch } from '../support/indexer.ts';
import { emptyDatabase } from '../support/stores.ts';
import { hex } from '../support/uploads.ts';

const FIXTURE = join(PACKAGE_ROOT, 'test/fixtures/format-1');
const DUMP = join(FIXTURE, 'store.dump.gz');
const RELEASES = JSON.parse(readFileSync(join(FIXTURE, 'releases.json'), 'utf8'));

async function newIndexer() {
  const { environment, remove } = await emptyDatabase();
  const store = await connect(loadSettings(environment), { mayCreate: true });
  onTestFinished(() => store.engine.close().then(remove));
  return new Indexer(environment, store);
}

async function exported(indexer: Indexer) {
  const listed = new Set((await indexer.nzbs()).map(({ id }) => id));
  return (await indexer.nzbs('--hidden')).map(({ id, name, ids }) => ({
    id,
    name,
    listed: listed.has(id),
    articles: ids.length,
    md5: hex(ids.join()),
  }));
}

test('a store of format 1 is refused until it is migrated, and then opens whole', async () => {
  const [indexer, onlyFirst] = [await newIndexer(), scratch()];
  cpSync(join(PACKAGE_ROOT, 'sql/001_schema.sql'), join(onlyFirst, '001_schema.sql'));
  const context = { ...indexer.store!, signal: new AbortController().signal, progress() {} };
  const manifest = await checkDump(DUMP, context.signal);
  expect(Object.values(manifest.tables)).not.toContain(0);
  await restoreStore(context as never, DUMP, manifest, onlyFirst);
  await indexer.rows('alter table migrations drop column checksum');
  expect(await indexer.attempt('search')).toMatchObject({ code: 1, err: expect.stringContaining('indexer migrate') });

  await indexer.text('migrate');
  for (const [table, rows] of Object.entries(manifest.tables)) {
    // Counters and search terms are derived, and migrations add to the queues.
    if (['counters', 'search_terms', 'tasks', 'probe_candidates', 'memos'].includes(table)) continue;
    expect([table, await indexer.count(table === 'troubles' ? 'failures' : table)]).toEqual([table, rows]);
  }
  for (const backfills of [[], ['pending:classes', 'readable']]) {
    for (const verb of backfills) await indexer.work(verb);
    expect(await exported(indexer)).toEqual(RELEASES);
    expect((await indexer.json('search', 'operator')).releases).toMatchObject([{ id: 1 }]);
    expect((await indexer.json('search', 'alder creek s01e02')).releases).toMatchObject([{ id: 2 }]);
  }
  for (const verb of ['settle', 'merge', 'fold', 'rules:classes', 'prune']) await indexer.work(verb);
  await indexer.text('status');
});

test('its dump is restored, also into a store that `migrate` has made', async () => {
  const indexer = await newIndexer();
  await indexer.text('migrate');
  expect(await indexer.text('db:restore', DUMP)).toContain('indexer readable');
  expect(await exported(indexer)).toEqual(RELEASES);
  expect(await indexer.text('status')).toMatch(/Upgrade .*indexer readable/);
  await indexer.work('readable');
  expect(await indexer.json('status')).toMatchObject({ needsReadable: false });
  await indexer.text('readable', '--limit', 1);
  expect(await indexer.json('status')).toMatchObject({ needsReadable: true });

  await indexer.rows(`update migrations set checksum = 'other' where file = '001_schema.sql'`);
  expect(await indexer.attempt('search')).toMatchObject({
    code: 1,
    err: expect.stringContaining('another 001_schema.sql'),
  });
});

test('the first migration is as it was released', () => {
  expect(hex(readFileSync(join(PACKAGE_ROOT, 'sql/001_schema.sql'), 'utf8'))).toBe('ab20b2e6eec35823ad9a60a160023121');
});

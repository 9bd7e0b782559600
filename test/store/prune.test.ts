import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { today } from '../../lib/db/counters.ts';
import { post } from '../../lib/demo/posting.ts';
import { Job } from '../../lib/jobs/job.ts';
import { addDescribed, dropSets } from '../../lib/releases/sets.ts';
import { prune } from '../../lib/upkeep/prune.ts';
import { pruneHashes } from '../../lib/upkeep/prune-evidence.ts';
import { contextOn, emptyIndexer, idsOf, type Indexer, NO_LIMIT, scratch, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const plain = post(plainFiles('Alder.Creek.2018'), { at: at(0) });
const junk = post([file(hex('junk'), 500)], { at: at(60) });

async function pruneAfter(indexer: Indexer, days: number) {
  await indexer.age(days);
  await indexer.work('prune');
}

const sizes = async (indexer: Indexer, ...tables: string[]) => {
  const counts: number[] = [];
  for (const table of tables) counts.push(await indexer.count(table));
  return counts;
};

test('the set of a readable upload goes after seven days, though it was never complete, and one hash stays', async () => {
  const { indexer } = await setUp(plain);
  await indexer.work();
  const nzbs = await indexer.nzbs();
  await pruneAfter(indexer, 6.9);
  expect(await sizes(indexer, 'par2_sets', 'par2_files', 'file_hashes')).toEqual([1, 3, 2]);
  await pruneAfter(indexer, 0.2);
  expect(await sizes(indexer, 'par2_sets', 'par2_files', 'file_hashes')).toEqual([0, 0, 1]);
  await pruneAfter(indexer, 1000);
  expect(await indexer.count('file_hashes')).toBe(1);
  expect(await indexer.nzbs()).toEqual(nzbs);
});

test('a finished climb goes after seven days: whole if unnamed, and leaving the catalog and the record alone', async () => {
  const { indexer } = await setUp([...post(renamedFiles('Birch.Lane.2019'), { at: at(0) }), ...junk]);
  await indexer.work();
  const [nzbs, record] = [await indexer.nzbs(), await indexer.rows('select * from pending_classes order by klass')];
  await pruneAfter(indexer, 6.9);
  expect(await sizes(indexer, 'releases', 'pending_releases')).toEqual([2, 2]);
  await pruneAfter(indexer, 0.2);
  expect(await sizes(indexer, 'releases', 'pending_releases', 'file_hashes')).toEqual([1, 0, 1]);
  expect(await indexer.count('inspections where release_id not in (select id from releases)')).toBe(0);
  expect(await indexer.nzbs()).toEqual(nzbs);
  expect(await indexer.rows('select * from pending_classes order by klass')).toEqual(record);
});

test('a release that still waits goes after thirty days', async () => {
  const { indexer } = await setUp(junk);
  await indexer.work('scan', 'settle');
  await pruneAfter(indexer, 29.9);
  expect(await sizes(indexer, 'releases', 'pending_classes where waiting > 0')).toEqual([1, 1]);
  await pruneAfter(indexer, 0.2);
  expect(await sizes(indexer, 'releases', 'pending_classes where waiting > 0')).toEqual([0, 0]);
});

test('a file that has just joined an old release gets its seven days', async () => {
  const pieces = ['001', '002'].map((number) => file(`${randomStem(1)}.${number}`, 500));
  const [first, second] = scatter(pieces, { keepYencName: true });
  const { indexer, server } = await setUp(post([first!], { at: at(0), counter: false }));
  await indexer.work();
  await indexer.age(6);
  server.add(post([second!], { at: at(1), counter: false }));
  await indexer.work();
  await pruneAfter(indexer, 2);
  expect(await sizes(indexer, 'releases', 'release_merges')).toEqual([2, 1]);
  await pruneAfter(indexer, 6);
  expect(await sizes(indexer, 'releases', 'release_merges')).toEqual([0, 0]);
});

test('a set and its holder outlast their seven days while files that it may describe still wait', async () => {
  const articles = post(scatter(renamedFiles('Birch.Lane.2019', 2, 0)), {
    at: at(0),
    counter: false,
    secondsApart: 700,
  });
  const { indexer } = await setUp(articles);
  await indexer.work('scan', 'settle');
  await indexer.json('probe', '--limit', 2);
  await pruneAfter(indexer, 20);
  expect(await sizes(indexer, 'releases', 'par2_sets', 'file_hashes')).toEqual([3, 1, 2]);
  await indexer.work();
  expect(await indexer.nzbs()).toMatchObject([{ name: 'Birch.Lane.2019', ids: idsOf(articles) }]);
  await pruneAfter(indexer, 2);
  expect(await indexer.count('par2_sets')).toBe(0);
});

test('the set of a whole upload waits for nobody', async () => {
  const { indexer, server } = await setUp(plain);
  await indexer.work();
  server.add(junk);
  await indexer.work('scan', 'settle');
  await pruneAfter(indexer, 8);
  expect(await indexer.count('par2_sets')).toBe(0);
});

test('a file list stays for a holder that is stored while its last one goes', async (context) => {
  const { indexer } = await setUp(plain);
  const { db, engine } = indexer.store!;
  if (engine.kind !== 'postgres') context.skip();
  await indexer.work();
  const holder = await db.selectFrom('par2_sets').selectAll().executeTakeFirstOrThrow();
  const probe = await db.startTransaction().execute();
  await probe
    .insertInto('par2_sets')
    .values({ ...holder, release_id: 99 })
    .execute();
  await addDescribed(probe, await probe.selectFrom('par2_files').selectAll().execute());
  const pruned = db.transaction().execute((trx) => dropSets(trx, (eb) => eb('release_id', '=', holder.release_id)));
  const isWaiting = () =>
    indexer.count(`pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`);
  await expect
    .poll(isWaiting)
    .toBe(1)
    .finally(() => probe.commit().execute());
  await pruned;
  expect(await sizes(indexer, 'par2_sets', 'par2_files')).toEqual([1, 3]);
});

test('a batch reads no more of what has expired than its own rows', async () => {
  const indexer = await emptyIndexer();
  await indexer.rows(`
    insert into file_hashes select n, 1, 0, now() - interval '9 days', 0, 1, '' from generate_series(1, 5000) as n`);
  const jobOn = (db) => new Job(contextOn({ ...indexer.store!, db }, indexer.environment), prune, NO_LIMIT);
  expect(await indexer.rowsRead('hashes_by_age', (trx) => pruneHashes(jobOn(trx), 1000))).toBeLessThanOrEqual(1000);
  expect(await indexer.count('file_hashes')).toBe(4000);
});

test('two holders that are stored together may describe the same files', async () => {
  const { indexer } = await setUp();
  const id = Buffer.alloc(16, 1);
  const described = { set_id: id, file_id: id, hash: id, size: 5, name: 'a.bin' };
  await addDescribed(indexer.store!.db, [described, { ...described }]);
  expect(await indexer.count('par2_files')).toBe(1);
});

test('a named release without a payload goes once none can be waiting, unless the operator has spoken of it', async () => {
  const strays = ['Alder.Creek.2018', 'Birch.Lane.2019'].map((title, n) =>
    post(plainFiles(title).slice(0, 1), { at: at(60 * n) }),
  );
  const { indexer } = await setUp(strays.flat());
  await indexer.work();
  await indexer.text('rename', 2, 'Kept By Hand');
  await pruneAfter(indexer, 36.9);
  expect(await indexer.count('catalog')).toBe(2);
  await pruneAfter(indexer, 0.2);
  expect(await indexer.rows('select name from catalog')).toEqual([{ name: 'Kept By Hand' }]);
});

test('the counters and the providers’ usage are kept for 400 days, and running totals for good', async () => {
  const indexer = await emptyIndexer();
  await indexer.rows(
    `insert into counters select day, 'names', 0, 1 from unnest('{0, ${today() - 400}, ${today() - 399}}'::int[]) as day`,
  );
  await indexer.rows(
    `insert into provider_usage values (${today() - 400}, 1, 1, 'climbs'), (${today() - 399}, 1, 2, 'climbs')`,
  );
  await indexer.work('prune');
  expect(await indexer.rows(`select bytes from provider_usage where purpose = 'climbs'`)).toEqual([{ bytes: 2 }]);
  expect(await indexer.rows('select day from counters order by day')).toEqual([{ day: 0 }, { day: today() - 399 }]);
});

test.each([
  ['fold_candidates', 7, '(release_id, posted_at, poster_hash) values (1, 0, 0)'],
  ['volume_sets', 7, '(release_id, posted_at, title_hash) values (1, 0, 0)'],
  ['failures', 7, `values ('name', 1, 1, now(), now(), '')`],
  ['lost_ranges', 90, `values ('class 1', 1, 1, 0, 1, 1, 0, 0)`],
])('a row of %s is kept for %i days', async (table, days, row) => {
  const indexer = await emptyIndexer();
  await indexer.rows(`insert into ${table} ${row}`);
  await pruneAfter(indexer, days - 0.1);
  expect(await indexer.count(table)).toBe(1);
  await pruneAfter(indexer, 0.2);
  expect(await indexer.count(table)).toBe(0);
});

test('a corpus that has outgrown its limit is trimmed, but not by a dry run', async () => {
  const corpus = scratch();
  const { indexer } = await setUp(plain, { settings: { CORPUS_DIR: corpus } });
  await indexer.work('scan');
  const files = () => readdirSync(corpus, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const before = files().length;
  indexer.environment.CORPUS_MAX_BYTES = '1';
  const { counts } = await indexer.json('prune', '--dry-run');
  expect(files()).toHaveLength(before);
  expect(await indexer.json('prune')).toMatchObject({ counts });
  expect(files()).toHaveLength(before - counts['corpus files']);
});

test('a rarely seen signature is forgotten, and one with a verdict is not', async () => {
  const other = post([file(hex('other'), 500)], { at: at(90), from: 'other@example.net' });
  const { indexer } = await setUp([...junk, ...other], { settings: { PENDING_DROP_CLIMBS: '2' } });
  await indexer.work();
  expect(await indexer.count('pending_signatures')).toBe(3);
  await pruneAfter(indexer, 31);
  expect(await indexer.rows('select climbs, verdict from pending_signatures')).toEqual([
    { climbs: 2, verdict: 'dropped' },
  ]);
});

test('with a retention set the catalog is pruned too, but not by a dry run', async () => {
  const { indexer } = await setUp(plain, { settings: { CATALOG_DAYS: '100' } });
  await indexer.work();
  await pruneAfter(indexer, 99);
  await indexer.age(2);
  const before = await indexer.snapshot();
  const { counts } = await indexer.json('prune', '--dry-run');
  expect(await indexer.snapshot()).toEqual(before);
  expect(counts).toEqual({ catalog: 1 });
  expect(await indexer.json('prune')).toMatchObject({ counts });
  expect(await sizes(indexer, 'catalog', 'releases', 'chunks', 'file_hashes')).toEqual([0, 0, 0, 0]);
});

import { expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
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

import { expect, test } from 'vitest';
import { type SampleArticle, post } from '../../lib/demo/posting.ts';
import { loadMissed } from '../../lib/probe/missed.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, renamedFiles } from '../support/uploads.ts';

const MINUTES = 1 / 1440;

function uploads(count: number, first = 0): SampleArticle[] {
  return Array.from({ length: count }, (_, n) => {
    const own = { ...file(hex(first + n), 300), yencName: `Garden.Diary.Volume.${first + n}.mkv` };
    return post([own], { at: at(first + n), counter: false, from: `${first + n}@example.net` });
  }).flat();
}

const gone = () => null;
const damaged = (body: Buffer) =>
  Buffer.from(body.toString('latin1').replace(/pcrc32=\w+/, 'pcrc32=0badc0de'), 'latin1');

/** A provider that spoils these articles until it is healed. */
async function sick(articles: SampleArticle[], spoil: (body: Buffer) => Buffer | null = gone) {
  let isSick = true;
  const spoilt = articles.map((each) => ({ ...each, body: () => (isSick ? spoil(each.body()!) : each.body()) }));
  return { ...(await setUp(spoilt)), heal: () => (isSick = false) };
}

const named = (indexer: Indexer) => indexer.count('catalog where hidden is null');

test.each([
  ['missing', gone],
  ['damaged', damaged],
])('what was %s is tried again at once after `status --retry`', async (_, spoil) => {
  const { indexer, heal } = await sick(post(renamedFiles('Birch.Lane.2019'), { at: at(0) }), spoil);
  await indexer.work();
  heal();
  await indexer.work();
  expect([await named(indexer), (await loadMissed(indexer.store!.db)).releases]).toEqual([0, 1]);
  await indexer.text('status', '--retry');
  await indexer.work();
  expect([await named(indexer), (await loadMissed(indexer.store!.db)).releases]).toEqual([1, 0]);
});

test('what is missing is tried again by itself, at growing intervals', async () => {
  const { indexer, server } = await sick(uploads(1));
  await indexer.work('scan', 'settle', 'probe');
  const asked: number[] = [];
  for (const minutes of [9, 2, 39, 2, 159, 2]) {
    await indexer.age(minutes * MINUTES);
    await indexer.work('probe');
    asked.push(server.stats.bodies.length);
  }
  expect(asked).toEqual([1, 2, 2, 3, 3, 4]);
});

test('an unnamed release is tried for a month, and is not pruned meanwhile', async () => {
  const { indexer, heal } = await sick(uploads(1));
  await indexer.work('scan', 'settle');
  for (let day = 0; day < 36; day++) {
    if (day === 30) heal();
    await indexer.work('prune', 'probe');
    await indexer.age(1);
  }
  await indexer.work();
  expect(await named(indexer)).toBe(1);
});

test('a target that the ladder no longer wants is not asked for again', async () => {
  const [index, ...rest] = post(renamedFiles('Birch.Lane.2019'), { at: at(0) });
  const { indexer, server } = await setUp([{ ...index!, body: gone }, ...rest]);
  await indexer.work();
  const asked = server.stats.bodies.length;
  await indexer.age(1);
  await indexer.work('probe');
  expect([server.stats.bodies.length, await indexer.count('missed_probes')]).toEqual([asked, 0]);
});

test.each([
  ['missing', gone],
  ['damaged', damaged],
])('a whole claim that is %s pauses the job, which says so', async (_, spoil) => {
  const { indexer } = await sick(uploads(450), spoil);
  await indexer.work('scan', 'settle');
  const outcome = await indexer.json('probe', '--until-idle');
  expect(outcome).toMatchObject({ stopped: 'paused', reason: expect.stringContaining('status --retry') });
  expect(outcome.done).toBeLessThan(450);
});

test('uploads that are really gone pause nothing, while the provider has what was read before', async () => {
  const { indexer, server } = await setUp(uploads(1));
  await indexer.work();
  server.add(uploads(30, 1).map((each) => ({ ...each, body: gone })));
  await indexer.work('scan', 'settle');
  expect(await indexer.json('probe')).toMatchObject({ stopped: 'idle', counts: { missing: 30 } });
});

test('what is pruned while still missing leaves a mark, and `status --retry` brings it back', async () => {
  const { indexer, heal } = await sick(uploads(1));
  await indexer.work();
  await indexer.age(8);
  await indexer.work('prune', 'sweep');
  expect([await indexer.count('releases'), (await loadMissed(indexer.store!.db)).lostRanges]).toEqual([0, 1]);
  heal();
  await indexer.text('status', '--retry');
  await indexer.work();
  expect([await named(indexer), await indexer.count('lost_ranges')]).toEqual([1, 0]);
});

test('a 430 for a release in the catalog calls for a check', async () => {
  const { indexer } = await sick(post(plainFiles('Alder.Creek.2018'), { at: at(0) }));
  await indexer.work('scan', 'settle');
  await indexer.rows(`update checks set due_at = now() + interval '1 day'`);
  await indexer.work('probe');
  expect(await indexer.count('checks where due_at is null')).toBe(1);
});

test('a damaged row is set aside, and stops neither claims nor prune', async () => {
  const { indexer } = await setUp(uploads(3));
  await indexer.work('scan', 'settle');
  await indexer.rows(`update releases set files = 'damaged' where id = 2`);
  expect(await indexer.attempt('probe')).toMatchObject({ code: 0, err: expect.stringContaining('release 2 failed') });
  expect(await indexer.count(`pending_releases where state = 'named'`)).toBe(2);
  await indexer.age(31);
  expect(await indexer.attempt('prune')).toMatchObject({ code: 0, err: expect.stringContaining('release 2 failed') });
  expect(await indexer.rows('select release_id from pending_releases')).toEqual([{ release_id: 2 }]);
});

test('nor does it stop the discards of its class', async () => {
  const { indexer } = await setUp(uploads(3), { settings: { PENDING_SAMPLE: '0' } });
  await indexer.work('scan', 'settle');
  await indexer.rows(`update releases set ranges = 'damaged' where id = 2`);
  await indexer.rows(`update pending_classes set recent_climbs = 500, verdict = 'dropped'`);
  expect(await indexer.attempt('probe')).toMatchObject({ code: 0, out: expect.stringContaining('2 discarded') });
});

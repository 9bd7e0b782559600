import { expect, test } from 'vitest';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { idsOf, setUp } from '../support/indexer.ts';
import { at, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

test('readable, hidden and scattered uploads all come out whole and named', async () => {
  const plain = post(plainFiles('Alder.Creek.S01E01.720p-OWL'), { at: at(0), from: 'a@example.net' });
  const hidden = post(renamedFiles('Birch.Lane.2019.1080p-OWL'), { at: at(30), from: 'b@example.net' });
  const scattered = post(scatter(renamedFiles('Cedar.Point.2020.720p-OWL')), { at: at(60), counter: false });
  const { indexer } = await setUp([...plain, ...hidden, ...scattered]);
  await indexer.work();
  expect(await indexer.nzbs()).toMatchObject([
    { name: 'Alder.Creek.S01E01.720p-OWL', ids: idsOf(plain) },
    { name: 'Birch.Lane.2019.1080p-OWL', ids: idsOf(hidden) },
    { name: 'Cedar.Point.2020.720p-OWL', ids: idsOf(scattered) },
  ]);
});

test('adding a group again moves its backfill only when --since says so', async () => {
  const { indexer } = await setUp(post(plainFiles('Alder.Creek.2018'), { at: at(0) }));
  await indexer.text('scan', '--limit', 2);
  const [before] = (await indexer.json('groups:list')).groups;
  expect(before.backfillLeft).toBeGreaterThan(0);
  expect(await indexer.text('groups:add', SAMPLE_GROUP)).toMatch(/from the first article/);
  expect((await indexer.json('groups:list')).groups).toEqual([before]);
  await indexer.text('groups:add', SAMPLE_GROUP, '--since', '2020-01-01');
  expect((await indexer.json('groups:list')).groups).toMatchObject([{ since: 1_577_836_800, backfillLeft: null }]);
});

import { expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { rarSet } from '../../lib/demo/rar.ts';
import { setUp } from '../support/indexer.ts';
import { at, file, randomStem } from '../support/uploads.ts';

test('after `readable`, an album whose listing of version 1 lacks its nfo is probed again, and named', async () => {
  const tracks = ['01 Wick.mp3', '02 Ash.mp3'].map((name) => file(name));
  const volumes = rarSet(randomStem(1), [file('00-ida-wax_garden-2014.nfo', 100), ...tracks], 1);
  const { indexer } = await setUp(post(volumes, { at: at(0), articleSize: 300_000 }));
  await indexer.work();
  const largest = tracks.map(({ name, data }) => ({ name, size: data.length }));
  const listing = { largest, complete: true, payloadFiles: 2, payloadBytes: 100_000 };
  await indexer.rows(`update inspections set listing = '${JSON.stringify(listing)}'`);
  await indexer.work('readable');
  await indexer.work();
  expect(await indexer.nzbs()).toMatchObject([{ name: 'ida-wax_garden-2014' }]);
});

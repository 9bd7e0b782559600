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

test.each([
  ["is of today's version", { version: 2 }, '01 Wick.mp3', false],
  ['has no tracks', {}, `${randomStem(2)}.mkv`, false],
  ['is of a release that has a name', {}, '01 Wick.mp3', true],
])('a listing that %s is kept', async (_, version, name, isNamed) => {
  const volumes = rarSet(randomStem(1), [file('Wax.Garden.2014.mkv')], 1);
  const { indexer } = await setUp(post(volumes, { at: at(0), articleSize: 300_000 }));
  await indexer.work();
  if (isNamed) await indexer.text('rename', 1, 'Wax Garden');
  const largest = [name, name.replace('01 Wick', '02 Ash')].map((each) => ({ name: each, size: 50_000 }));
  const listing = { ...version, largest, complete: true, payloadFiles: 2, payloadBytes: 100_000 };
  await indexer.rows(`update inspections set listing = '${JSON.stringify(listing)}'`);
  await indexer.work('readable');
  expect(await indexer.count('inspections')).toBe(1);
});

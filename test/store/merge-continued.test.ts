import { expect, test } from 'vitest';
import { rarSet } from '../../lib/demo/packing.ts';
import { post } from '../../lib/demo/posting.ts';
import { listed } from '../support/feeds.ts';
import { idsOf, setUp } from '../support/indexer.ts';
import { at, file } from '../support/uploads.ts';

test('a volume that says it is continued is not the last, though the first lists only one episode', async () => {
  const name = 'Slate.Quarry.S01.720p-OWL';
  const rars = rarSet(
    name,
    [1, 2, 3].map((n) => file(`Slate.Quarry.S01E0${n}.mkv`, 100_000)),
    5,
  );
  const [first, second] = [post(rars.slice(0, 3), { at: at(0) }), post(rars.slice(3), { at: at(300) })];
  const { indexer, server } = await setUp(first);
  await indexer.work();
  expect(await listed(indexer)).toEqual([]);
  server.add(second);
  await indexer.work();
  expect(await listed(indexer)).toEqual([{ name, ids: idsOf([...first, ...second]) }]);
});

test('a batch of episodes under one counter is listed, each with the files that are named after it', async () => {
  const names = [1, 2].map((n) => `Slate.Quarry.S01E0${n}.720p-OWL`);
  const articles = post(
    names.flatMap((name) => [file(`${name}.mkv`), file(`${name}.mkv.par2`, 900)]),
    { at: at(0) },
  );
  const { indexer } = await setUp(articles);
  await indexer.work();
  expect(await listed(indexer)).toEqual(
    names.map((name, n) => ({ name, ids: idsOf(articles.slice(4 * n, 4 * n + 4)) })),
  );
});

import { expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { rarSet } from '../../lib/demo/rar.ts';
import { setUp } from '../support/indexer.ts';
import { at, file, randomStem } from '../support/uploads.ts';

const episodes = [1, 2, 3, 4].map((number) => file(`Tin Lantern - 0${number}.mkv`));

test.each([
  ['(01-04)', episodes],
  ['(13-24)', rarSet(randomStem(1), episodes, 5)],
])('a range %s that every file has counts no files', async (range, files) => {
  const articles = post(files, { at: at(0), label: `Tin Lantern ${range}`, counter: false });
  const { indexer, server } = await setUp(articles.slice(0, 3));
  await indexer.work('scan', 'settle');
  server.add(articles.slice(3));
  await indexer.work();
  expect((await indexer.json('search', '--hidden')).releases).toMatchObject([{ files: files.length, hidden: null }]);
});

test('a counter with a dash still shows that files are missing', async () => {
  const articles = episodes.flatMap((episode, index) =>
    post([episode], { at: at(index), label: `Tin Lantern (0${index + 1}-09)`, counter: false }),
  );
  const { indexer } = await setUp(articles);
  await indexer.work();
  expect((await indexer.json('search', '--hidden')).releases).toMatchObject([{ files: 4, hidden: 'incomplete' }]);
});

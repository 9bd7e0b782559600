import { describe, expect, test } from 'vitest';
import { par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type FileToPost, post } from '../../lib/demo/posting.ts';
import { listed } from '../support/feeds.ts';
import { idsOf, setUp } from '../support/indexer.ts';
import { at, file, randomStem, scatter } from '../support/uploads.ts';

const [FILM, OTHER] = ['Alder.Creek.2018.720p-OWL', 'Birch.Lane.2019.720p-OWL'];
const [EPISODE, NEXT] = ['Moths.S01E01.720p-OWL', 'Moths.S01E02.720p-OWL'];

const rars = (title: string, size = 180_000) => rarSet(randomStem(title), [file(`${title}.mkv`, size)], 3);
const sevenZips = (title: string) => sevenZipSet(randomStem(title), [file(`${title}.mkv`, title.length * 7000)], 3);
const withPar2 = (files: FileToPost[]) => [...files, ...par2Set(randomStem(files[0]!.name), files, 1)];
const strangers = (size: number) => par2Set('x', rarSet(OTHER, [file('x.mkv', size)], 3), 1);

/** Posts uploads under one counter and random subjects. Returns what is listed, and each upload's Message-IDs. */
async function underOneCounter(uploads: FileToPost[][], keepYencName: boolean) {
  const total = uploads.flat().length;
  let index = 0;
  const postings = uploads.map((files, n) =>
    post(
      scatter(files, { keepYencName }).map((each) => ({ ...each, index: ++index, total })),
      { at: at(n) },
    ),
  );
  const { indexer } = await setUp(postings.flat());
  await indexer.work();
  return { found: await listed(indexer), ids: postings.map(idsOf), all: idsOf(postings.flat()) };
}

describe.each([true, false])('under one counter (yEnc names kept: %s)', (keepYencName) => {
  test.each<[string, string, FileToPost[], FileToPost[]]>([
    ['two films', FILM, rars(FILM), rars(OTHER, 150_000)],
    ['a film and a much smaller one', FILM, rars(FILM, 270_000), rars(OTHER, 90_000)],
    ['an episode and a film', EPISODE, rars(EPISODE), rars(OTHER, 150_000)],
    ['two films whose volumes come last first', FILM, rars(FILM).reverse(), rars(OTHER, 150_000).reverse()],
    ['two 7z sets', FILM, sevenZips(FILM), sevenZips(OTHER)],
    ['two films with a par2 set each', FILM, withPar2(rars(FILM)), withPar2(rars(OTHER, 150_000))],
  ])('%s are listed each by itself', async (_, name, first, second) => {
    const { found, ids } = await underOneCounter([first, second], keepYencName);
    expect(found).toHaveLength(2);
    expect(found).toContainEqual({ name, ids: ids[0] });
    expect(found).toContainEqual({ name: OTHER, ids: ids[1] });
  });

  test('a video is no part of the volumes beside it', async () => {
    const { found, ids } = await underOneCounter([[file(`${FILM}.mkv`, 150_000)], rars(OTHER)], keepYencName);
    expect(found).toContainEqual({ name: OTHER, ids: ids[1] });
  });

  test.each<[string, FileToPost[]]>([
    ['a small archive', rarSet(randomStem(1), [file('notes.txt', 6000)], 1)],
    ['its extras', rarSet(randomStem(1), [file('Extras/sample.mkv', 40_000)], 1)],
    ['the par2 of the film inside', par2Set('x', [file(`${FILM}.mkv`, 180_000)], 1)],
  ])('a film keeps %s', async (_, companions) => {
    const { found, all } = await underOneCounter([rars(FILM), companions], keepYencName);
    expect(found).toEqual([{ name: FILM, ids: all }]);
  });

  test('the episodes of one season stay a pack', async () => {
    const { found, all } = await underOneCounter([rars(EPISODE), rars(NEXT, 170_000)], keepYencName);
    expect(found).toEqual([{ name: 'Moths.S01.720p-OWL', ids: all }]);
  });

  test.each([
    ['as large', 190_000],
    ['smaller', 90_000],
  ])('a par2 set of other files, %s, leaves the release', async (_, size) => {
    const { found, ids } = await underOneCounter([rars(FILM), strangers(size)], keepYencName);
    expect(found).toEqual([{ name: FILM, ids: ids[0] }]);
  });
});

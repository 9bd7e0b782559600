import fc from 'fast-check';
import { expect, test } from 'vitest';
import { par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type SampleArticle, post } from '../../lib/demo/posting.ts';
import { inBatch } from '../../lib/learning/batch.ts';
import { joinByHand } from '../../lib/merge/join.ts';
import { loadSettings } from '../../lib/settings.ts';
import { fuzzing } from '../support/fuzz.ts';
import { idsOf, type Indexer, setUp } from '../support/indexer.ts';
import { at, file, plainFiles, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const TITLES = ['Alder.Creek.2018', 'Birch.Lane.2019', 'Cedar.Point.2020', 'Dune.Road.2021'];
/** Each run goes through the whole pipeline. */
const fewRuns = { ...fuzzing, numRuns: 'seed' in fuzzing ? 4 : fuzzing.numRuns };

const rootIds = async (indexer: Indexer) =>
  (await indexer.rows('select distinct merged_into as id from releases where merged_into is not null')).map(
    ({ id }) => id as number,
  );

async function unmergeAll(indexer: Indexer) {
  for (const id of await rootIds(indexer)) await indexer.text('unmerge', id);
}

/** The NZB of every release in the catalog, listed or not. */
async function catalogued(indexer: Indexer) {
  const nzbs = await indexer.nzbs('--hidden');
  return nzbs.sort((a, b) => a.id - b.id);
}

const articlesIn = (nzbs: { ids: string[] }[]) => nzbs.flatMap(({ ids }) => ids).sort();

/** An upload for each rule, as files to post and whether subjects count them. */
const STYLES = {
  counter: (title: string, volumes: number) => ({ files: scatter(renamedFiles(title, volumes)), counter: true }),
  par2: (title: string, volumes: number) => ({ files: scatter(renamedFiles(title, volumes)), counter: false }),
  stem: (title: string, volumes: number) => ({
    files: scatter(sevenZipSet(randomStem(title), [file(`${title}.mkv`)], volumes), { keepYencName: true }),
    counter: false,
  }),
  sidecar: (title: string, volumes: number) => ({
    files: [...plainFiles(title, volumes), file(`About.${title}.nfo`, 900)],
    counter: false,
  }),
};

const feeds = fc
  .array(
    fc.record({
      style: fc.constantFrom(...(Object.keys(STYLES) as (keyof typeof STYLES)[])),
      volumes: fc.integer({ min: 2, max: 4 }),
      minute: fc.integer({ min: 0, max: 2 }),
      from: fc.constantFrom('ann@example.net', 'bo@example.net'),
    }),
    { minLength: 2, maxLength: TITLES.length },
  )
  .chain((uploads) => fc.record({ uploads: fc.constant(uploads), firstStep: fc.nat(40) }));

test('whatever the uploads and steps, no article is lost or repeated, and a second run changes nothing', async () => {
  const property = fc.asyncProperty(feeds, async ({ uploads, firstStep }) => {
    const posted = uploads.map(({ style, volumes, minute, from }, index) => {
      const { files, counter } = STYLES[style](TITLES[index]!, volumes);
      return post(files, { at: at(minute), from, counter });
    });
    const articles = posted.flat().sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
    const { indexer, server } = await setUp(articles.slice(0, firstStep));
    await indexer.work();
    server.add(articles.slice(firstStep));
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject(posted.map((own, index) => ({ name: TITLES[index], ids: idsOf(own) })));

    const bookkeeping = ['job_runs', 'newsgroups', 'counters', 'memos', 'provider_usage'];
    const before = await indexer.snapshot(bookkeeping);
    await indexer.work();
    expect(await indexer.snapshot(bookkeeping)).toEqual(before);

    await unmergeAll(indexer);
    await indexer.work();
    expect(await rootIds(indexer)).toEqual([]);
    expect(articlesIn(await catalogued(indexer))).toEqual(idsOf(articles));
  });
  await fc.assert(property, fewRuns);
});

test('merging and then unmerging gives back the same NZBs', async () => {
  const shapes = fc.record({ tracks: fc.integer({ min: 2, max: 5 }), counter: fc.boolean(), hasNfo: fc.boolean() });
  const property = fc.asyncProperty(shapes, async ({ tracks, counter, hasNfo }) => {
    const songs = ['Amber Sky', 'Blue Tide', 'Copper Moon', 'Dusty Trail', 'Early Frost'].slice(0, tracks);
    const files = songs.map((song) => file(`${song} Live Session.mkv`, 3000));
    const articles = [
      ...post([...files, ...par2Set('Evening Concert 2016', files)], { at: at(0), counter }),
      ...post(hasNfo ? [file('Notes On The Evening Concert.nfo', 500)] : [], { at: at(1), counter: false }),
    ];
    const { indexer } = await setUp(articles);
    await indexer.work('scan', 'settle', 'probe');
    const before = await catalogued(indexer);
    await indexer.work('merge', 'fold');
    expect(await catalogued(indexer)).toMatchObject([{ ids: idsOf(articles) }]);
    await unmergeAll(indexer);
    expect(await catalogued(indexer)).toEqual(before);
  });
  await fc.assert(property, fewRuns);
});

/** A scattered upload that is joined in two merges: its last volume comes late. */
async function mergedTwice() {
  const articles = post(scatter(renamedFiles(TITLES[0]!, 2, 0)), { at: at(0), counter: false });
  const { indexer, server } = await setUp(articles.slice(0, -3));
  await indexer.work();
  server.add(articles.slice(-3));
  await indexer.work();
  expect(await indexer.count('release_merges')).toBe(2);
  return { indexer, articles };
}

const filesOf = ({ releases }) => releases.map(({ files }) => files);

test('merges are undone newest first, and a dry run undoes none', async () => {
  const { indexer } = await mergedTwice();
  const before = await indexer.snapshot();
  const planned = await indexer.json('unmerge', 1, '--last', '--dry-run');
  expect(await indexer.snapshot()).toEqual(before);
  expect(await indexer.json('unmerge', 1, '--last')).toEqual({ ...planned, dryRun: false });
  expect(filesOf(planned)).toEqual([2, 1]);
  expect(filesOf(await indexer.json('unmerge', 1, '--last'))).toEqual([1, 1]);
  expect(await indexer.text('unmerge', 1)).toBe('Release 1 has no merge to undo.');
});

test('the id of a merged release frees that one alone', async () => {
  const { indexer } = await mergedTwice();
  await indexer.text('unmerge', 2);
  expect(await indexer.rows('select id from releases where merged_into is not null')).toEqual([{ id: 3 }]);
});

test('after a prune, counts and names are still worked out again', async () => {
  const { indexer, articles } = await mergedTwice();
  await indexer.age(40);
  await indexer.work('prune');
  expect(await indexer.count('par2_sets')).toBe(0);
  expect((await indexer.json('unmerge', 1)).releases).toEqual([
    { id: 1, name: TITLES[0], files: 1 },
    { id: 2, name: null, files: 1 },
    { id: 3, name: null, files: 1 },
  ]);
  expect(articlesIn(await catalogued(indexer))).toEqual(idsOf(articles));
  expect(await indexer.nzbs()).toEqual([]);
});

test('parts that came in by different merges are not joined to each other either', async () => {
  const rars = rarSet(randomStem(1), [file(`${TITLES[0]}.mkv`, 6000)], 3);
  const [first, second, third] = scatter(rars, { keepYencName: true }).map((rar, minute): SampleArticle[] =>
    post([rar], { at: at(minute), counter: false }),
  );
  const { indexer, server } = await setUp([...first!, ...second!]);
  await indexer.work();
  server.add(third!);
  await indexer.work();
  await indexer.text('unmerge', 1);

  // This set describes the two that went in, and not the one that they went into.
  server.add(post(scatter(par2Set('set', rars.slice(1))), { at: at(3), counter: false }));
  await indexer.work('scan', 'settle', 'probe');
  expect((await indexer.json('merge')).notes).toContainEqual(
    expect.objectContaining({ reason: 'was unmerged by hand' }),
  );
  expect(await rootIds(indexer)).toEqual([]);
});

test('what is left of a family that was partly unmerged still takes a late file', async () => {
  const articles = post(scatter(renamedFiles(TITLES[0]!, 3, 0)), { at: at(0), counter: false });
  const [early, second, late] = [articles.slice(0, 4), articles.slice(4, 7), articles.slice(7)];
  const { indexer, server } = await setUp(early);
  await indexer.work();
  server.add(second);
  await indexer.work();
  await indexer.text('unmerge', 3);
  server.add(late);
  await indexer.work();
  expect((await catalogued(indexer)).map(({ ids }) => ids)).toEqual([idsOf([...early, ...late]), idsOf(second)]);
});

test('a join by hand undoes an unmerge, and stands', async () => {
  const { indexer, articles } = await mergedTwice();
  await indexer.text('unmerge', 1);
  const join = (...ids: number[]) =>
    inBatch({ db: indexer.store!.db, settings: loadSettings({}) }, (batch) => joinByHand(batch, ids));
  await expect(join(2, 9)).rejects.toThrow('There is no release 9');
  expect(await join(2, 1, 3)).toMatchObject({ family: { id: 2 }, joined: [1, 3] });
  expect(await join(1, 3)).toMatchObject({ family: { id: 2 }, joined: [] });
  await indexer.work();
  expect(await indexer.nzbs()).toMatchObject([{ id: 2, name: TITLES[0], ids: idsOf(articles) }]);
});

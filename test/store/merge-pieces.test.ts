import { describe, expect, test } from 'vitest';
import { par2Set, rarSet } from '../../lib/demo/packing.ts';
import { type SampleArticle, post, type FileToPost, type PostOptions, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { sevenZipSet } from '../../lib/demo/seven-zip.ts';
import { listed } from '../support/feeds.ts';
import { idsOf, type Indexer, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const TITLE = 'Slate.Quarry.2021.720p-OWL';
const OTHER_GROUP = 'alt.binaries.other';
const groups = [SAMPLE_GROUP, OTHER_GROUP];
const DAY = 24 * 60;

const rarsOf = (stem: string) => rarSet(stem, [file(`${TITLE}.mkv`, 180_000)], 4);
const rars = rarsOf(TITLE);
const postAt = (minute: number, files: FileToPost[], options: Partial<PostOptions> = {}) =>
  post(files, { at: at(minute), ...options });
const counted = (files: FileToPost[]) => files.map((each, n) => ({ ...each, index: n + 1, total: files.length }));
const without = <T>(items: T[], position: number) => items.toSpliced(position, 1);
const alone = (files: FileToPost[], optionsOf: (n: number) => Partial<PostOptions>) =>
  files.flatMap((each, n) => postAt(n / 10, [each], optionsOf(n)));
const rulesUsed = async (indexer: Indexer) =>
  (await indexer.rows('select distinct via from release_merges order by 1')).map(({ via }) => via);

async function indexed(...waves: SampleArticle[][]) {
  const { indexer, server } = await setUp([], { groups });
  for (const wave of waves) {
    server.add(wave);
    await indexer.work();
  }
  return indexer;
}

describe.each([
  ['at once', (...waves: SampleArticle[][]) => indexed(waves.flat())],
  ['in steps', indexed],
])('one title in pieces, scanned %s', (_, index) => {
  const hidden = rarsOf(randomStem(1));
  const scattered = alone(counted([...rars, ...par2Set(TITLE, rars, 1), file(`${TITLE}.nfo`, 500)]), (n) => ({
    from: hex(n),
    groups: [groups[n % 2]!],
  }));
  const shortStem = alone(counted(rarsOf('q7Xk2Zw9')), (n) => ({ from: hex(n) }));
  const inLowerCase = (each: FileToPost) => ({ ...each, name: each.name.toLowerCase() });
  const byYenc = alone(scatter(rars, { keepYencName: true }), (n) => ({ from: hex(n), counter: false }));

  const rotating = postAt(0, plainFiles(TITLE)).map((article, n) => ({ ...article, from: hex(n) }));
  const pooled = rotating.map((article, n) => ({ ...article, from: hex(n % 2) }));
  const sampled = postAt(0, [...rars, file('sample.mkv', 9000)]);

  test.each<[string, SampleArticle[], SampleArticle[]]>([
    ['a poster for each article', rotating.slice(0, -1), rotating.slice(-1)],
    ['a few posters in turn', pooled.slice(0, -3), pooled.slice(-3)],
    ['a sample under a name of its own', sampled.slice(-1), sampled.slice(0, -1)],
    ['a second posting under another total', postAt(0, rars.slice(0, 3)), postAt(300, rars.slice(3))],
    ['a second posting under the same total', postAt(0, rars.slice(0, 2)), postAt(300, rars.slice(2))],
    [
      'a stranger’s fill in another group',
      postAt(0, without(counted(rars), 1)),
      postAt(DAY, [rars[1]!], { from: 'bo', groups: [OTHER_GROUP] }),
    ],
    ['a fill of the first volume', postAt(0, without(counted(rars), 0)), postAt(90, [rars[0]!], { counter: false })],
    ['a fill under a random stem', postAt(0, without(counted(hidden), 2)), postAt(90, [hidden[2]!])],
    [
      'a second posting under a random stem',
      postAt(0, hidden.slice(0, 2)),
      postAt(90, hidden.slice(2), { counter: false }),
    ],
    ['a fill in another letter case', postAt(0, without(counted(rars), 2)), postAt(90, [inLowerCase(rars[2]!)])],
    ['the same under a random stem', postAt(0, without(counted(hidden), 2)), postAt(90, [inLowerCase(hidden[2]!)])],
    ['a poster for each volume of a short random stem', shortStem.slice(0, 6), shortStem.slice(6)],
    ['a poster and a group for each file', scattered.slice(0, 6), scattered.slice(6)],
    ['a title in the yEnc names alone', byYenc.slice(0, 6), byYenc.slice(6)],
  ])('%s', async (__, first, second) => {
    expect(await listed(await index(first, second))).toEqual([{ name: TITLE, ids: idsOf([...first, ...second]) }]);
  });

  test('a fill of a damaged volume takes its place', async () => {
    const [first, fill] = [without(postAt(0, rars), 4), postAt(90, [rars[1]!])];
    expect(await listed(await index(first, fill))).toEqual([
      { name: TITLE, ids: idsOf([...first.toSpliced(3, 2), ...fill]) },
    ]);
  });

  test('a whole posting does not mend another poster’s damaged one', async () => {
    const [first, second] = [without(postAt(0, rars), 4), postAt(90, rars, { from: 'bo' })];
    expect(await listed(await index(first, second))).toEqual([{ name: TITLE, ids: idsOf(second) }]);
  });

  test('scattered files that are posted again under other names are two whole releases', async () => {
    const postings = [0, 300].map((minute) =>
      postAt(minute, scatter(renamedFiles(TITLE), { seed: String(minute) }), { counter: false }),
    );
    const found = await listed(await index(...postings));
    expect(new Set(found)).toEqual(new Set(postings.map((each) => ({ name: TITLE, ids: idsOf(each) }))));
  });

  test('a repost joins the first posting, which is served', async () => {
    const [first, again] = [0, 300].map((minute) => postAt(minute, plainFiles(TITLE)));
    const indexer = await index(first!, again!);
    expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(first!) }]);
    expect(await rulesUsed(indexer)).toEqual(['repost']);
  });

  test.each([true, false])(
    'scattered files that are all posted again are one release (counter: %s)',
    async (counter) => {
      const [first, again] = [0, 300].map((minute) => postAt(minute, scatter(renamedFiles(TITLE)), { counter }));
      expect(await listed(await index(first!, again!))).toEqual([{ name: TITLE, ids: idsOf(first!) }]);
    },
  );
});

test('`readable` leaves the poster out of a key that had none, so that later articles follow', async () => {
  const articles = postAt(0, rars).map((article, n) => ({ ...article, from: hex(n) }));
  const { indexer, server } = await setUp(articles.slice(0, 6));
  await indexer.work('scan', 'readable');
  server.add(articles.slice(6));
  await indexer.work('scan');
  expect(await indexer.count('releases')).toBe(1);
});

test('a sidecar that only its yEnc name shows to be one is folded', async () => {
  const files = scatter([file(`${TITLE}.mkv`), file(`${TITLE}.nfo`, 500)], { keepYencName: true });
  const articles = postAt(0, files, { counter: false });
  expect(await listed(await indexed(articles))).toEqual([{ name: TITLE, ids: idsOf(articles) }]);
});

test('the target is the one with the most files, then the earliest, and waits as long as its youngest member', async () => {
  const stem = randomStem(3);
  const volumes = rarSet(stem, [file('video.mkv', 225_000)], 5);
  const sittings = [volumes.slice(0, 1), volumes.slice(1, 3), volumes.slice(3)];
  const { indexer } = await setUp(
    sittings.flatMap((files, n) => postAt(90 * n, files, { label: n === 2 ? 'Skipper' : '' })),
  );
  await indexer.work('scan', 'settle');
  await indexer.age(20);
  await indexer.work('merge');
  expect(await indexer.rows('select id from releases where merged_into is null')).toEqual([{ id: 2 }]);
  expect(await indexer.count(`pending_releases where release_id = 2 and since > now() - interval '1 day'`)).toBe(1);
});

test('a repost calls for a check', async () => {
  const { indexer } = await setUp([0, 300].flatMap((minute) => postAt(minute, rars)));
  await indexer.work('scan', 'settle');
  await indexer.rows('delete from checks');
  await indexer.work('merge');
  expect(await indexer.rows('select release_id, due_at from checks')).toEqual([{ release_id: 1, due_at: null }]);
});

test('a gap of over 48 hours is bridged by what a later scan finds', async () => {
  const tracks = counted(['01 Amber Sky.mp3', '02 Blue Tide.mp3', '03 Copper Moon.mp3'].map((name) => file(name)));
  const label = 'Fern Trio - Evening Songs 2016';
  const [first, middle, last] = tracks.map((track, n) =>
    postAt(n * 1.5 * DAY, [track], { label, groups: [groups[n % 2]!] }),
  );
  const indexer = await indexed([...first!, ...last!], middle!);
  expect(await listed(indexer)).toEqual([{ name: label, ids: idsOf([...first!, ...middle!, ...last!]) }]);
  expect(await rulesUsed(indexer)).toEqual(['bridge']);
});

test.each<[string, (files: FileToPost[]) => FileToPost[]]>([
  ['their titles', (files) => files],
  ['random subjects', (files) => scatter(files, { keepYencName: true })],
])('films under one counter and %s are listed each by itself', async (_, disguise) => {
  const names = ['Alder.Creek.2018.720p-OWL', 'Birch.Lane.2019.720p-OWL'];
  const indexer = await indexed(postAt(0, disguise(names.map((name) => file(`${name}.mkv`)))));
  expect((await listed(indexer)).map(({ name }) => name)).toEqual(names);
});

test('subjects that say nothing are a repost only once probes have shown the same contents', async () => {
  const names = ['Alder.Creek.2018.720p-OWL', 'Birch.Lane.2019.720p-OWL'];
  const indexer = await indexed(
    [0, 1, 0].flatMap((which, n) =>
      postAt(60 * n, rarSet('video', [file(`${names[which]}.mkv`)], 2), { label: 'Skipper' }),
    ),
  );
  expect((await listed(indexer)).map(({ name }) => name)).toEqual(names);
});

describe('par2', () => {
  const files = scatter(renamedFiles(TITLE));
  const stating = (size: (stated: number) => number) => (article: SampleArticle) => ({
    ...article,
    body: () =>
      Buffer.from(
        article
          .body()!
          .toString('latin1')
          .replace(/(?<=line=\d+ size=)\d+/, (stated) => String(size(+stated))),
        'latin1',
      ),
  });

  test.each<[string, SampleArticle[]]>([
    ['files alternate between groups', alone(files, (n) => ({ counter: false, groups: [groups[n % 2]!] }))],
    ['every yEnc size is too large', postAt(0, files, { counter: false }).map(stating((size) => 7 * size))],
    ['every yEnc size is too small', postAt(0, files, { counter: false }).map(stating(() => 30_000))],
  ])('a set joins its files where %s', async (_, articles) => {
    expect(await listed(await indexed(articles))).toEqual([{ name: TITLE, ids: idsOf(articles) }]);
  });

  test.each([
    ['true', 49_000, (size: number) => size],
    ['false', 70_000, () => 9_000_000],
  ])('a file that starts alike and has another size, stated %s, does not match', async (_, size, stated) => {
    const lookAlike = file('Other.mkv', size, `${TITLE}.mkv`);
    const articles = postAt(0, scatter([...par2Set(TITLE, [file(`${TITLE}.mkv`)]), lookAlike]), { counter: false });
    expect(await rulesUsed(await indexed(articles.map(stating(stated))))).toEqual([]);
  });

  test('a crosspost that is scanned after its probe counts in that group too', async () => {
    const [index, ...volumes] = scatter(renamedFiles(TITLE, 2, 0));
    const crossposted = postAt(0, volumes, { counter: false, groups });
    const own = postAt(0, [index!], { counter: false, groups: [OTHER_GROUP] });
    // With a second match in the first group, only the crosspost's rows in the par2's own group can decide.
    const rival = postAt(0, scatter(volumes, { seed: 'rival' }), { counter: false, from: 'bo' });
    const { indexer, server } = await setUp([], { server: { groups } });
    server.add([...crossposted, ...own, ...rival]);
    await indexer.work();
    await indexer.text('groups:add', OTHER_GROUP, '--since', 'all');
    await indexer.work();
    expect(await listed(indexer)).toContainEqual({ name: TITLE, ids: idsOf([...crossposted, ...own]) });
  });
});

test.each([
  ['what an NZB brought', 'imported = true'],
  ['a stretch', `stretch = '{}'`],
])('no rule joins %s', async (_, mark) => {
  const { indexer } = await setUp([
    ...postAt(0, without(counted(rars), 1)),
    ...postAt(90, [rars[1]!]),
    ...postAt(90, [file('Slate.info.nfo', 500)]),
  ]);
  await indexer.work('scan', 'settle');
  await indexer.rows(`update releases set ${mark} where id = 2`);
  await indexer.work('merge', 'fold');
  expect(await rulesUsed(indexer)).toEqual([]);
});

test('a run of which only the first and last volume are probed is whole', async () => {
  const articles = postAt(
    0,
    scatter(sevenZipSet(randomStem(2), [file(`${TITLE}.mkv`, 180_000)], 5), { keepYencName: true }),
  );
  expect(await listed(await indexed(articles))).toEqual([{ name: TITLE, ids: idsOf(articles) }]);
});

describe('a file that a poster adds to every upload does not join two of them', () => {
  const titles = ['Alder.Creek.2018.720p-OWL', 'Birch.Lane.2019.720p-OWL'];
  const notes = file('Creek.Lane.Notes.nfo', 500);

  test('in a counter run', async () => {
    const uploads = titles.flatMap((title, n) => postAt(300 * n, [...scatter(renamedFiles(title)), notes]));
    expect((await listed(await indexed(uploads))).map(({ name }) => name)).toEqual(titles);
  });

  test('once it is folded into each', async () => {
    const { indexer } = await setUp(
      titles.flatMap((title, n) => postAt(300 * n, [...plainFiles(title), notes], { counter: false })),
    );
    await indexer.work('scan', 'settle', 'fold', 'run');
    expect(await rulesUsed(indexer)).toEqual(['sidecar']);
    expect((await listed(indexer)).map(({ name }) => name)).toEqual(titles);
  });
});

test('a stretch is not joined by hand either', async () => {
  const { indexer } = await setUp([...postAt(0, rars), ...postAt(0, [file('Other.Title.2020.mkv')])]);
  await indexer.work('scan');
  await indexer.rows(`update releases set stretch = '{}' where id = 2`);
  expect(await indexer.attempt('edit', 1, '--join', 2)).toMatchObject({
    code: 2,
    err: expect.stringContaining('stretch'),
  });
});

test('random names under one label are one upload, however slowly they are posted', async () => {
  const label = 'Evening Songs of the Quarry';
  const files = counted(scatter(rarSet('video', [file('video.mkv', 180_000)], 4)));
  const articles = files.flatMap((each, n) => postAt(45 * n, [each], { label }));
  expect(await listed(await indexed(articles))).toEqual([{ name: label, ids: idsOf(articles) }]);
});

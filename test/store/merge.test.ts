import { describe, expect, onTestFinished, test } from 'vitest';
import { par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type SampleArticle, post, type FileToPost, type PostOptions, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { par2Rule } from '../../lib/merge/par2.ts';
import { idsOf, type Indexer, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const TITLE = 'Cedar.Point.2020.720p-OWL';
const OTHER_GROUP = 'alt.binaries.other';
const groups = [SAMPLE_GROUP, OTHER_GROUP];
const WINDOW_MINUTES = 48 * 60;

/** Without counters, only what is inside the files can join them. */
const uncounted = (files: FileToPost[], minute = 0, options: Partial<PostOptions> = {}) =>
  post(files, { at: at(minute), counter: false, ...options });

/** Each file from a poster of its own, under a subject of its own. */
const strangers = (files: FileToPost[], seed = '') =>
  scatter(files, { seed }).map((each) => ({ ...each, from: `${each.subjectName}@example.net` }));

/** A 7z set whose yEnc names keep a random stem, and whose listing alone has the title. */
const stemmed = (title: string, volumes = 3) =>
  scatter(sevenZipSet(randomStem(title), [file(`${title}.mkv`, 25_000 * volumes)], volumes), { keepYencName: true });

async function probed(articles: SampleArticle[]) {
  const { indexer } = await setUp(articles, { groups });
  await indexer.work('scan', 'settle', 'probe');
  return indexer;
}

const merge = (indexer: Indexer) => indexer.json('merge', '--until-idle');
const reasonsIn = ({ notes }) => [...new Set(notes.flatMap(({ reason }) => reason ?? []))];
const rulesUsed = async (indexer: Indexer) =>
  (await indexer.rows('select via from release_merges order by id')).map(({ via }) => via);

describe('incidents', () => {
  test('look-alike test uploads that all match a set’s one file stay apart', async () => {
    const pattern = file('Test.Pattern.bin', 2000);
    const copies = Array.from({ length: 131 }, () => pattern);
    const indexer = await probed(uncounted(strangers([...par2Set('set', [pattern]), ...copies])));
    expect(reasonsIn(await merge(indexer))).toEqual([expect.stringMatching(/matches more than one release/)]);
    expect(await rulesUsed(indexer)).toEqual([]);
  });

  test('a set that many uploads carry joins none of them', async () => {
    const payload = Array.from({ length: 20 }, (_, n) => file(`Fixture.${n}.bin`, 500));
    const [index] = par2Set('set', payload);
    // They are few enough for the limit on files, so the one on holders has to decide.
    const indexer = await probed(uncounted(strangers([payload[0]!, ...Array.from({ length: 64 }, () => index!)])));
    expect(reasonsIn(await merge(indexer))).toEqual([expect.stringMatching(/held by 64 releases/)]);
    expect(await rulesUsed(indexer)).toEqual([]);
  });

  test('a small set does not join a release of far more files', async () => {
    const described = file(`${randomStem(1)}.mkv`, 9000);
    const others = Array.from({ length: 12 }, (_, n) => file(`${randomStem(1)}.${n}.mp3`, 500));
    const indexer = await probed([
      ...post([described, ...others], { at: at(0), label: hex('label') }),
      ...uncounted(strangers(par2Set('set', [described]))),
    ]);
    expect(reasonsIn(await merge(indexer))).toEqual([expect.stringMatching(/14 files are too many/)]);
    expect(await rulesUsed(indexer)).toEqual([]);
  });

  test('an index and its repost both go into the upload', async () => {
    const files = renamedFiles(TITLE);
    const articles = [...uncounted(scatter(files)), ...uncounted(scatter([files[0]!], { seed: 'repost' }), 30)];
    const { indexer } = await setUp(articles);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
    expect(await indexer.count('par2_files')).toBe(3);
  });

  test('a merge that fails is put off, and the others are made', async () => {
    const indexer = await probed(
      ['Alder.Creek', 'Birch.Lane'].flatMap((title) => uncounted(strangers(renamedFiles(title)))),
    );
    await indexer.rows('alter table release_merges add constraint not_the_first check (target_id > 5)');
    const mend = async () => {
      await indexer.rows('alter table release_merges drop constraint if exists not_the_first');
    };
    onTestFinished(mend);
    const { code, err } = await indexer.attempt('merge', '--until-idle');
    expect({ code, err }).toEqual({ code: 0, err: expect.stringMatching(/^[^\n]*release \d+ failed[^\n]*$/) });
    expect(await indexer.count('releases where merged_into is not null')).toBe(4);

    await mend();
    await indexer.age(1);
    await indexer.work('merge');
    expect(await indexer.count('releases where merged_into is null')).toBe(2);
  });

  test('of the releases that match one described file, two are loaded', async () => {
    const pattern = file('Test.Pattern.bin', 2000);
    const indexer = await probed(uncounted(strangers([...par2Set('set', [pattern]), pattern])));
    await indexer.rows(`
      with copies as (
        insert into releases (first_posted, last_posted, poster_hash, file_total, chunked, key, poster, files, ranges)
        select first_posted, last_posted, poster_hash, file_total, chunked, key, poster, files, ranges
        from releases, generate_series(1, 2000) where id = 2 returning id)
      insert into file_hashes (release_id, size, posted_at, file, group_id, hash)
      select id, size, posted_at, file, group_id, hash from copies, file_hashes where release_id = 2`);
    const leads = await par2Rule.leads(indexer.store!.db, [1]);
    expect(leads.map(({ ids }) => ids.length)).toEqual([3]);
  });

  test('a round that is far behind does its share, and the next goes on from there', async () => {
    const titles = ['Alder.Creek', 'Birch.Lane', 'Cedar.Point'];
    const indexer = await probed(titles.flatMap((title) => uncounted(strangers(renamedFiles(title, 1, 0)))));
    for (const merges of [1, 2, 3]) {
      expect(await indexer.json('merge', '--limit', 2)).toMatchObject({ done: 2, stopped: 'limit', workLeft: true });
      expect(await indexer.count('release_merges')).toBe(merges);
    }
  });

  test('an NZB posted under another counter is folded into its upload', async () => {
    const label = 'Harbour Lights S8D1';
    const nzb = post([{ ...file('Harbour.Lights.S8D1.nzb', 900), index: 0, total: 80 }], { at: at(0), label });
    const upload = post(plainFiles('Harbour.Lights.S8D1'), { at: at(1), label });
    const { indexer } = await setUp([...nzb, ...upload]);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: label, ids: idsOf([...nzb, ...upload]) }]);
    expect(await rulesUsed(indexer)).toEqual(['sidecar']);
  });

  test('a target that a merge brings to a settled release is probed', async () => {
    const articles = uncounted(stemmed(TITLE));
    const { indexer, server } = await setUp(articles);
    await indexer.work('scan', 'settle', 'probe');
    expect(await indexer.count(`pending_releases where state = 'unnamed'`)).toBe(3);
    await indexer.work('merge', 'probe');
    expect(server.stats.bodies.slice(3)).toEqual([articles.at(-1)!.messageId]);
    expect(await indexer.rows('select name from catalog')).toEqual([{ name: TITLE }]);
  });

  test('files with a subject each are joined by the stem of their yEnc names', async () => {
    const [one, two] = [uncounted(stemmed('Alder.Creek.2018')), uncounted(stemmed('Birch.Lane.2019'))];
    const { indexer } = await setUp([...one, ...two]);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([
      { name: 'Alder.Creek.2018', ids: idsOf(one) },
      { name: 'Birch.Lane.2019', ids: idsOf(two) },
    ]);
    expect(await rulesUsed(indexer)).toEqual(['stem', 'stem']);
  });
});

describe('counter', () => {
  test('a run is joined before it is probed, named by one article and looked into by another', async () => {
    const articles = post(scatter(renamedFiles(TITLE, 8)), { at: at(0) });
    const { indexer, server } = await setUp(articles);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
    expect(await rulesUsed(indexer)).toEqual(['counter']);
    expect(server.stats.bodies).toEqual([articles[0]!.messageId, expect.any(String)]);
  });

  test.each<[string, Partial<PostOptions>, number]>([
    ['ten minutes later', { at: at(10) }, 1],
    ['after a longer pause', { at: at(10.1) }, 0],
    ['from another poster', { from: 'other@example.net' }, 0],
    ['from another poster with the same CRC-32', { from: 'buckeroo' }, 0],
    ['in another group', { groups: [OTHER_GROUP] }, 0],
  ])('the last file comes %s', async (_, options, merges) => {
    const files = [1, 2, 3].map((index) => ({ ...file(hex(index), 500), index, total: 3 }));
    const start = post(files.slice(0, 2), { at: at(0), secondsApart: 0, from: 'plumless' });
    const { indexer } = await setUp([...start, ...post(files.slice(2), { at: at(0), from: 'plumless', ...options })], {
      groups,
    });
    await indexer.work('scan', 'settle', 'merge');
    expect(await indexer.count('release_merges')).toBe(merges);
  });

  test('runs that overlap are left to their par2 sets', async () => {
    const [one, two] = ['Alder.Creek.2018', 'Birch.Lane.2019'].map((title) =>
      post(scatter(renamedFiles(title)), { at: at(0) }),
    ) as [SampleArticle[], SampleArticle[]];
    const { indexer } = await setUp([...one, ...two]);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ ids: idsOf(one) }, { ids: idsOf(two) }]);
    expect(await rulesUsed(indexer)).toEqual(['par2', 'par2']);
  });
});

describe.each([
  ['par2', scatter(renamedFiles(TITLE, 1, 0))],
  ['stem', stemmed(TITLE, 2)],
])('the reach of the %s rule', (via, [first, second]) => {
  test.each<[string, Partial<PostOptions>, string[]]>([
    ['48 hours later', { at: at(WINDOW_MINUTES) }, [via]],
    ['later still', { at: at(WINDOW_MINUTES + 1) }, []],
    ['in another group', { groups: [OTHER_GROUP] }, via === 'par2' ? [via] : []],
    ['under a counter', { counter: true }, via === 'par2' ? [via] : []],
  ])('the second file comes %s', async (_, options, rules) => {
    const indexer = await probed([...uncounted([first!]), ...uncounted([second!], 0, options)]);
    await indexer.work('merge');
    expect(await rulesUsed(indexer)).toEqual(rules);
  });
});

describe('par2', () => {
  test('episodes take the name that their files share', async () => {
    const episodes = [1, 2, 3].map((n) => file(`Harbour.Lights.S02E0${n}.mkv`, 20_000 + 1000 * n));
    const articles = uncounted(strangers([...par2Set('set', episodes), ...episodes]));
    const { indexer } = await setUp(articles);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: 'Harbour.Lights.S02', ids: idsOf(articles) }]);
  });

  test('a plain repost stays a release of its own', async () => {
    const [first, again] = [0, 60].map((minute) =>
      post(plainFiles(TITLE), { at: at(minute), from: `${minute}@example.net` }),
    );
    const { indexer } = await setUp([...first!, ...again!]);
    await indexer.work();
    expect(new Set((await indexer.nzbs()).map(({ ids }) => ids))).toEqual(new Set([idsOf(first!), idsOf(again!)]));
  });

  test('a release with one file twice does not hide that another release has it too', async () => {
    const pattern = file('Test.Pattern.bin', 2000);
    const indexer = await probed([
      ...uncounted(strangers(par2Set('set', [pattern]))),
      ...uncounted(strangers([pattern], 'one'), 1),
      ...uncounted(strangers([pattern], 'other'), 2),
    ]);
    await indexer.rows(`
      insert into file_hashes (release_id, size, posted_at, file, group_id, hash)
      select release_id, size, posted_at, 1, group_id, hash from file_hashes where release_id = 2`);
    await indexer.rows('update file_hashes set posted_at = posted_at + 1 where release_id = 3');
    await indexer.work('merge');
    expect(await rulesUsed(indexer)).toEqual([]);
  });

  test('late files and late articles follow the merge', async () => {
    const articles = uncounted(scatter(renamedFiles(TITLE)));
    const { indexer, server } = await setUp(articles.slice(0, -4));
    await indexer.work();
    expect(await indexer.nzbs()).toEqual([]);
    server.add(articles.slice(-4));
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
  });
});

describe('fold', () => {
  const nfo = (minute: number, options = {}) =>
    uncounted([file('Cedar.Point.info.nfo', 900)], minute, { from: 'plumless', ...options });
  const upload = post(plainFiles(TITLE, 1), { at: at(0), secondsApart: 0, from: 'plumless' });

  test.each<[string, SampleArticle[], string[]]>([
    ['ten minutes before', nfo(-10), ['sidecar']],
    ['ten minutes after', nfo(10), ['sidecar']],
    ['earlier', nfo(-10.1), []],
    ['later', nfo(10.1), []],
    ['from another poster', nfo(0, { from: 'other@example.net' }), []],
    ['from another poster with the same CRC-32', nfo(0, { from: 'buckeroo' }), []],
    ['in another group', nfo(0, { groups: [OTHER_GROUP] }), []],
  ])('a sidecar comes %s', async (_, sidecar, rules) => {
    const { indexer } = await setUp([...upload, ...sidecar], { groups });
    await indexer.work('scan', 'settle', 'fold');
    expect(await rulesUsed(indexer)).toEqual(rules);
  });

  test('a sidecar that came first waits for its upload, and does not name it', async () => {
    const sidecar = nfo(-1);
    const { indexer, server } = await setUp(sidecar);
    await indexer.work('scan', 'settle', 'fold');
    server.add(upload);
    await indexer.work('scan', 'settle', 'fold');
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf([...sidecar, ...upload]) }]);
  });

  test('a par2 that is folded in by its counter names nothing, and leaves once probes show it to be of other files', async () => {
    const unnamed = post([file(`${randomStem(1)}.mkv`)], { at: at(0) });
    const [index] = par2Set('Birch.Lane.2019', [file('Birch.Lane.2019.mkv', 70_000)]);
    const { indexer } = await setUp([...unnamed, ...post([{ ...index!, index: 0 }], { at: at(1) })]);
    await indexer.work('scan', 'settle', 'fold');
    expect(await rulesUsed(indexer)).toEqual(['sidecar']);
    expect(await indexer.count('catalog where name is not null')).toBe(0);
    await indexer.work();
    expect(await indexer.count('releases where merged_into is not null')).toBe(0);
  });

  test('a par2 of other files leaves also where its host has since gone into another release', async () => {
    const small = post([file(`${randomStem(2)}.mkv`, 9000)], { at: at(-60) });
    const unnamed = post([file(`${randomStem(1)}.mkv`)], { at: at(0) });
    const [index] = par2Set('Birch.Lane.2019', [file('Birch.Lane.2019.mkv', 170_000)]);
    const { indexer } = await setUp([...small, ...unnamed, ...post([{ ...index!, index: 0 }], { at: at(1) })]);
    await indexer.work('scan', 'settle', 'fold');
    const roots = await indexer.rows('select id from releases where merged_into is null order by first_posted');
    await indexer.text('edit', String(roots[0].id), '--join', String(roots[1].id));
    await indexer.work();
    expect(await indexer.rows('select merged_via from releases where merged_into is not null')).toEqual([
      { merged_via: 'operator' },
    ]);
  });

  test('a folded sidecar that gets a payload is an upload of its own again', async () => {
    const [index, ...rest] = post(plainFiles('Cedar.Point.Returns', 1), { at: at(1), from: 'plumless' });
    const { indexer, server } = await setUp([...upload, index!]);
    await indexer.work('scan', 'settle', 'fold');
    expect(await rulesUsed(indexer)).toEqual(['sidecar']);
    server.add(rest);
    await indexer.work('scan', 'settle', 'fold');
    expect(await indexer.nzbs()).toMatchObject([{ ids: idsOf(upload) }, { ids: idsOf([index!, ...rest]) }]);
  });
});

test('a dry run changes nothing, and its plan is what the real run does', async () => {
  const from = (poster: string) => ({ from: `${poster}@example.net` });
  const indexer = await probed([
    ...post(scatter(renamedFiles('Alder.Creek.2018')), { at: at(0), ...from('ann') }),
    ...uncounted(strangers(renamedFiles('Birch.Lane.2019'))),
    ...uncounted(stemmed('Cedar.Point.2020'), 0, from('bo')),
    ...post(plainFiles('Dune.Road.2021'), { at: at(0), ...from('cy') }),
    ...uncounted([file('Dune.Road.info.nfo', 900)], 0, from('cy')),
  ]);
  for (const verb of ['merge', 'fold']) {
    const before = await indexer.snapshot();
    const { done, counts, notes } = await indexer.json(verb, '--dry-run');
    expect(await indexer.snapshot()).toEqual(before);
    expect(await indexer.json(verb)).toMatchObject({ done, counts, notes });
  }
  expect(await rulesUsed(indexer)).toEqual(['counter', 'par2', 'stem', 'sidecar']);
});

describe('schemes of obfuscation', () => {
  const stem = randomStem('scheme');
  const rars = rarSet(stem, [file(`${TITLE}.mkv`, 90_000)], 3);
  const inTurn = (index: number) => [groups[index % groups.length]!];
  const prefixed = rars.map((rar, n) => ({ ...rar, subjectName: hex(n), yencName: `${stem}-${hex(n).slice(0, 12)}` }));

  test.each<[string, SampleArticle[]]>([
    ['one random stem', post(rars, { at: at(0) })],
    [
      'poster and group change with every article',
      post(rars, { at: at(0) }).map((article, n) => ({ ...article, from: `${hex(n)}@example.net`, groups: inTurn(n) })),
    ],
    ['each file in another group', rars.flatMap((rar, n) => uncounted([rar], 0, { groups: inTurn(n) }))],
    ['a random name for each file, under a counter', post(scatter(rars), { at: at(0) })],
    ['a random subject for each file, and a shared yEnc stem', uncounted(scatter(rars, { keepYencName: true }))],
    ['a random subject for each file, and a shared yEnc prefix', uncounted(prefixed)],
    ['subject, poster and yEnc name all random for each file', uncounted(strangers(renamedFiles(TITLE)))],
  ])('%s', async (_, articles) => {
    const { indexer } = await setUp(articles, { groups });
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
  });
});

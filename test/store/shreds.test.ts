import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type SampleArticle, post, type FileToPost, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { postShreds, type ShredOptions } from '../../lib/demo/shred.ts';
import { STRETCH_CAP } from '../../lib/derive/stretches.ts';
import { partition } from '../../lib/lists.ts';
import { listed, type Upload, whole } from '../support/feeds.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
import { BODY, on, OVERVIEW, say, startServer } from '../support/server.ts';
import { at, file, hex, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const TITLE = 'Lantern.Parade.2024.1080p-HERON';
const OTHER = 'Gravel.Choir.2023.720p-HERON';
const OTHER_GROUP = 'alt.binaries.other';
/** 41 articles. */
const VIDEO_BYTES = 810_000;

function withPar2(title: string, payload: FileToPost[] = [file(`${title}.mkv`, VIDEO_BYTES)]) {
  return [...payload, ...par2Set(title, payload, 2)];
}

function shredded(name = TITLE, options: Partial<ShredOptions> = {}, files = withPar2(name)): Upload {
  return { name, articles: postShreds(files, { at: at(0), ...options }) };
}

function locked(options: Partial<ShredOptions> = {}) {
  const stem = randomStem('locked');
  const volumes = rarSet(stem, [file(`${stem}.mkv`, 2 * VIDEO_BYTES)], 3, { encryptedHeaders: true });
  return postShreds(withPar2(stem, volumes), { at: at(0), ...options });
}

const stretches = (indexer: Indexer) =>
  indexer.rows('select first_posted, last_posted, ranges, stretch from releases where stretch is not null order by 1');
const stampOf = ({ messageId }: SampleArticle) => Number(/-(\d+)@/.exec(messageId)![1]);

/** Large enough to pass for full articles where subjects have counters. */
const LARGE_ARTICLE = 60_000;
const LARGE_FILES = withPar2(TITLE, [file(`${TITLE}.mkv`, 40.5 * LARGE_ARTICLE)]);

test.each(['stamp', 'total', 'counter'] as const)(
  'shreds with a %s are listed in order, for about two probes a file',
  async (mode) => {
    const upload = shredded(TITLE, { mode, articleSize: LARGE_ARTICLE }, LARGE_FILES);
    const { indexer, server } = await setUp(upload.articles);
    await indexer.work('scan');
    expect(await indexer.count('releases')).toBe(1);
    await indexer.work();

    expect(await listed(indexer)).toEqual(whole([upload]));
    const bodies = new Map(
      upload.articles.map(({ messageId, body }) => [messageId, body()!.toString('latin1', 0, 200)]),
    );
    for (const { subject, ids } of (await indexer.nzbs())[0]!.files) {
      const lines = ids.map((id) => /part=(\d+) .* name=(\w+)/.exec(bodies.get(id)!)!);
      expect(lines.map(([, part]) => Number(part))).toEqual(ids.map((_, index) => index + 1));
      expect(subject).toContain(`"${lines[0][2]}"`);
    }
    expect(server.stats.bodies.length).toBeLessThanOrEqual(2 * LARGE_FILES.length + 1);
  },
);

test.each(['total', 'counter'] as const)(
  'shreds with a %s come out the same however the scans cut them',
  async (mode) => {
    const upload = shredded(TITLE, { mode, articleSize: LARGE_ARTICLE }, LARGE_FILES);
    const { indexer, server } = await setUp();
    for (const [from, to] of [
      [0, 3],
      [3, 30],
      [30, 41],
      [41, Infinity],
    ]) {
      server.add(upload.articles.slice(from, to));
      await indexer.work('scan');
    }
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([upload]));
    expect(await indexer.count('releases')).toBe(1 + LARGE_FILES.length);
  },
);

test('a stretch is the same in one batch, in several, and read again', async () => {
  const { articles } = shredded();
  const { indexer: atOnce } = await setUp(articles);
  await atOnce.work('scan');
  const gist = async (indexer: Indexer) =>
    (await stretches(indexer)).map(({ stretch, ...rest }) => ({ ...rest, ...(stretch as object), targets: null }));
  const expected = await gist(atOnce);

  const { indexer } = await setUp(articles);
  for (let scans = 0; scans < 6; scans++) await indexer.text('scan', '--limit', 10);
  await indexer.text('sweep', SAMPLE_GROUP, '--since', 'all', '--until-idle');
  expect(await gist(indexer)).toEqual(expected);
});

test('shreds that show no order are only counted', async () => {
  const { articles } = shredded(TITLE, { mode: 'nothing' });
  const { indexer, server } = await setUp(articles);
  await indexer.work();
  expect([await indexer.count('releases'), server.stats.bodies]).toEqual([0, []]);
  expect(await indexer.rows(`select value from counters where name = 'hopeless-articles'`)).toEqual([
    { value: articles.length },
  ]);
});

test('short texts whose Message-IDs have stamps are no shreds, unless they lie within a stretch', async () => {
  const { articles } = shredded(TITLE, { articleSize: LARGE_ARTICLE }, LARGE_FILES);
  const [small, full] = partition(articles, ({ bytes }) => bytes < 10_000);
  const under = (subject: string) => (article: SampleArticle) => ({ ...article, subject });
  const texts = ['test', 'Re: thanks', 'Wonderful, many thanks!'].map((subject, index) =>
    under(subject)(postShreds([file(subject, 600)], { at: at(-60 + index) })[0]!),
  );
  const { indexer, server } = await setUp([...texts, ...full.map(under('word'))]);
  await indexer.work('scan');
  server.add(small.map(under('word')));
  await indexer.work('scan');
  expect(await stretches(indexer)).toMatchObject([{ stretch: { articles: articles.length } }]);
  expect(await indexer.rows(`select sum(value)::int from counters where name = 'skipped'`)).toEqual([{ sum: 3 }]);
});

test('an ordinary upload whose posters and groups rotate is not taken for the shreds beside it', async () => {
  const upload = shredded(TITLE, { mode: 'counter' });
  const rotating = post(scatter(renamedFiles(OTHER)), { at: at(0), counter: false }).map((article, index) => ({
    ...article,
    from: `${hex(index)}@example.net`,
    groups: [`alt.binaries.g${index % 3}`],
  }));
  const groups = ['alt.binaries.g0', 'alt.binaries.g1', 'alt.binaries.g2'];
  const beside = upload.articles.map((article) => ({ ...article, groups: [groups[0]!] }));
  const { indexer } = await setUp([...beside, ...rotating], { groups });
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([{ name: OTHER, articles: rotating }, upload]));
});

test('a locked upload is dropped after a few probes, and show says so', async () => {
  const articles = locked();
  const { indexer, server } = await setUp(articles);
  await indexer.work();
  expect(await indexer.count('releases')).toBe(1);
  expect(server.stats.bodies.length).toBeLessThan(8);
  expect(await indexer.rows('select state, klass from pending_releases')).toEqual([{ state: 'unnamed', klass: 72 }]);
  expect((await indexer.attempt('show', articles[20]!.messageId)).out).toContain('no name and no open archive');
});

test('a locked upload does not cost its neighbour, and stays out of the catalog', async () => {
  const upload = shredded(TITLE, { at: at(0.1) });
  const { indexer } = await setUp([...locked(), ...upload.articles]);
  await indexer.work();
  expect(await stretches(indexer)).toHaveLength(1);
  expect(await listed(indexer)).toEqual(whole([upload]));
  expect(await indexer.count('catalog')).toBe(1);
});

/** Ends a 7z set as a locked one does: in a header that is packed with AES. */
function lock(volumes: FileToPost[]) {
  const header = Buffer.from('17060001091000070b0100012406f107010213000c100000', 'hex');
  const { data } = volumes.at(-1)!;
  header.copy(data, data.length - header.length);
}

test.each([
  ['An open', 1],
  ['A locked', 0],
])('%s 7z without par2 is judged by its end', async (_, count) => {
  const volumes = sevenZipSet(randomStem(TITLE), [file(`${TITLE}.mkv`, 4 * VIDEO_BYTES)], 4);
  if (count === 0) lock(volumes);
  const upload = shredded(
    TITLE,
    {},
    volumes.map((volume) => ({ ...volume, yencName: volume.name })),
  );
  const { indexer } = await setUp(upload.articles);
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload].slice(0, count)));
  expect(await indexer.count('assembled_files')).toBe(4 * count);
});

test("an encrypted 7z is known by its end among another poster's files that end in the same size", async () => {
  const volumes = sevenZipSet(randomStem(TITLE), [file(`${TITLE}.mkv`, 21 * LARGE_ARTICLE)], 2);
  lock(volumes);
  const rest = volumes[1]!.data.length % LARGE_ARTICLE;
  const others = Array.from({ length: 20 }, (_, index) => file(hex(index), LARGE_ARTICLE + rest));
  const options = { mode: 'total', articleSize: LARGE_ARTICLE } as const;
  const { indexer } = await setUp(shredded(TITLE, options, [volumes[0]!, ...others, volumes[1]!]).articles);
  await indexer.work();
  expect([await indexer.count('shred_answers'), await indexer.count('assembled_files')]).toEqual([3, 0]);
});

test.each([
  [
    '7z volumes, the last one first',
    () =>
      sevenZipSet(randomStem(TITLE), [file(`${TITLE}.mkv`, 4 * VIDEO_BYTES)], 4)
        .map((volume) => ({ ...volume, yencName: volume.name }))
        .reverse(),
  ],
  [
    'a par2 set without a name, then an open rar',
    () => withPar2(randomStem(TITLE), rarSet(randomStem(TITLE), [file(`${TITLE}.mkv`, VIDEO_BYTES)], 1)).reverse(),
  ],
])('a stretch that begins with %s is promising', async (_, files) => {
  const upload = shredded(TITLE, {}, files());
  const { indexer } = await setUp(upload.articles);
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
});

test('an upload without a par2 index is named by its smallest recovery volume', async () => {
  const files = LARGE_FILES.filter(({ name }) => name !== `${TITLE}.par2`);
  const upload = shredded(TITLE, { mode: 'counter', articleSize: 50_000 }, files);
  const { indexer } = await setUp(upload.articles);
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
});

test('an upload whose par2 set follows after a pause is whole', async () => {
  const [video, ...par2] = withPar2(TITLE);
  const articles = [
    ...postShreds([video!], { at: at(0) }),
    ...par2.flatMap((each, n) => postShreds([each], { at: at(2 + n) })),
  ];
  const { indexer } = await setUp(articles);
  await indexer.work();
  expect(await stretches(indexer)).toHaveLength(1 + par2.length);
  expect(await listed(indexer)).toEqual(whole([{ name: TITLE, articles }]));
});

test.each(['stamp', 'counter'] as const)(
  'with a %s, a further provider fills in the gaps, though it has its own',
  async (mode) => {
    const upload = shredded(TITLE, { mode, articleSize: LARGE_ARTICLE }, LARGE_FILES);
    const second = await startServer([], { firstNumber: 5e9 });
    second.add(upload.articles.toSpliced(25, 1));
    const { indexer } = await setUp(upload.articles.toSpliced(10, 4), { settings: { NNTP_URL_2: second.url } });
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([upload]));
  },
);

test.each(['stamp', 'counter'] as const)(
  'with a %s, a further provider adds a file of which most is missing',
  async (mode) => {
    const upload = shredded(TITLE, { mode, articleSize: LARGE_ARTICLE }, LARGE_FILES);
    const second = await startServer([], { firstNumber: 5e9 });
    second.add(upload.articles);
    const { indexer } = await setUp(upload.articles.toSpliced(12, 25), { settings: { NNTP_URL_2: second.url } });
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([upload]));
  },
);

test('a further provider adds no file that has gaps there too', async () => {
  const { articles } = shredded(TITLE, { articleSize: LARGE_ARTICLE }, LARGE_FILES);
  const second = await startServer([], { firstNumber: 5e9 });
  second.add(articles.toSpliced(20, 1));
  const filesWith = async (settings: Record<string, string>) => {
    const { indexer } = await setUp(articles.toSpliced(12, 25), { settings });
    await indexer.work();
    return indexer.count('assembled_files');
  };
  expect(await filesWith({ NNTP_URL_2: second.url })).toBe(await filesWith({}));
});

test('where dates are set back, a further provider adds no upload from another hour', async () => {
  const backdated = ({ articles }: Upload) =>
    articles.map((article) => ({ ...article, date: new Date(stampOf(article) - 600_000).toUTCString() }));
  const upload = shredded();
  const second = await startServer([], { firstNumber: 5e9 });
  second.add([...backdated(upload), ...backdated(shredded(OTHER, { at: at(60) }))]);
  const { indexer } = await setUp(backdated(upload).toSpliced(10, 4), { settings: { NNTP_URL_2: second.url } });
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
});

test('an upload across the cap of a stretch is whole', async () => {
  const upload = shredded();
  const { indexer } = await setUp(upload.articles, { server: { firstNumber: STRETCH_CAP - 20 } });
  await indexer.work();
  expect(await stretches(indexer)).toHaveLength(2);
  expect(await listed(indexer)).toEqual(whole([upload]));
});

test('a file that spans more than a cap of a busy group is whole, though only its par2 set is promising', async () => {
  const upload = shredded(TITLE, {}, withPar2(TITLE, [file(`${TITLE}.mkv`, 3.2 * VIDEO_BYTES)]));
  const others = Array.from({ length: 900 }, () => ({ ...upload.articles[0]!, subject: hex(0), messageId: 'a@b' }));
  const busy = upload.articles.flatMap((article) => [article, ...others]);
  const { indexer } = await setUp(busy, { server: { firstNumber: STRETCH_CAP - 10_000 } });
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
});

test('walks of one upload that run side by side fetch nothing twice', async () => {
  const groups = [SAMPLE_GROUP, OTHER_GROUP];
  const { indexer, server } = await setUp(shredded(TITLE, { groups }).articles, { groups });
  for (const verb of ['scan', 'settle', 'probe']) await indexer.work(verb);
  const looked = server.stats.bodies.length;
  await indexer.work('assemble');
  const fetched = server.stats.bodies.slice(looked);
  expect(fetched.length).toBeGreaterThan(0);
  expect(fetched).toEqual([...new Set(fetched)]);
});

test('a sweep and a crosspost give no duplicate, and a sweep costs no probe', async () => {
  const groups = [SAMPLE_GROUP, OTHER_GROUP];
  const upload = shredded(TITLE, { groups });
  const { indexer, server } = await setUp(upload.articles, { groups });
  await indexer.work();
  const probes = server.stats.bodies.length;
  await indexer.text('sweep', SAMPLE_GROUP, '--since', 'all', '--until-idle');
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
  expect((await indexer.nzbs())[0]!.files[0].groups.toSorted()).toEqual(groups.toSorted());
  expect(server.stats.bodies).toHaveLength(probes);
});

test('articles that come late take their places in the file', async () => {
  const upload = shredded();
  const inOrder = upload.articles.toSorted((a, b) => stampOf(a) - stampOf(b));
  const late = [inOrder[0]!, inOrder[17]!];
  const { indexer, server } = await setUp(upload.articles.filter((article) => !late.includes(article)));
  await indexer.work();
  server.add(late);
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
  const video = (await indexer.nzbs())[0]!.files.find(({ ids }) => ids.length > 40);
  expect(video.ids).toEqual(inOrder.slice(0, 41).map(({ messageId }) => messageId));
});

describe('assemble', () => {
  async function promising(traits: Parameters<typeof on>[1][] = []) {
    const upload = shredded();
    const { indexer, server } = await setUp(upload.articles, { traits });
    await indexer.work('scan', 'settle', 'probe');
    return { indexer, server, upload, looked: server.stats.bodies.length };
  }

  test('shows its plan in a dry run, and fetches and changes nothing', async () => {
    const { indexer, server, upload, looked } = await promising();
    const before = await indexer.snapshot();
    expect(await indexer.text('assemble', '--dry-run')).toContain(`${upload.articles.length} shreds`);
    expect(await indexer.snapshot()).toEqual(before);
    expect(server.stats.bodies).toHaveLength(looked);
  });

  test('gets further with each run that has no time for a whole stretch, and fetches nothing twice', async () => {
    const { indexer, server, upload, looked } = await promising([on(BODY, (_, next) => sleep(320).then(next))]);
    let runs = 0;
    while ((await indexer.count(`tasks where task = 'assemble'`)) > 0 && runs++ < 20)
      await indexer.text('assemble', '--max-seconds', 0.3);
    const fetched = server.stats.bodies.slice(looked);
    expect([runs > 2, runs < 20, new Set(fetched).size]).toEqual([true, true, fetched.length]);
    await indexer.work('merge');
    expect(await listed(indexer)).toEqual(whole([upload]));
  });

  test.each([
    ['its articles', BODY, '430 no such article'],
    ['its headers', OVERVIEW, '423 no articles in that range'],
  ])('quietly tries a stretch again while the server lacks %s', async (_, command, reply) => {
    let isMissing = false;
    const { indexer, upload } = await promising([
      on(command, (exchange, next) => (isMissing ? say(reply)(exchange, next) : next())),
    ]);
    isMissing = true;
    const putOff = { code: 0, out: expect.stringContaining('put off'), err: '' };
    expect(await indexer.attempt('assemble')).toMatchObject(putOff);
    expect(await indexer.text('assemble')).not.toContain('put off');
    await indexer.age(1);
    expect(await indexer.attempt('assemble')).toMatchObject(putOff);
    isMissing = false;
    await indexer.attempt('status', '--retry');
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([upload]));
  });
});

test('prune takes a dropped stretch though a release still waits for its probe', async () => {
  const { indexer, server } = await setUp(locked());
  await indexer.work();
  server.add(post([file(hex('waiting'), VIDEO_BYTES)], { at: at(60) }));
  await indexer.work('scan', 'settle');
  await indexer.age(8);
  await indexer.work('prune');
  expect(await indexer.rows('select state from pending_releases')).toEqual([{ state: 'waiting' }]);
});

test('show finds a shred in its release, and prune takes the stretch and its answers but leaves the release', async () => {
  const upload = shredded();
  const { indexer } = await setUp(upload.articles);
  await indexer.work();
  expect(await indexer.text('show', upload.articles[20]!.messageId)).toContain(TITLE);
  await indexer.age(8);
  await indexer.work('prune');
  expect([await stretches(indexer), await indexer.count('shred_answers')]).toEqual([[], 0]);
  expect(await listed(indexer)).toEqual(whole([upload]));
});

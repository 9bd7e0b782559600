import { describe, expect, test, vi } from 'vitest';
import { loadGroups } from '../../lib/db/groups.ts';
import { type SampleArticle, post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { postShreds } from '../../lib/demo/shred.ts';
import { refusedRanges, retryGaps } from '../../lib/headers/gaps.ts';
import { prepare } from '../../lib/headers/store.ts';
import { Job } from '../../lib/jobs/job.ts';
import { partition } from '../../lib/lists.ts';
import { scan } from '../../lib/scan/scan.ts';
import { Writer } from '../../lib/scan/writer.ts';
import { MIB } from '../../lib/units.ts';
import { articlesOf, chatter, episode, episodes, header, listed, whole } from '../support/feeds.ts';
import { contextOn, idsOf, NO_LIMIT, scratch, setUp } from '../support/indexer.ts';
import { lowMark, on, OVERVIEW, record, reset, rewrite, startServer, type Trait } from '../support/server.ts';
import { at, file, hex, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

/** Leaves the rows of these articles out of the overview, for as long as they are in the set. */
function withheld(articles: SampleArticle[]) {
  const ids = new Set(articles.map(({ messageId }) => `<${messageId}>`));
  const trait = on(
    OVERVIEW,
    rewrite((reply) =>
      reply
        .split('\r\n')
        .filter((line) => !ids.has(line.split('\t')[4]!))
        .join('\r\n'),
    ),
  );
  return { ids, trait };
}

/** Fails every overview that would have one of these articles. */
function refusing(articles: SampleArticle[], fail: Trait = () => '403 internal fault\r\n') {
  const ids = new Set(articles.map(({ messageId }) => messageId));
  const trait = on(OVERVIEW, async (exchange, next) => {
    const reply = await next();
    return [...ids].some((id) => Buffer.from(reply).includes(id)) ? fail(exchange, next) : reply;
  });
  return { ids, trait };
}

describe('rows that reach the overview late', () => {
  test('are asked for by the next runs, and then from the server, so that `name` has them too', async () => {
    const uploads = episodes(2, ['plain', 'hidden']);
    const late = withheld(articlesOf(uploads).filter((_, index) => index % 3 === 1));
    const { indexer } = await setUp(articlesOf(uploads), { traits: [late.trait], settings: { CORPUS_DIR: scratch() } });
    await indexer.work('scan', 'scan');
    late.ids.clear();
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
    expect(await indexer.count('overview_gaps')).toBe(0);
    expect(await indexer.rows(`select value from counters where name = 'headers'`)).toEqual([
      { value: articlesOf(uploads).length },
    ]);
  });

  test('are asked for less and less often, and given up after an hour; a sweep on request then mends the corpus', async () => {
    const [commands, upload] = [[] as string[], episode(1, 'hidden')];
    const late = withheld(upload.articles.slice(3, 5));
    const traits = [record(commands), late.trait];
    const { indexer } = await setUp(upload.articles, { traits, settings: { CORPUS_DIR: scratch() } });
    const asked = () => commands.filter((command) => command === 'OVER 4-5').length;
    await indexer.work(...Array.from({ length: 7 }, () => 'scan'));
    expect(asked()).toBe(4);
    await indexer.age(0.05);
    await indexer.work('scan');
    expect([asked(), await indexer.count('overview_gaps')]).toEqual([5, 0]);

    late.ids.clear();
    await indexer.text('sweep', SAMPLE_GROUP, '--since', 'all');
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([upload]));
  });

  test('do not pile up long replies that hold none of them', async () => {
    const { indexer } = await setUp();
    const job = new Job(contextOn(indexer.store!, indexer.environment), scan, NO_LIMIT);
    const [writer, [group]] = [new Writer(job), await loadGroups(job.db)];
    const progress = vi.fn(() => Promise.resolve());
    const harvest = { ...prepare(group!, []), unparsable: 0, gaps: [], progress };
    for (let reply = 0; reply < 6; reply++) await writer.add({ ...harvest, lines: Buffer.alloc(5 * MIB) });
    const storedEarly = progress.mock.calls.length;
    await writer.flush();
    expect(storedEarly).toBeGreaterThanOrEqual(4);
  });

  test('are not looked for deep in the backfill', async () => {
    const old = chatter(1500, [-9000, -3000]);
    const { indexer } = await setUp([...old, ...chatter(10)], { traits: [withheld(old.slice(100, 110)).trait] });
    await indexer.work('scan');
    expect(await indexer.count('overview_gaps')).toBe(0);
  });
});

test('a server that ends each reply after 120 rows loses none, however deep in the backfill', async () => {
  const upload = episode(1);
  const capped = on(
    OVERVIEW,
    rewrite((reply) => reply.replace(/^((?:.*\r\n){121})[^]*(\.\r\n)$/, '$1$2')),
  );
  const { indexer } = await setUp([...chatter(300, [-9, -8]), ...upload.articles, ...chatter(1300, [600, 601])], {
    traits: [capped],
  });
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
});

describe('a range that always fails', () => {
  test.each<[string, Trait | undefined]>([
    ['with an error', undefined],
    ['by hanging up', reset],
  ])('%s is narrowed down, set aside, passed, and read once it works', async (_, fail) => {
    const uploads = episodes(3, ['plain', 'plain', 'hidden']);
    const cursed = refusing([uploads[1]!.articles[5]!], fail);
    const { indexer } = await setUp(articlesOf(uploads), { traits: [cursed.trait] });
    expect(await indexer.attempt('run', '--until-idle')).toMatchObject({
      code: 0,
      err: expect.stringMatching(/1 of the rows .* set aside/),
    });
    expect(await listed(indexer)).toEqual(expect.arrayContaining(whole([uploads[0]!, uploads[2]!])));
    await indexer.work('scan');
    const number = uploads[0]!.articles.length + 6;
    expect(await refusedRanges(indexer.store!.db)).toMatchObject([
      { group: SAMPLE_GROUP, ranges: 1, from: number, to: number },
    ]);

    cursed.ids.clear();
    expect(await indexer.json('scan')).toMatchObject({ done: 0 });
    expect(await retryGaps(indexer.store!.db)).toBe(1);
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
    expect(await indexer.count('overview_gaps')).toBe(0);
  });

  test('may be long, and at the very end of the group', async () => {
    const [upload, bad] = [episode(1), chatter(900, [40, 50])];
    const commands: string[] = [];
    const refuse = on(OVERVIEW, ({ command }, next) =>
      Number(command.split('-')[1]) > upload.articles.length ? '403 fault\r\n' : next(),
    );
    const { indexer } = await setUp([...upload.articles, ...bad], { traits: [record(commands), refuse] });
    expect(await indexer.attempt('run', '--until-idle')).toMatchObject({ code: 0 });
    expect(await listed(indexer)).toEqual(whole([upload]));
    expect(commands.length).toBeLessThan(300);
  });
});

describe('a high mark that falls', () => {
  test('is no renumbering where the server is only behind', async () => {
    let lag = 0;
    const articles = chatter(40);
    const behind = withheld([]);
    const marks = on(
      /^GROUP/,
      rewrite((reply) => reply.replace('40 1 40', `${40 - lag} 1 ${40 - lag}`)),
    );
    const { indexer } = await setUp(articles, { traits: [marks, behind.trait] });
    await indexer.work('scan');
    lag = 5;
    for (const { messageId } of articles.slice(-lag)) behind.ids.add(`<${messageId}>`);
    expect(await indexer.json('scan')).toMatchObject({ done: 0 });
    expect(await indexer.rows('select numbering, high from newsgroups')).toEqual([{ numbering: 1, high: 40 }]);
  });

  test('may have been far too high before, and the posts below it are still read', async () => {
    const uploads = episodes(2, ['plain']);
    const tooHigh = on(
      /^GROUP/,
      rewrite((reply) => (isWrong ? `211 9000000 1 9000000 ${SAMPLE_GROUP}\r\n` : reply)),
    );
    let isWrong = false;
    const { indexer, server } = await setUp(uploads[0]!.articles, { traits: [tooHigh] });
    for (isWrong of [false, true]) await indexer.work('scan');
    isWrong = false;
    server.add(uploads[1]!.articles);
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('is one where the articles say so, on the same server', async () => {
    const uploads = episodes(3, ['plain']);
    const { indexer } = await setUp(articlesOf(uploads.slice(0, 2)), { server: { firstNumber: 1000 } });
    await indexer.work('scan');
    const renumbered = await startServer();
    renumbered.add(articlesOf(uploads));
    indexer.environment.NNTP_URL = renumbered.url;
    await indexer.rows(`update newsgroups set server = '${new URL(renumbered.url).host}'`);
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });
});

test.each([3, 1000])('a backdated run, read %i at a time, takes the time of its neighbours', async (limit) => {
  const forged = post([file('Old.Owl.2019.720p-WREN.mkv', 300_000)], { at: at(-500_000), from: 'forger@example.net' });
  const { indexer } = await setUp([...chatter(4, [0, 1]), ...forged, ...chatter(4, [2, 3])]);
  while ((await indexer.json('run', '--limit', limit)).workLeft);
  const nzbs = await indexer.nzbs();
  expect(nzbs).toMatchObject([{ ids: idsOf(forged) }]);
  expect(Math.abs(nzbs[0]!.files[0].date - +at(1) / 1000)).toBeLessThan(300);
});

test('a backfill that ends between two albums under one label deals their files again', async () => {
  const album = (titles: string[], minutes: number) =>
    titles.map((title, n) =>
      header(
        `Larch Quartet - Complete Works (2019) [${n + 1}/3] - "0${n + 1} - ${title}.flac" yEnc (1/1)`,
        minutes + n,
      ),
    );
  const albums = [album(['Dawn', 'Noon', 'Dusk'], 0).toSpliced(1, 1), album(['Rain', 'Hail', 'Snow'], 3).slice(0, 2)];
  const { indexer } = await setUp(albums.flat());
  await indexer.text('scan', '--limit', 3);
  expect(await indexer.count('releases')).toBe(1);
  await indexer.work();
  expect((await indexer.nzbs('--hidden')).map(({ ids }) => ids.join()).sort()).toEqual(
    albums.map((each) => idsOf(each).join()).sort(),
  );
});

test('a repost of a hidden upload is read again without the first posting', async () => {
  const first = episode(1, 'hidden').articles;
  const second = first.map((article) => ({
    ...article,
    messageId: `again.${article.messageId}`,
    date: new Date(Date.parse(article.date) + 60_000).toUTCString(),
  }));
  const { indexer } = await setUp([...first, ...second]);
  await indexer.work();
  const [nzb, ...others] = await indexer.nzbs();
  expect(others).toEqual([]);
  expect([idsOf(first), idsOf(second)]).toContainEqual(nzb!.ids);
  expect(await indexer.count('releases where chunked')).toBe(2);
});

describe('name', () => {
  test('lists an upload of which a merged member has vanished, and adds that if it comes back', async () => {
    const upload = episode(1, 'scattered');
    const gone = withheld([]);
    const { indexer } = await setUp(upload.articles, { traits: [gone.trait] });
    await indexer.work('scan', 'settle', 'probe', 'merge', 'probe', 'merge');
    const sidecar = upload.articles.reduce(
      (least, article) => (article.bytes < least.bytes && /\(1\/1\)/.test(article.subject) ? article : least),
      { bytes: Infinity } as SampleArticle,
    );
    gone.ids.add(`<${sidecar.messageId}>`);
    await indexer.work();
    expect(await listed(indexer)).toEqual(
      whole([{ ...upload, articles: upload.articles.filter((article) => article !== sidecar) }]),
    );
    gone.ids.clear();
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([upload]));
  });

  test('reads tight ranges, and neighbouring ones with one request', async () => {
    const commands: string[] = [];
    const [first, second, third] = episodes(3, ['hidden']).map(({ articles }) => articles);
    const [early, late] = [first!.slice(0, 2), first!.slice(2)];
    const feed = [...early, ...chatter(1000, [30, 30]), ...late, ...chatter(5, [40, 40]), ...second!, ...third!];
    const { indexer } = await setUp(feed, { traits: [record(commands)] });
    await indexer.work('scan', 'settle', 'probe');
    commands.length = 0;
    await indexer.work('name');
    const ranges = commands.filter((command) => /^OVER (\d+)-(?!\1$)/.test(command));
    expect(ranges.sort()).toEqual(['OVER 1-2', `OVER 1003-${feed.length}`]);
  });

  test('keeps what it has read when the allowance ends', async () => {
    const uploads = episodes(4, ['hidden']);
    const feed = uploads.flatMap(({ articles }, index) => [
      ...articles,
      ...chatter(400, [30 * index + 40, 30 * index + 41]),
    ]);
    const { indexer } = await setUp(feed);
    await indexer.work('scan', 'settle', 'probe');
    await indexer.rows('delete from provider_usage');
    indexer.environment.NNTP_DAILY_BYTES = String(2.5 * 300 * uploads[0]!.articles.length);
    const { stopped, done } = await indexer.json('name');
    expect([stopped, done > 0 && done < 4, await indexer.count('releases where chunked')]).toEqual([
      'paused',
      true,
      done,
    ]);
  });

  test('asks for no more once its time is up, and keeps what it has', async () => {
    let delay = 0;
    const uploads = episodes(30, ['hidden']);
    const feed = uploads.flatMap(({ articles }, index) => [
      ...articles,
      ...chatter(310, [30 * index + 40, 30 * index + 41]),
    ]);
    const slow = on(
      /^OVER (\d+)-(?!\1$)/,
      async (_, next) => (await new Promise((wake) => setTimeout(wake, delay)), (delay = 0), next()),
    );
    const { indexer } = await setUp(feed, { traits: [slow] });
    await indexer.work('scan', 'settle', 'probe');
    delay = 1000;
    const { stopped, done } = await indexer.json('name', '--max-seconds', 1);
    expect([stopped, done > 0 && done < 30, await indexer.count('releases where chunked')]).toEqual([
      'time',
      true,
      done,
    ]);
  });
});

test('a low mark that was too high for a while does not end the backfill', async () => {
  const uploads = episodes(2, ['plain']);
  let low = uploads[0]!.articles.length + 1;
  const { indexer } = await setUp(articlesOf(uploads), { traits: [(exchange, next) => lowMark(low)(exchange, next)] });
  await indexer.work('scan');
  low = 1;
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole(uploads));
});

test('groups share a transaction, and one that cannot be stored takes no other with it', async () => {
  const groups = Array.from({ length: 30 }, (_, index) => `alt.binaries.g${index}`);
  const { indexer } = await setUp(articlesOf(groups.map((group, index) => episode(index + 1, 'plain', [group]))), {
    groups,
  });
  await indexer.rows(`alter table releases add constraint spoilt check (poster <> 'poster7@example.net')`);
  const outcome = await indexer.attempt('scan');
  await indexer.rows('alter table releases drop constraint spoilt');
  expect(outcome).toMatchObject({ code: 1, err: expect.stringMatching(/^[^\n]*alt\.binaries\.g6: [^\n]*$/) });
  expect(await indexer.count('releases')).toBe(29);
  await indexer.work('scan');
  expect(await indexer.count('releases')).toBe(30);

  await indexer.rows('delete from releases');
  await indexer.rows('update newsgroups set low = null, high = null');
  await indexer.work('scan');
  expect(await indexer.rows('select count(distinct xmin::text) as transactions from releases')).toEqual([
    { transactions: 1 },
  ]);
});

test('a damaged row stops neither the scan nor `name`', async () => {
  const uploads = episodes(3, ['hidden']);
  const { indexer, server } = await setUp(articlesOf(uploads).slice(0, -1));
  await indexer.work('scan', 'settle', 'probe');
  await indexer.rows(`update releases set files = 'damaged' where poster like 'poster3%'`);
  server.add(articlesOf(uploads).slice(-1));
  expect(await indexer.json('scan')).toMatchObject({ done: 1 });
  expect(await indexer.attempt('name')).toMatchObject({ code: 0, err: expect.stringContaining('failed') });
  expect(await indexer.count('releases where chunked')).toBe(2);
});

test('an upload that was half scanned under other keys goes on in the same release', async () => {
  const upload = episode(1);
  const { indexer, server } = await setUp(upload.articles.slice(0, 5));
  await indexer.work('scan');
  await indexer.rows(`update releases set key = 'as it was'`);
  await indexer.rows('delete from memos');
  server.add(upload.articles.slice(5));
  await indexer.work();
  expect([await indexer.count('releases'), await listed(indexer)]).toEqual([1, whole([upload])]);
});

test('a first scan reads the posts of the last hour even when backfill has no allowance', async () => {
  const fresh = post([file('Cedar.Point.2020.mkv')], { at: new Date(Date.now() - 20 * 60_000) });
  const { indexer } = await setUp([...chatter(3000), ...fresh], { settings: { NNTP_DAILY_BYTES: '10MB' } });
  await indexer.rows(
    `insert into provider_usage values (${Math.floor(Date.now() / 86_400_000)}, 1, 9400000, 'backfill')`,
  );
  expect(await indexer.json('scan')).toMatchObject({ stopped: 'paused', counts: { releases: 1 } });
});

test('articles are counted for each group by whether their subjects can be read', async () => {
  const uploads = episodes(2, ['plain', 'hidden']);
  const { indexer } = await setUp(articlesOf(uploads));
  await indexer.work('scan');
  const counted = await indexer.rows(
    `select value from counters where name in ('plain-articles', 'obfuscated-articles') and group_id > 0 order by name desc`,
  );
  expect(counted).toEqual(uploads.map(({ articles }) => ({ value: articles.length })));
});

describe('a further provider', () => {
  const articles = post(plainFiles('Birch.Lane.2019.1080p-OWL'), { at: at(0) });

  async function lacking(missing: SampleArticle[], traits: Trait[] = []) {
    const second = await startServer(traits, { firstNumber: 5e9 });
    second.add([...chatter(2500, [-600, -20]), ...articles, ...episode(1).articles]);
    const some = articles.filter((article) => !missing.includes(article));
    return { second, ...(await setUp(some, { settings: { NNTP_URL_2: second.url } })) };
  }

  test.each<[string, (article: SampleArticle, index: number) => boolean]>([
    ['articles', (_, index) => index % 2 === 0],
    ['a sidecar that the upload is listed without', ({ subject }) => subject.includes('.par2')],
    ['whole files', ({ subject }) => !/part0?1\./.test(subject)],
  ])('fills in %s within one run, and adds nothing else', async (_, isMissing) => {
    const { indexer } = await lacking(articles.filter(isMissing));
    await indexer.work();
    expect((await listed(indexer)).map(({ ids }) => ids)).toEqual([idsOf(articles)]);
    expect([await indexer.count('releases'), await indexer.count(`tasks where task = 'fill'`)]).toEqual([1, 0]);
    expect(await indexer.rows('select numbering, high < 1000 as low from newsgroups')).toEqual([
      { numbering: 1, low: true },
    ]);
  });

  test.each([true, false])('adds a file of a scattered upload, with a file counter or not (%s)', async (counter) => {
    const name = 'Birch.Lane.2019.1080p-OWL';
    const scattered = post(scatter(renamedFiles(name, 4)), { at: at(0), counter });
    const fileOf = ({ subject }: SampleArticle) => /"(.*)"/.exec(subject)![1];
    const second = await startServer([], { firstNumber: 5e9 });
    second.add([
      ...scattered,
      ...post([file(hex('other'), 90_000)], { at: at(1), counter, from: 'other@example.net' }),
    ]);
    const shreds = postShreds([file(hex('shredded'), 400_000)], { at: at(2), mode: 'counter' });
    second.add(shreds.map((shred) => ({ ...shred, from: scattered[0]!.from })));
    const total = counter ? new Set(scattered.map(fileOf)).size : 0;
    second.add(post([{ ...file('Cedar.Point.2020.mkv'), index: 1, total }], { at: at(3), counter }));
    second.add(post([{ ...file(hex('of another total')), index: 1, total: 99 }], { at: at(3) }));
    const [late, some] = partition(scattered, (article) => fileOf(article) === fileOf(scattered.at(-5)!));
    const { indexer, server } = await setUp(some, { settings: { NNTP_URL_2: second.url } });
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([{ name, articles: scattered }]));
    expect(await indexer.count('releases')).toBe(new Set(scattered.map(fileOf)).size);
    expect(await indexer.count(`releases where ranges::text like '%500000%'`)).toBe(0);

    server.add(late);
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([{ name, articles: scattered }]));
    expect(await indexer.count('releases')).toBe(new Set(scattered.map(fileOf)).size);
  });

  test('starts no release for a repost, or for a hidden file beside an upload that is not scattered', async () => {
    const files = plainFiles('Birch.Lane.2019.1080p-OWL');
    const second = await startServer([], { firstNumber: 5e9 });
    second.add([
      ...articles,
      ...post(files, { at: at(5) }),
      ...post([{ ...file(hex('hidden')), index: 1, total: files.length }], { at: at(6) }),
    ]);
    const { indexer } = await setUp(articles.toSpliced(3, 1), { settings: { NNTP_URL_2: second.url } });
    await indexer.work();
    expect((await listed(indexer)).map(({ ids }) => ids)).toEqual([idsOf(articles)]);
    expect(await indexer.count('releases')).toBe(1);
  });

  test('that is down stops nothing, and fills in once it is back', async () => {
    let isDown = true;
    const down = on(/^$/, ({ peer }, next) => (isDown ? peer.hangUp('502 closed for repairs\r\n') : next()));
    const { indexer } = await lacking(
      articles.filter((_, index) => index % 2 === 0),
      [down],
    );
    await indexer.work('scan', 'settle');
    expect(await indexer.attempt('scan')).toMatchObject({
      code: 0,
      err: expect.stringContaining('closed for repairs'),
    });
    isDown = false;
    await indexer.age(1);
    await indexer.work('scan');
    expect((await listed(indexer)).map(({ ids }) => ids)).toEqual([idsOf(articles)]);
  });

  test('that lacks them too is not asked again at once', async () => {
    const missing = articles.filter((_, index) => index % 2 === 0);
    const { indexer, second } = await lacking(missing, [withheld(missing).trait]);
    await indexer.work();
    const asked = second.stats.overviews;
    await indexer.work();
    expect([asked > 0, second.stats.overviews, await listed(indexer)]).toEqual([true, asked, []]);
  });
});

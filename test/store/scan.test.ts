import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { lockKnown } from '../../lib/headers/known.ts';
import { articlesOf, chatter, episode, episodes, header, listed, whole } from '../support/feeds.ts';
import { idsOf, scratch, setUp } from '../support/indexer.ts';
import { lowMark, on, OVERVIEW, record, startServer, type Trait } from '../support/server.ts';
import { at, file, plainFiles } from '../support/uploads.ts';

const GROUPS = ['alt.binaries.one', 'alt.binaries.two'];
const [ONE, TWO] = GROUPS as [string, string];

describe('live equals backfill', () => {
  const uploads = [
    episode(1, 'plain', [ONE]),
    episode(2, 'hidden', GROUPS),
    episode(3, 'scattered', [TWO]),
    episode(4, 'plain', GROUPS),
    episode(5, 'scattered', GROUPS),
  ];
  const articles = articlesOf(uploads);

  async function expectAll(indexer) {
    const nzbs = await indexer.nzbs();
    expect(nzbs).toMatchObject(whole(uploads));
    expect(nzbs.map(({ files }) => files[0].groups)).toEqual(uploads.map((upload) => upload.articles[0]!.groups));
  }

  test.each([GROUPS, GROUPS.toReversed()])('with %s before %s', async (first, second) => {
    const { indexer, server } = await setUp([], { groups: [first] });
    server.add(articles);
    await indexer.work();
    await indexer.text('groups:add', second, '--since', 'all');
    await indexer.work();
    await expectAll(indexer);
  });

  test('as the articles arrive, a few at a time', async () => {
    const { indexer, server } = await setUp([], { groups: GROUPS });
    for (let start = 0; start < articles.length; start += 11) {
      server.add(articles.slice(start, start + 11));
      await indexer.work();
    }
    await expectAll(indexer);
  });

  test('backwards, a few at a time', async () => {
    const { indexer } = await setUp(articles, { groups: GROUPS });
    while ((await indexer.json('run', '--limit', 19)).workLeft);
    await expectAll(indexer);
  });

  test('and reading it all again changes nothing', async () => {
    const { indexer } = await setUp(articles, { groups: GROUPS });
    await indexer.work();
    const bookkeeping = ['counters', 'provider_usage', 'job_runs', 'newsgroups'];
    const before = await indexer.snapshot(bookkeeping);
    expect(await indexer.json('sweep', ONE, '--since', 'all')).toMatchObject({ done: 44, counts: {} });
    await indexer.work();
    expect(await indexer.snapshot(bookkeeping)).toEqual(before);
  });
});

describe('a sweep on request that is cut short', () => {
  const postings = [0, 300, 600, 900].map((minutes) =>
    post(plainFiles(`Birch.Lane.${minutes}.1080p-OWL`), { at: at(minutes) }),
  );

  test.each([
    ['a shorter one', 300, 900],
    ['a longer one', 900, 300],
  ])('loses nothing to %s', async (_, first, second) => {
    const { indexer } = await setUp(postings.flat());
    await indexer.work('scan');
    const request = (minutes: number) =>
      indexer.json('sweep', SAMPLE_GROUP, '--since', at(minutes).toISOString(), '--limit', 1);
    await request(first);
    await request(second);
    const { done } = await indexer.json('sweep');
    expect(done + 2).toBeGreaterThanOrEqual(postings.slice(1).flat().length);
    expect(await indexer.count('lost_ranges')).toBe(0);
  });

  test('goes on when it is asked for again', async () => {
    const { indexer } = await setUp(postings.flat());
    await indexer.work('scan');
    await indexer.json('sweep', SAMPLE_GROUP, '--since', 'all', '--limit', 3);
    expect(await indexer.json('sweep', SAMPLE_GROUP, '--since', 'all')).toMatchObject({
      done: postings.flat().length - 3,
    });
  });
});

describe('scan', () => {
  test('the same key after more than 48 hours is a new release', async () => {
    const name = 'Birch.Lane.2019.1080p-OWL';
    const postings = [0, 49 * 60].map((minutes) => post(plainFiles(name), { at: at(minutes) }));
    const { indexer } = await setUp(postings.flat());
    await indexer.work();
    expect(await listed(indexer)).toEqual(expect.arrayContaining(postings.map((each) => ({ name, ids: idsOf(each) }))));
  });

  test('new posts go before backfill, and groups take turns', async () => {
    const commands: string[] = [];
    const crossposted = (count: number) => chatter(count).map((article) => ({ ...article, groups: GROUPS }));
    const { indexer, server } = await setUp(crossposted(30), { groups: GROUPS, traits: [record(commands)] });
    await indexer.text('scan', '--limit', 31);
    server.add(crossposted(10));
    commands.length = 0;
    expect(await indexer.json('scan', '--limit', 20)).toMatchObject({ done: 20, stopped: 'limit' });
    expect(commands.filter((command) => /^OVER (\d+)-(?!\1$)/.test(command))).toEqual(['OVER 31-40', 'OVER 31-40']);
  });

  test('a long backfill looks for new posts every minute', async () => {
    const upload = episode(1);
    const now = performance.now.bind(performance);
    const aMinutePasses: Trait = (_, next) => {
      server.add(upload.articles);
      const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 61_000);
      onTestFinished(() => clock.mockRestore());
      return next();
    };
    const { indexer, server } = await setUp(chatter(300, [-9, -8]), {
      server: { firstNumber: 1_000_001 },
      traits: [lowMark(1), on(/^OVER 1000101-/, aMinutePasses, 1)],
    });
    expect(await indexer.json('scan', '--until-idle')).toMatchObject({ done: 300 + upload.articles.length });
  });

  test('starts at --since, and goes further back when that is moved', async () => {
    const uploads = episodes(4, ['plain']);
    const { indexer } = await setUp([...chatter(3000, [-300, 0]), ...articlesOf(uploads)]);
    await indexer.text('groups:add', SAMPLE_GROUP, '--since', at(75).toISOString());
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads.slice(2)));
    await indexer.text('groups:add', SAMPLE_GROUP, '--since', 'all');
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('a group whose overview is refused altogether holds up no other, and is read the next time', async () => {
    let isRefused = true;
    const uploads = [episode(1, 'plain', [ONE]), episode(2, 'plain', [TWO])];
    const traits = [
      on(OVERVIEW, ({ peer }, next) => (isRefused && peer.group === ONE ? '412 no group selected\r\n' : next())),
    ];
    const { indexer } = await setUp(articlesOf(uploads), { groups: GROUPS, traits });
    expect(await indexer.attempt('scan')).toMatchObject({ code: 1, err: expect.stringMatching(/^.*412.*$/) });
    expect(await indexer.count('releases')).toBe(1);
    expect(await indexer.count('overview_gaps')).toBe(0);
    isRefused = false;
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });
});

describe('settle', () => {
  test('waits for 10 quiet minutes by the clock once the scan has caught up', async () => {
    const postedAgo = (name: string, minutes: number) =>
      post([file(name)], { at: new Date(Date.now() - minutes * 60_000), from: name });
    const { indexer } = await setUp([...postedAgo('Cedar.Point.2020.mkv', 15), ...postedAgo('Dune.Road.2021.mkv', 5)]);
    await indexer.work();
    expect(await listed(indexer)).toMatchObject([{ name: 'Cedar.Point.2020' }]);
  });

  test('while the scan is behind, goes by how far it has come, which a forged date does not move', async () => {
    const { indexer, server } = await setUp(chatter(10));
    await indexer.work('scan');
    await indexer.rows('update newsgroups set caught_up_at = null');
    const { articles } = episode(1);
    server.add([...articles, ...chatter(5, [31, 35]), header('Re: from the future', 5000), ...chatter(20, [50, 60])]);
    await indexer.text('scan', '--limit', articles.length + 6);
    expect(await indexer.json('settle')).toMatchObject({ done: 0 });
    await indexer.text('scan', '--limit', 10);
    expect(await indexer.json('settle')).toMatchObject({ counts: { settled: 1 } });
  });
});

test.each([
  ['lower', 7],
  ['higher', 5e9],
])('after a switch to a server with %s numbers, nothing is skipped or doubled', async (_, firstNumber) => {
  const uploads = episodes(12);
  const { indexer } = await setUp(articlesOf(uploads.slice(0, 8)), { server: { firstNumber: 1000 } });
  await indexer.text('scan', '--limit', 70);
  await indexer.work('settle', 'probe');
  const other = await startServer([], { firstNumber });
  other.add([...chatter(1500, [-200, 0]), ...articlesOf(uploads)]);
  indexer.environment.NNTP_URL = other.url;
  await indexer.work('name', 'run');
  expect(await listed(indexer)).toEqual(whole(uploads));
});

describe('the corpus', () => {
  const filesIn = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((name) => join(folder, name))
      .filter((path) => statSync(path).isFile());

  async function probed(folder: string) {
    const uploads = episodes(2, ['hidden']);
    const { indexer, server } = await setUp(articlesOf(uploads), { settings: { CORPUS_DIR: folder } });
    await indexer.work('scan', 'settle', 'probe');
    return { indexer, server, uploads };
  }

  test('spares `name` the download', async () => {
    const { indexer, server, uploads } = await probed(scratch());
    await server.stop();
    await indexer.work('name');
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('gives way to the server where it is damaged', async () => {
    const folder = scratch();
    const { indexer, uploads } = await probed(folder);
    for (const path of filesIn(folder)) writeFileSync(path, 'not gzip');
    await indexer.work('name');
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test("keeps to its cap, and leaves other people's files alone", async () => {
    const folder = scratch();
    writeFileSync(join(folder, 'notes.txt'), '');
    const { indexer } = await setUp(chatter(1000), { settings: { CORPUS_DIR: folder, CORPUS_MAX_BYTES: '10kB' } });
    while ((await indexer.json('scan', '--limit', 100)).workLeft);
    const bytes = filesIn(folder).reduce((sum, path) => sum + statSync(path).size, 0);
    expect(bytes).toBeGreaterThan(5000);
    expect(bytes).toBeLessThanOrEqual(10_000);
    expect(filesIn(folder)).toContain(join(folder, 'notes.txt'));
  });
});

test('finding the releases of a batch reads no more of the backlog than those', async () => {
  const { indexer } = await setUp([]);
  await indexer.rows(`
    insert into releases (id, key, poster, poster_hash, file_total, first_posted, last_posted, files, ranges, chunked, imported)
    select n, int4send(n), '', 0, 0, 0, 0, '[]', '[]', false, false from generate_series(1, 3000) n`);
  await indexer.rows(
    'insert into unsettled (release_id, group_id, first_posted, last_posted) select id, 1, 0, 0 from releases',
  );
  const keys = Array.from({ length: 200 }, (_, n) => Buffer.from([0, 0, 0, n + 1]));
  await indexer.store!.db.transaction().execute(async (trx) => {
    const count = sql<{ n: number }>`select pg_stat_get_xact_tuples_returned('unsettled_pkey'::regclass) as n`;
    const rowsRead = async () => (await count.execute(trx)).rows[0]!.n;
    const before = await rowsRead();
    expect(await lockKnown(trx, keys, [0, 0])).toHaveLength(200);
    expect((await rowsRead()) - before).toBeLessThan(1000);
  });
});

import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../lib/db/store.ts';
import { SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { loadSettings } from '../../lib/settings.ts';
import { articlesOf, chatter, episodes, header, listed, whole } from '../support/feeds.ts';
import { emptyIndexer, Indexer, scratch, setUp } from '../support/indexer.ts';
import { BODY, hangUpWith, on, requireLogin, rewrite, say, startServer } from '../support/server.ts';

const JOBS = ['scan', 'settle', 'probe', 'merge', 'fold', 'name', 'check', 'rules:classes', 'sweep', 'prune', 'run'];
const BACKFILLS = ['pending:classes', 'readable'];

/** One line on stderr that has these words, and nothing on stdout. */
const failure = (code: number, words: string) => ({ code, out: '', err: expect.stringMatching(`^.*${words}.*$`) });

describe('budgets', () => {
  test.each(['scan', 'settle', 'probe', 'name'])(
    '%s stops at --limit and --max-seconds, and goes on later',
    async (verb) => {
      const uploads = episodes(4, ['hidden']);
      const { indexer } = await setUp(articlesOf(uploads));
      for (const earlier of JOBS.slice(0, JOBS.indexOf(verb))) await indexer.work(earlier);
      expect(await indexer.json(verb, '--max-seconds', 1e-9)).toMatchObject({
        done: 0,
        stopped: 'time',
        workLeft: true,
      });
      expect(await indexer.json(verb, '--limit', 3)).toMatchObject({ done: 3, stopped: 'limit', workLeft: true });
      expect(await indexer.json(verb)).toMatchObject({ stopped: 'idle', workLeft: false });
      await indexer.work();
      expect(await listed(indexer)).toEqual(whole(uploads));
    },
  );

  test('--quiet prints nothing when all is well, and `run` says when it has no groups', async () => {
    const indexer = await emptyIndexer();
    expect(await indexer.text('run', '--quiet')).toBe('');
    expect(await indexer.text('run')).toContain('groups:add');
  });

  test('a job that finds its predecessor running exits 75, in silence under --quiet', async () => {
    const { indexer } = await setUp();
    const other = await connect(loadSettings(indexer.environment), { mayCreate: false });
    onTestFinished(() => other.engine.close());
    const unlock = await other.engine.tryLock('settle');
    expect(await indexer.attempt('settle')).toEqual(failure(75, 'still running'));
    expect(await indexer.attempt('settle', '--quiet')).toEqual({ code: 75, out: '', err: '' });
    expect(await indexer.json('run')).toMatchObject({ workLeft: true, reason: 'another settle is still running' });
    await unlock!();
    expect(await indexer.json('settle')).toMatchObject({ stopped: 'idle' });
  });
});

test('a dry run of any job changes nothing, fetches no body, and plans what the job then does', async () => {
  const corpus = scratch();
  const { indexer, server } = await setUp(articlesOf(episodes(3)), { settings: { CORPUS_DIR: corpus } });
  const state = async () => [await indexer.snapshot(), server.stats.bodies.length, readdirSync(corpus)];
  async function expectNoChange(...argv: string[]) {
    const before = await state();
    const plan = await indexer.json(...argv, '--dry-run');
    expect(await state(), argv.join(' ')).toEqual(before);
    return plan;
  }
  for (const verb of ['scan', 'settle', 'probe', 'merge', 'name']) {
    await expectNoChange('run');
    const { done } = await expectNoChange(verb);
    expect(done, verb).toBeGreaterThan(0);
    expect(await indexer.json(verb, '--limit', done), verb).toMatchObject({ done });
    await indexer.work(verb);
  }
  await indexer.age(40);
  for (const verb of [...JOBS, ...BACKFILLS, 'migrate']) await expectNoChange(verb);
  await expectNoChange('sweep', SAMPLE_GROUP, '--since', 'all');
  await expectNoChange('groups:add', 'alt.binaries.other');
  await expectNoChange('groups:remove', SAMPLE_GROUP);
});

describe('blame', () => {
  test('one bad item stops no round: it is retried with pauses, then set aside', async () => {
    const uploads = episodes(5, ['plain']);
    const { indexer } = await setUp(articlesOf(uploads));
    await indexer.work('scan');
    await indexer.rows(`update releases set files = 'damaged' where subject_name = '${uploads[0]!.name}'`);
    for (let attempt = 1; attempt <= 4; attempt++) {
      expect(await indexer.attempt('settle')).toMatchObject({
        code: 0,
        err: expect.stringMatching(/^settle: release \d+ failed: .*$/),
      });
      expect(await indexer.json('settle')).toMatchObject({ done: 0 });
      await indexer.age(1);
    }
    expect(await indexer.json('settle')).toMatchObject({ done: 0 });
    expect(await indexer.rows('select attempts, retry_at from failures')).toEqual([{ attempts: 4, retry_at: null }]);
    expect(await listed(indexer)).toEqual(whole(uploads.slice(1)));
  });

  test('a release whose articles are gone holds up no other', async () => {
    const uploads = episodes(3, ['hidden']);
    const articles = articlesOf(uploads).map((article) => ({ ...article }));
    const { indexer } = await setUp(articles);
    await indexer.work('scan', 'settle', 'probe');
    for (const article of articles.slice(0, uploads[0]!.articles.length)) article.subject = 'cancelled';
    expect(await indexer.attempt('name')).toMatchObject({
      code: 0,
      err: expect.stringMatching(/^.*no longer lists.*$/),
    });
    expect(await listed(indexer)).toEqual(whole(uploads.slice(1)));
  });

  test("a server's outage is no release's fault", async () => {
    let isDown = true;
    const uploads = episodes(3);
    const traits = [on(BODY, (exchange, next) => (isDown ? hangUpWith('400 going down')(exchange, next) : next()))];
    const { indexer } = await setUp(articlesOf(uploads), { traits });
    expect(await indexer.attempt('run')).toEqual(failure(1, 'going down'));
    expect([await indexer.count('failures'), await indexer.count('inspections')]).toEqual([0, 0]);
    isDown = false;
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });
});

describe('bad input gets one line that says what to change', () => {
  test('an unreachable server', async () => {
    const { indexer, server } = await setUp();
    await server.stop();
    expect(await indexer.attempt('scan')).toEqual(failure(1, 'NNTP_URL'));
  });

  test('a wrong password, which is not tried again until it changes', async () => {
    const { indexer } = await setUp();
    const server = await startServer([requireLogin('user', 'right')]);
    Object.assign(indexer.environment, { NNTP_URL: server.url.replace('//', '//user@'), NNTP_PASSWORD: 'wrong' });
    for (const verb of ['run', 'scan', 'run']) expect(await indexer.attempt(verb)).toEqual(failure(1, 'NNTP_PASSWORD'));
    expect(server.stats.logins).toBe(1);
    indexer.environment.NNTP_PASSWORD = 'right';
    expect(await indexer.json('scan')).toMatchObject({ stopped: 'idle' });
  });

  test('an unknown group, when it is added or when it has gone', async () => {
    const { indexer } = await setUp([], { groups: ['alt.binaries.gone', SAMPLE_GROUP] });
    expect(await indexer.attempt('groups:add', 'alt.binaries.typo')).toEqual(failure(2, 'no group alt.binaries.typo'));
    expect(await indexer.attempt('groups:add', 'alt.[a]')).toEqual(failure(2, 'not a group name'));
    expect(await indexer.attempt('groups:add', 'alt.[a]', '--dry-run')).toEqual(failure(2, 'not a group name'));
    const [server, uploads] = [await startServer(), episodes(1)];
    server.add(articlesOf(uploads));
    indexer.environment.NNTP_URL = server.url;
    expect(await indexer.attempt('run')).toEqual(failure(1, 'no group alt.binaries.gone.*groups:remove'));
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('a server that will not list its groups', async () => {
    const { indexer } = await setUp([], { traits: [on(/^LIST/, say('503 not here'))] });
    expect(await indexer.attempt('groups:list', '--remote', '*')).toEqual(failure(1, 'not here'));
  });

  test.each([
    ['NNTP_URL', 'http://127.0.0.1'],
    ['NNTP_URL', ''],
    ['NNTP_CONNECTIONS', 'many'],
  ])('%s=%s', async (name, value) => {
    const { indexer } = await setUp();
    indexer.environment[name] = value;
    expect(await indexer.attempt('scan')).toEqual(failure(2, name));
    expect(JSON.parse((await indexer.attempt('scan', '--json')).out)).toMatchObject({ exitCode: 2 });
  });

  test('a database that is misspelt or unreachable', async () => {
    const server = await startServer();
    await server.stop();
    const scanOn = (url: string) => new Indexer({ INDEXER_HOME: scratch(), DATABASE_URL: url }).attempt('scan');
    expect(await scanOn('127.0.0.1/indexer')).toEqual(failure(2, 'DATABASE_URL'));
    expect(await scanOn(server.url.replace('nntp', 'postgres'))).toEqual(failure(1, 'DATABASE_URL'));
  });

  test('a folder that cannot be written', async () => {
    const folder = join(scratch(), 'file', 'below');
    writeFileSync(dirname(folder), '');
    const { indexer } = await setUp(chatter(1), { settings: { CORPUS_DIR: folder } });
    expect(await indexer.attempt('scan')).toEqual(failure(2, 'CORPUS_DIR'));
    expect(await indexer.attempt('export', '--all', '--out', folder)).toEqual(failure(2, folder));
    expect(await new Indexer({ INDEXER_HOME: folder }).attempt('migrate')).toEqual(failure(2, 'INDEXER_HOME'));
  });

  test.each([
    [['scan', '--limit', '0'], '--limit'],
    [['scan', '--fast'], '--fast'],
    [['groups:add', SAMPLE_GROUP, '--since', '2024-02-31'], '--since'],
    [['export'], '--all'],
  ])('%j', async (argv, words) => {
    expect(await new Indexer({ INDEXER_HOME: scratch() }).attempt(...argv)).toEqual(failure(2, words));
  });
});

describe('limits that jobs share', () => {
  test('scan, probe and name at once never hold a fifth of 4 connections', async () => {
    const groups = Array.from({ length: 8 }, (_, index) => `alt.binaries.${index}`);
    const uploads = episodes(16, ['hidden']);
    const spread = uploads.map(({ articles }, index) =>
      articles.map((each) => ({ ...each, groups: [groups[index % 8]!] })),
    );
    const { indexer, server } = await setUp(spread.slice(0, 8).flat(), {
      groups,
      settings: { NNTP_CONNECTIONS: '4' },
      server: { latencyMs: 20 },
    });
    await indexer.work('scan', 'settle', 'probe');
    server.add(spread.slice(8, 14).flat());
    await indexer.work('scan', 'settle');
    server.add(spread.slice(14).flat());
    const outcomes = await Promise.all(['scan', 'probe', 'name'].map((verb) => indexer.json(verb, '--until-idle')));
    for (const { done } of outcomes) expect(done).toBeGreaterThan(0);
    expect(server.stats.peakConnections).toBe(4);
    expect(await indexer.count('connection_slots')).toBe(0);
  });

  test("a dead job's slots are kept until its lease runs out", async () => {
    const { indexer } = await setUp();
    await indexer.rows(
      `insert into connection_slots (lease, held, expires_at) values (1, 8, now() + interval '1 hour')`,
    );
    expect(await indexer.attempt('scan', '--max-seconds', 0.1)).toEqual(failure(75, 'NNTP_CONNECTIONS'));
    expect(await indexer.count('job_runs')).toBe(0);
    await indexer.age(1);
    expect(await indexer.json('scan')).toMatchObject({ stopped: 'idle' });
  });

  /** Counts the bytes of all replies. */
  function meter() {
    const sent = { bytes: 0 };
    const trait = rewrite((reply) => {
      sent.bytes += reply.length;
      return reply;
    });
    return { sent, trait };
  }
  const nextDay = (indexer: Indexer) => indexer.rows('delete from provider_usage');

  test('NNTP_DAILY_BYTES holds for long lines too, and the scan goes on the next day', async () => {
    const { sent, trait } = meter();
    const articles = Array.from({ length: 700 }, (_, index) => header(`Re: ${'talk '.repeat(80)}${index}`));
    const { indexer, server } = await setUp(chatter(1), { traits: [trait], settings: { NNTP_DAILY_BYTES: '200kB' } });
    await indexer.work('scan');
    server.add(articles);
    expect(await indexer.json('scan')).toMatchObject({
      stopped: 'paused',
      reason: expect.stringContaining('NNTP_DAILY_BYTES'),
    });
    expect(sent.bytes / 200_000).toBeCloseTo(1, 1);
    await nextDay(indexer);
    expect(await indexer.json('scan')).toMatchObject({ stopped: 'idle' });
  });

  test('overlapping probes share the allowance, and leave some for scanning', async () => {
    const { sent, trait } = meter();
    const uploads = episodes(6, ['scattered']);
    const { indexer, server } = await setUp(articlesOf(uploads), {
      traits: [trait],
      settings: { NNTP_DAILY_BYTES: '200kB' },
    });
    await indexer.work('scan', 'settle');
    await Promise.all([indexer.work('probe'), indexer.work('probe')]);
    expect(await indexer.json('probe')).toMatchObject({ stopped: 'paused' });
    server.add(chatter(5, [200, 200]));
    expect(await indexer.json('scan')).toMatchObject({ done: 5, stopped: 'idle' });
    // At midnight, climbs may have two fifths of the day's bytes, and more by the hour.
    expect(sent.bytes).toBeGreaterThan(0.4 * 200_000 - 25_000);
    expect(sent.bytes).toBeLessThanOrEqual(200_000);
    while ((await indexer.json('run')).workLeft) await nextDay(indexer);
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('`name` reads many ranges at once within a small allowance', async () => {
    const uploads = episodes(4, ['hidden']);
    const articles = uploads.flatMap((upload, index) => [
      ...upload.articles,
      ...chatter(400, [31 + 30 * index, 59 + 30 * index]),
    ]);
    const { indexer } = await setUp(articles, { settings: { NNTP_DAILY_BYTES: '5MB' } });
    await indexer.work('scan', 'settle', 'probe');
    expect(await indexer.json('name')).toMatchObject({ done: 4, stopped: 'idle' });
  });

  test('scanning pauses, and says so once, before the disk is full', async () => {
    const { indexer } = await setUp(chatter(5), { settings: { CORPUS_DIR: scratch(), MIN_FREE_BYTES: '900TB' } });
    expect(await indexer.attempt('run', '--quiet')).toEqual(failure(0, 'paused.*MIN_FREE_BYTES'));
    indexer.environment.MIN_FREE_BYTES = '1MB';
    expect(await indexer.json('scan')).toMatchObject({ done: 5 });
  });
});

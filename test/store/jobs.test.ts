import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { today } from '../../lib/db/counters.ts';
import { connect } from '../../lib/db/store.ts';
import { SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { ADULT } from '../../lib/formats/spot.ts';
import { Allowance } from '../../lib/provider/allowance.ts';
import { loadUsage } from '../../lib/provider/usage.ts';
import { scan } from '../../lib/scan/scan.ts';
import { firstProvider, loadSettings } from '../../lib/settings.ts';
import { articlesOf, chatter, episodes, header, listed, whole } from '../support/feeds.ts';
import { emptyIndexer, Indexer, scratch, setUp } from '../support/indexer.ts';
import { BODY, hangUpWith, on, requireLogin, rewrite, say, startServer } from '../support/server.ts';
import { ENGINE } from '../support/stores.ts';

const JOBS = ['scan', 'settle', 'probe', 'merge', 'fold', 'name', 'check', 'rules:classes', 'sweep', 'prune', 'run'];
const BACKFILLS = ['pending:classes', 'readable'];

/** The pauses between tries are shares of it. */
const IMPATIENT = { NNTP_TIMEOUT_SECONDS: '5' };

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

describe('`run`', () => {
  /** Each job is reported, but one that rests takes no time. */
  async function verbsIn(indexer: Indexer, ...options: string[]) {
    const { stages } = await indexer.json('run', ...options);
    expect(stages).toHaveLength(11);
    return stages.filter(({ seconds }) => seconds > 0).map(({ verb }) => verb);
  }

  test('passes over the jobs that were idle just now, but not for long, nor under --until-idle', async () => {
    const { indexer } = await setUp(articlesOf(episodes(1)));
    await indexer.work();
    const all = await verbsIn(indexer, '--until-idle');
    expect(all).toEqual(expect.arrayContaining(JOBS.slice(0, -1)));
    expect(await verbsIn(indexer)).toEqual(['scan']);
    await indexer.rows(`update job_runs set stopped = 'time' where verb = 'prune'`);
    expect(await verbsIn(indexer)).toEqual(['scan', 'prune']);
    await indexer.age(6 / 24 / 60);
    expect(await verbsIn(indexer)).toEqual(all);
  });

  test.each([[], ['scan'], ['scan', 'settle', 'merge'], ['scan', 'settle', 'probe']].map((verbs) => [verbs]))(
    'passes over no work that has come since, after %j',
    async (verbs) => {
      const [{ indexer, server }, uploads] = [await setUp(), episodes(1, ['hidden'])];
      await indexer.work();
      server.add(articlesOf(uploads));
      for (const verb of verbs) await indexer.work(verb);
      await indexer.text('run');
      expect(await listed(indexer)).toEqual(whole(uploads));
    },
  );

  test('leaves time for the later jobs where the earlier ones never run out of work', async () => {
    const uploads = episodes(1);
    const { indexer } = await setUp(articlesOf(uploads));
    await indexer.work('scan');
    const clock = performance.now.bind(performance);
    let skipped = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => clock() + skipped);
    vi.spyOn(scan, 'work').mockImplementation(async (job) => void (skipped += 1000 * job.secondsLeft + 1));
    onTestFinished(() => void vi.restoreAllMocks());
    expect(await indexer.json('run')).toMatchObject({ stopped: 'time' });
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('wakes the job that a due row is for', async () => {
    const { indexer } = await setUp();
    await indexer.work();
    for (const [verb, table, values] of [
      ['check', 'checks (release_id)', '9'],
      ['check', 'checks (release_id, due_at)', '9, now()'],
      ['probe', 'missed_probes (release_id, retry_at)', '9, now()'],
      ['probe', 'probe_candidates (release_id, bytes, readable, message_id)', `9, 0, true, ''`],
      ['probe', 'offers (posted_at, message_id, source, state, title)', `0, '', 'spot', 'adult', ''`],
      [
        'probe',
        'offers (posted_at, message_id, source, state, title, due_at, category)',
        `0, '', 'spot', 'missing', '', now(), '${ADULT}'`,
      ],
      ['sweep', 'lost_ranges', `'class 1', 9, 1, 0, 1, 1, 0, 0`],
    ] as const) {
      await indexer.rows(`insert into ${table} values (${values})`);
      expect(await verbsIn(indexer), table).toContain(verb);
      await indexer.rows(`delete from ${table.split(' ')[0]}`);
    }
  });

  // The embedded store has one connection, so such a transaction would keep the server from ever answering.
  test.runIf(ENGINE === 'embedded')('keeps no transaction open while it waits for the server', async () => {
    const uploads = episodes(3);
    const traits = [on(/^(?:X?OVER|BODY|STAT)/, (_, next) => indexer.rows('select').then(next))];
    const { indexer } = await setUp(articlesOf(uploads), { traits, settings: IMPATIENT });
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });
});

test('a job that is given its items by hand does not count as a run of that job', async () => {
  const { indexer } = await setUp();
  expect(await indexer.attempt('check', 99)).toEqual(failure(2, 'no release 99'));
  await indexer.text('sweep', SAMPLE_GROUP, '--since', 'all');
  expect(await indexer.count('job_runs')).toBe(0);
});

test('`readable` does not print a password that version 1 left in a name', async () => {
  const { indexer } = await setUp(articlesOf(episodes(1, ['plain'])));
  await indexer.work('scan');
  await indexer.rows(`update releases set subject_name = 'Birch.Lane {{secret}}'`);
  const { notes } = await indexer.json('readable');
  expect(notes).toMatchObject([{ before: 'Birch.Lane', text: expect.not.stringContaining('secret') }]);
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
  await expectNoChange('groups:add', SAMPLE_GROUP, '--since', '1d');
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
      await indexer.age(0.5);
    }
    expect(await indexer.json('settle')).toMatchObject({ done: 0 });
    expect(await indexer.json('status', '--errors')).toMatchObject({ failures: [{ attempts: 4, retryAt: null }] });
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
    const { indexer } = await setUp(articlesOf(uploads), { traits, settings: IMPATIENT });
    expect(await indexer.attempt('run')).toEqual(failure(1, 'going down'));
    expect([await indexer.count('failures'), await indexer.count('inspections')]).toEqual([0, 0]);
    isDown = false;
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });
});

describe('bad input gets one line that says what to change', () => {
  test('an unreachable server', async () => {
    const { indexer, server } = await setUp([], { settings: IMPATIENT });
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
    const withoutStore = new Indexer({ INDEXER_HOME: scratch(), NNTP_URL: indexer.environment.NNTP_URL! });
    for (const each of [indexer, withoutStore])
      expect(await each.attempt('groups:list', '--remote', '*')).toEqual(failure(1, 'not here'));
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

  test('a purpose keeps the bytes that it has booked until another needs them', async () => {
    const { store, environment } = await emptyIndexer({ NNTP_URL: 'nntp://127.0.0.1:1', NNTP_DAILY_BYTES: '1GB' });
    const allowance = new Allowance(store!.db, firstProvider(loadSettings(environment)), () => 0);
    const booked = async () => (await loadUsage(store!.db, 0)).find(({ purpose }) => purpose === 'climbs')!.bytes;
    for (const purpose of ['climbs', 'finishing'] as const) await allowance.grant(purpose, 1, 1000);
    expect(await booked()).toBe(64e6);
    expect(await allowance.grant('headers', 1, 990e6)).toBe(1);
    expect(await booked()).toBe(1000);
  });

  test('bytes that were booked before midnight and not used go back to that day', async () => {
    const { store, environment } = await emptyIndexer({ NNTP_URL: 'nntp://127.0.0.1:1' });
    const allowance = new Allowance(store!.db, firstProvider(loadSettings(environment)), () => 1000);
    await allowance.grant('climbs', 1, 1000);
    allowance.arrived('climbs', 1000);
    const day = today();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    await allowance.close();
    expect(await loadUsage(store!.db, day)).toEqual([{ day, provider: 1, purpose: 'climbs', bytes: 1000 }]);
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

import { expect, test } from 'vitest';
import { today } from '../../lib/db/counters.ts';
import { post } from '../../lib/demo/posting.ts';
import { OutOfAllowance } from '../../lib/provider/allowance.ts';
import { emptyIndexer, type Indexer, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, renamedFiles } from '../support/uploads.ts';

const FEED = [
  ...post(plainFiles('Alder.Creek.S01E01.720p-OWL'), { at: at(0) }),
  ...post(renamedFiles('Birch.Lane.2019.1080p-OWL'), { at: at(30) }),
  ...post([file(hex(1))], { at: at(60) }),
];

async function healthy() {
  const { indexer, server } = await setUp(FEED);
  await indexer.work();
  return { indexer, server };
}

async function problems(indexer: Indexer) {
  return (await indexer.json('status')).concerns.map(({ problem }) => problem);
}

test('a healthy indexer shows its figures, and its check is silent', async () => {
  const { indexer } = await healthy();
  const text = await indexer.text('status');
  expect(text).toMatch(/^Nothing needs you/);
  expect(text).toMatch(new RegExp(`alt.binaries.sample +live +${FEED.length} +2`));
  expect(text).toMatch(/Catalog +2 listed\nNaming +50% of unnamed releases got a name in 14 d \(1 of 2\)/);
  expect(text).toMatch(/\d+ kB fetched for each name/);
  expect(text).not.toMatch(/BACKFILL|DROPPED|Unnamed|Spots|To do| 0 /);
  expect(await indexer.attempt('status', '--check', '--quiet')).toEqual({ code: 0, out: '', err: '' });
});

test('a new indexer is told what to do first', async () => {
  expect(await problems(await emptyIndexer())).toEqual(['no group is being scanned']);
  const { indexer } = await setUp(FEED);
  expect(await indexer.attempt('status', '--check', '--quiet')).toMatchObject({
    code: 1,
    out: expect.stringMatching(/^1 thing needs you\n +! scan never ran +→ is cron running/),
  });
});

test('only the jobs that have work are missed', async () => {
  const { indexer } = await setUp(FEED);
  await indexer.work('scan', 'settle');
  expect(await indexer.json('status')).toMatchObject({ pending: { waiting: 2 }, queues: { settle: 0, probe: 1 } });
  expect(await problems(indexer)).toEqual([expect.stringMatching(/^probe.* never ran/)]);
  await indexer.work('readable', 'run');
  await indexer.rows(`delete from job_runs where verb = 'scan'`);
  expect(await problems(indexer)).toEqual([]);
  await indexer.age(3);
  expect(await problems(indexer)).toEqual(['scan, check last ran 3 d ago']);
  await indexer.rows(`update counters set day = day - 3 where day > 0`);
  expect(await problems(indexer)).toEqual(['scan, check, prune last ran 3 d ago']);
});

test('a failure is told once, until the job runs well again', async () => {
  const { indexer, server } = await healthy();
  indexer.environment.NNTP_URL = '';
  await indexer.attempt('run');
  expect(await problems(indexer)).toEqual([expect.stringMatching(/^run, scan failed: NNTP_URL is not set/)]);
  indexer.environment.NNTP_URL = server.url;
  await indexer.work();
  expect(await problems(indexer)).toEqual([]);
});

test('a lagging group, a paused scan and a provider that lacks articles need a person', async () => {
  const { indexer, server } = await healthy();
  await indexer.rows(`update newsgroups set caught_up_at = caught_up_at - 7 * 3600`);
  expect(await problems(indexer)).toEqual(['alt.binaries.sample is 7 h behind']);

  server.add(post([file(hex(2))], { at: at(90) }));
  indexer.environment.NNTP_DAILY_BYTES = '1';
  await indexer.work('scan');
  await indexer.rows(
    `insert into counters values (${today() - 1}, 'probes', 0, 100), (${today() - 1}, 'missing', 0, 50)`,
  );
  expect(await problems(indexer)).toEqual([
    expect.stringMatching(/^scan is paused: .*NNTP_DAILY_BYTES/),
    expect.stringMatching(/^4\d.*% of probed articles are missing/),
  ]);
});

test('an item that is set aside is shown, and --retry gets it done', async () => {
  const { indexer } = await setUp(FEED);
  await indexer.work('scan');
  await indexer.rows(
    `insert into failures (task, release_id, attempts, error, retry_at) values ('settle', 1, 4, 'no luck', now() + interval '1 day')`,
  );
  await indexer.work();
  expect(await problems(indexer)).toEqual(['1 item set aside']);
  expect(await indexer.text('status', '--retry', '--dry-run')).toBe('Would retry 1 item. Nothing changed.');
  expect(await indexer.text('status', '--errors')).toMatch(/1 +settle +4 .*set aside +no luck/);

  await indexer.text('status', '--retry');
  await indexer.work();
  expect(await indexer.json('status')).toMatchObject({ concerns: [], catalog: { listed: 2 } });
});

test('a long queue is counted only up to a cap', async () => {
  const indexer = await emptyIndexer();
  await indexer.rows(`insert into tasks (task, release_id) select 'name', generate_series(1, 10100)`);
  expect(await indexer.text('status')).toContain('name 10,000+');
});

test('--prometheus prints the text format, with labels escaped', async () => {
  const { indexer } = await healthy();
  await indexer.rows(`insert into newsgroups (name, active) values ('odd"group', true)`);
  const lines = (await indexer.text('status', '--prometheus')).split('\n');
  expect(lines).toContain('indexer_catalog_releases{state="listed"} 2');
  expect(lines).toContain('indexer_group_today_headers{group="odd\\"group"} 0');
  const wellFormed = /^(?:# (?:HELP|TYPE) indexer_\w+ .+|indexer_\w+(?:\{\w+="(?:[^"\\]|\\.)*"\})? [\d.e-]+)$/;
  expect(lines.filter((line) => !wellFormed.test(line))).toEqual([]);
});

test('the share of names counts what was never probed', async () => {
  const { indexer } = await healthy();
  await indexer.rows(
    `insert into counters values (${today() - 1}, 'unprobed', 0, 5), (${today()}, 'all:garbage', 0, 1)`,
  );
  await indexer.rows(`update pending_classes set waiting = 2 where klass = (select min(klass) from pending_classes)`);
  expect(await indexer.text('status')).toMatch(
    /10% of unnamed .*\(1 of 10\)\n +the rest: 1 probed in vain, 6 given up without a probe, 2 waiting/,
  );
});

test('of many groups, those that lag and the busiest are shown, with what they are made of', async () => {
  const { indexer } = await healthy();
  await indexer.rows(`
    insert into newsgroups (id, name, active, caught_up_at)
    select n, 'g' || n, true, extract(epoch from now()) - case when n > 36 then n * 3600 else 0 end from generate_series(2, 40) n`);
  await indexer.rows(`
    insert into counters values (${today()}, 'headers', 30, 999), (${today() - 3}, 'plain-articles', 30, 1),
      (${today()}, 'hopeless-articles', 30, 3), (${today()}, 'spots-refused', 0, 2)`);
  const text = await indexer.text('status');
  expect(text).toMatch(
    /4 groups are far behind.*\ng40 +40 h.*\ng30 +live +999 +0 +25% plain, 75% hopeless\n.*and 25 more.*Spots +2 refused/s,
  );
  expect(await indexer.text('status', '--all')).not.toContain('more (--all)');
  expect((await indexer.json('status')).groups).toHaveLength(40);
});

test('each provider is shown, and a further one that stays down needs a person', async () => {
  const { indexer, server } = await healthy();
  Object.assign(indexer.environment, { NNTP_URL_2: server.url, NNTP_DAILY_BYTES_2: '2GB' });
  await indexer.rows(
    `insert into providers (number, failing_since, failed_at, error) values (2, now(), now(), 'no luck')`,
  );
  expect(await indexer.text('status')).toMatch(
    /^Nothing needs.*Providers .* kB of 50 GB today.*\n.* down · 0 B of 2.0 GB today/s,
  );
  await indexer.rows(`update providers set failing_since = now() - interval '1 hour'`);
  expect(await problems(indexer)).toEqual([expect.stringMatching(/has been down since .*no luck/)]);
  expect(await indexer.text('doctor')).toMatch(/of 50 GB today.*0 B of 2.0 GB today/s);
});

test('a job that has had its share of the allowance needs nobody, and one that suspects the provider does', async () => {
  const { indexer } = await healthy();
  const pause = (verb, reason) =>
    indexer
      .store!.db.updateTable('job_runs')
      .set({ stopped: 'paused', message: reason })
      .where('verb', '=', verb)
      .execute();
  await pause('scan', new OutOfAllowance('backfill').message);
  expect(await indexer.text('status')).toMatch(/^Nothing needs you.*scan is paused .*backfill has had its share/s);
  await pause('probe', 'the provider may be in trouble');
  expect(await problems(indexer)).toEqual(['probe is paused: the provider may be in trouble']);
});

test('a probe that found its article missing is shown as put off, and --retry makes up for it', async () => {
  const upload = post(renamedFiles('Birch.Lane.2019.1080p-OWL'), { at: at(0) });
  let isThere = false;
  const { indexer } = await setUp(
    upload.map((article) => ({ ...article, body: () => (isThere ? article.body() : null) })),
  );
  await indexer.work();
  expect(await indexer.text('status')).toMatch(/Put off +1 release had an article missing.*\n.*status --retry/);
  expect(await indexer.text('status', '--errors')).toMatch(/^Put off +1 release/);
  isThere = true;
  await indexer.text('status', '--retry');
  await indexer.work();
  expect(await indexer.json('status')).toMatchObject({ held: [], catalog: { listed: 1 } });
});

test('headers that the server refuses need a person for a week, and --retry makes them due', async () => {
  const { indexer } = await healthy();
  await indexer.rows(`
    insert into overview_gaps (first_article, last_article, posted_at, due_at, group_id, numbering, cause, holes, error)
    values (7, 9, 0, now() + interval '30 days', 1, 1, 'refused', '{7,9}', '403 no luck')`);
  expect(await indexer.attempt('status', '--check')).toMatchObject({
    code: 1,
    out: expect.stringMatching(/1 range of headers set aside.*sample 7–9\): 403 no luck +→ indexer status --retry/),
  });
  await indexer.rows(`update overview_gaps set found_at = now() - interval '8 days'`);
  expect(await indexer.text('status')).toMatch(/^Nothing needs you.*Put off +1 range/s);
  await indexer.text('status', '--retry');
  expect(await indexer.count('overview_gaps where due_at <= now()')).toBe(1);
});

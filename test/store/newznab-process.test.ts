import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../lib/db/store.ts';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { loadSettings } from '../../lib/settings.ts';
import { Indexer } from '../support/indexer.ts';
import { startServer } from '../support/server.ts';
import { emptyDatabase } from '../support/stores.ts';
import { at, plainFiles } from '../support/uploads.ts';

const API_KEY = 'process-test-key';

test('serve and jobs take turns however busy the other is, and SIGTERM stops it cleanly', async () => {
  const news = await startServer([], { groups: [SAMPLE_GROUP] });
  news.add(post(plainFiles('Alder.Creek.S01E01.720p-OWL'), { at: at(0) }));
  const { environment, remove } = await emptyDatabase();
  onTestFinished(remove);
  const indexer = new Indexer({ ...environment, NNTP_URL: news.url, API_KEY });
  await indexer.text('groups:add', SAMPLE_GROUP, '--since', 'all');
  await indexer.work('scan');

  const serving = indexer.spawn(['serve', '--port', '0']);
  const announcement = String(await once(serving.child.stdout, 'data'));
  const [url] = /http:\/\/127\.0\.0\.1:\d+\/api/.exec(announcement)!;
  const ask = () => fetch(`${url}?t=search&q=alder&apikey=${API_KEY}`).then((response) => response.text());

  const job = indexer.spawn(['settle', '--until-idle', '--quiet']);
  while (job.child.exitCode === null) expect(await ask()).toContain('<rss');
  expect(await job.ended).toEqual({ code: 0, out: '', err: '' });

  // A job that never pauses, and would never end if serve got no turn.
  const { db, engine } = await connect(loadSettings(environment), { mayCreate: false });
  const work = () => db.selectFrom('releases').select('id').execute();
  await work();
  const answers: string[] = [];
  void ask().then((answer) => answers.push(answer));
  while (answers.length === 0) await work();
  await engine.close();
  expect(answers[0]).toContain('Alder.Creek.S01E01');

  serving.child.kill('SIGTERM');
  expect(await serving.ended).toEqual({
    code: 0,
    out: announcement,
    err: expect.stringMatching(/^(?:\S+ \S+ default GET \S+ 200 \d+ ms\n)+$/),
  });
});

test('serve follows indexer.env to other keys, outlasts a slip in it, and does not go on with a store that was left', async () => {
  const { environment, remove } = await emptyDatabase();
  onTestFinished(remove);
  await new Indexer(environment).text('migrate');
  const write = (text: string) => writeFileSync(join(environment.INDEXER_HOME!, 'indexer.env'), text);
  const { DATABASE_URL, ...rest } = environment;
  const store = DATABASE_URL ? `DATABASE_URL=${DATABASE_URL}\n` : '';
  write(`${store}API_KEY=${API_KEY}`);

  const serving = new Indexer(rest).spawn(['serve', '--port', '0']);
  const [url] = /http:\S+\/api/.exec(String(await once(serving.child.stdout, 'data')))!;
  const statusFor = async (key: string) => (await fetch(`${url}?t=search&apikey=${key}`)).status;
  expect(await statusFor(API_KEY)).toBe(200);

  const newKey = 'k'.repeat(32);
  write(`${store}API_KEY=${newKey}`);
  await expect.poll(() => statusFor(newKey).catch(() => 0), { timeout: 20_000, interval: 300 }).toBe(200);
  expect(await statusFor(API_KEY)).toBe(401);

  write(`${store}API_KEY=${newKey}\nPUBLIC_URL=example.net`);
  await expect.poll(() => serving.printed.err, { timeout: 20_000 }).toMatch(/earlier keys.*PUBLIC_URL must/);
  expect(await statusFor(newKey)).toBe(200);

  write(`API_KEY=${newKey}\nDATABASE_URL=no address`);
  expect(await serving.ended).toMatchObject({ code: 2, err: expect.stringContaining('DATABASE_URL') });
});

test('serve does not go on with a withdrawn key, even if it cannot start afresh', async () => {
  const { environment, remove } = await emptyDatabase();
  onTestFinished(remove);
  const [indexer, path] = [new Indexer(environment), join(environment.INDEXER_HOME!, 'indexer.env')];
  await indexer.text('migrate');
  writeFileSync(path, `API_KEY=${API_KEY}`);
  const serving = indexer.spawn(['serve', '--port', '0']);
  await once(serving.child.stdout, 'data');
  writeFileSync(path, `# API_KEY=${API_KEY}`);
  expect(await serving.ended).toMatchObject({ code: 2, err: expect.stringContaining('API_KEY is not set') });
});

import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { noise } from '../../lib/demo/sample-file.ts';
import { articlesOf, episodes, listed, type Upload, whole } from '../support/feeds.ts';
import { Indexer } from '../support/indexer.ts';
import { BODY, on, stall, startServer, type Trait } from '../support/server.ts';
import { emptyDatabase, ENGINE } from '../support/stores.ts';

/** CRASH_SEED picks other moments to kill at, and CRASH_ROUNDS more of them. */
const SEED = process.env.CRASH_SEED ?? '1';
const ROUNDS = Number(process.env.CRASH_ROUNDS ?? 3);

/** An indexer whose store no process holds open, so that real ones can have it. */
async function separateIndexer(traits: Trait[], uploads: Upload[], settings = {}) {
  const server = await startServer(traits);
  server.add(articlesOf(uploads));
  const { environment, remove } = await emptyDatabase();
  onTestFinished(remove);
  const indexer = new Indexer({ ...environment, NNTP_URL: server.url, ...settings });
  await indexer.text('groups:add', SAMPLE_GROUP, '--since', 'all');
  return indexer;
}

/** Runs until everything is listed, which can take as long as the leases of dead jobs last. */
function expectRecovery(indexer: Indexer, uploads: Upload[]) {
  async function runAndCompare() {
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  }
  return vi.waitFor(runAndCompare, { timeout: 30_000, interval: 500 });
}

/** Stalls every BODY until `resume` is called. `reached` resolves at the first. */
function stallingBodies() {
  let isStalling = true;
  let onReached: () => void;
  const reached = new Promise<void>((resolve) => (onReached = resolve));
  const trait = on(BODY, (exchange, next) => {
    onReached();
    return isStalling ? stall(exchange, next) : next();
  });
  return { trait, reached, resume: () => (isStalling = false) };
}

test(
  `overlapping jobs that are killed at moments drawn from seed ${SEED} change no result`,
  async () => {
    let draws = 0;
    const draw = (below: number) => noise(`${SEED} ${draws++}`, 4).readUInt32LE() % below;
    let onFetch = () => {};
    const watch = on(/^(X?OVER|BODY)/, (_, next) => {
      onFetch();
      return next();
    });
    const uploads = episodes(8 * ROUNDS);
    const indexer = await separateIndexer([watch], uploads, { LEASE_SECONDS: '1' });

    for (let round = 0; round < ROUNDS; round++) {
      const other = ['scan', 'probe', 'name'][(round + draw(2)) % 3]!;
      const jobs = [['run'], [other, '--limit', '60']].map((argv) => indexer.spawn([...argv, '--until-idle']));
      const allEnded = Promise.all(jobs.map(({ ended }) => ended));
      // Counting from a fetch puts the kill among the transactions that store it, however slow the machine.
      let fetchesLeft = 1 + draw(1 + 4 * round);
      await Promise.race([
        allEnded,
        new Promise<void>((resolve) => (onFetch = () => --fetchesLeft === 0 && resolve())),
      ]);
      for (const { child } of jobs) {
        await sleep(draw(200));
        child.kill('SIGKILL');
      }
      for (const { code, err } of await allEnded) if (code !== 75) expect(err).toBe('');
    }

    await expectRecovery(indexer, uploads);
  },
  ROUNDS * 30_000,
);

test('SIGTERM ends a job that waits for the server with one line, and its claims are free at once', async () => {
  const [uploads, bodies] = [episodes(3), stallingBodies()];
  const indexer = await separateIndexer([bodies.trait], uploads);
  const { child, ended } = indexer.spawn(['run']);
  await bodies.reached;
  // On the embedded store this takes a turn from the running job.
  expect(await indexer.attempt('run')).toMatchObject({ code: 75 });
  child.kill('SIGTERM');
  expect(await ended).toEqual({
    code: 1,
    out: '',
    err: expect.stringMatching(/^indexer run: Stopped by SIGTERM.*\n$/),
  });
  bodies.resume();
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole(uploads));
});

test.runIf(ENGINE === 'postgres')('a database that drops its connections mid-job blames no release', async () => {
  let cutOff: Promise<unknown> | undefined;
  const restart = on(BODY, async (_, next) => {
    await (cutOff ??= admin`
      select pg_terminate_backend(pid, 5000) from pg_stat_activity
      where datname = current_database() and application_name = 'indexer'`.execute());
    return next();
  });
  const uploads = episodes(3);
  const indexer = await separateIndexer([restart], uploads, { LEASE_SECONDS: '1' });
  const admin = postgres(indexer.environment.DATABASE_URL!, { max: 1 });
  onTestFinished(() => admin.end());
  const { code, err } = await indexer.spawn(['run']).ended;
  expect({ code, err }).toEqual({
    code: 1,
    err: expect.stringMatching(/^indexer run: The database is not available.*\n$/),
  });
  expect(await admin`select from failures`).toHaveLength(0);
  await expectRecovery(indexer, uploads);
});

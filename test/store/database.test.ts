import { once } from 'node:events';
import { type AddressInfo, connect as dial, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { tryFileLock } from '../../lib/db/file-lock.ts';
import { PostgresEngine } from '../../lib/db/postgres.ts';
import { connect, storeOn } from '../../lib/db/store.ts';
import { enterSection, transact } from '../../lib/db/transaction.ts';
import { isolate } from '../../lib/jobs/failures.ts';
import { runStage } from '../../lib/jobs/stage.ts';
import { inBatch } from '../../lib/learning/batch.ts';
import { Allowance } from '../../lib/provider/allowance.ts';
import { lockRoots } from '../../lib/releases/load.ts';
import { firstProvider, loadSettings } from '../../lib/settings.ts';
import { articlesOf, episodes } from '../support/feeds.ts';
import { contextOn, emptyIndexer, NO_LIMIT, Indexer, setUp } from '../support/indexer.ts';
import { ENGINE } from '../support/stores.ts';

/** A store whose statements may take a fraction of a second, and its server as long again. */
function impatient(url: string) {
  const store = storeOn(new PostgresEngine(url, 'job', [0.5, 0.6]));
  onTestFinished(() => store.engine.close());
  return store;
}

describe.runIf(ENGINE === 'postgres')('PostgreSQL', () => {
  test('a connection that goes silent ends the job with one line', async () => {
    const { environment } = await emptyIndexer();
    const url = new URL(environment.DATABASE_URL!);
    let isSilent = false;
    const proxy = createServer((near) => {
      const far = dial(Number(url.port), url.hostname).on('error', () => {});
      near.on('data', (data) => isSilent || far.write(data)).on('error', () => {});
      far.on('data', (data) => isSilent || near.write(data));
      onTestFinished(() => void (near.destroy(), far.destroy()));
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const store = impatient(Object.assign(new URL(url), { port: (proxy.address() as AddressInfo).port }).href);
    const indexer = new Indexer(environment, store);
    await indexer.text('settle');
    isSilent = true;
    expect(await indexer.attempt('settle')).toMatchObject({
      code: 1,
      err: expect.stringMatching(/^.*not available.*$/),
    });
  });

  test('the server frees the locks of a job that was cut off', async () => {
    const indexer = await emptyIndexer();
    const limits = await indexer.rows(
      `select setting::int as ms from pg_settings where name like 'idle%session_timeout'`,
    );
    expect(limits).toEqual([{ ms: 150_000 }, { ms: 150_000 }]);
  });

  test('an item that always takes too long is blamed, and the rest go on', async () => {
    const indexer = await emptyIndexer();
    const done: number[] = [];
    const work = (job) =>
      isolate(
        job,
        'slow',
        [1, 2],
        (id) => id,
        async (ids) => {
          if (ids.includes(1)) await sql`select pg_sleep(30)`.execute(job.db);
          done.push(...ids);
        },
      );
    await runStage(
      contextOn(impatient(indexer.environment.DATABASE_URL!), indexer.environment),
      { verb: 'slow', unit: 'items', work },
      NO_LIMIT,
    );
    expect([done, await indexer.rows('select release_id from failures')]).toEqual([[2], [{ release_id: 1 }]]);
  });

  test('a transaction that loses a deadlock is run again', async () => {
    const { store } = await emptyIndexer();
    let [attempts, holding] = [0, 0];
    const lockBoth = (first, second) =>
      transact(store!.db, async (trx) => {
        attempts++;
        await sql`set local deadlock_timeout = 20`.execute(trx);
        await enterSection(trx, first);
        holding++;
        await vi.waitUntil(() => holding >= 2);
        await enterSection(trx, second);
      });
    await Promise.all([lockBoth('slots', 'records'), lockBoth('records', 'slots')]);
    expect(attempts).toBe(3);
  });

  test('jobs that book at the same moment get no more bytes together than there are', async () => {
    const { store, environment } = await emptyIndexer({ NNTP_URL: 'nntp://127.0.0.1:1', NNTP_DAILY_BYTES: '1000' });
    const provider = firstProvider(loadSettings(environment));
    const atOnce = <T>(work: () => Promise<T>) => Promise.all(Array.from({ length: 5 }, work));
    // Their connections are open by then.
    await atOnce(() => sql`select pg_sleep(0.01)`.execute(store!.db));
    const granted = await atOnce(() => new Allowance(store!.db, provider, () => 0).grant('headers', 1, 1000));
    expect(granted.sort((a, b) => a - b)).toEqual([0, 0, 0, 0, 1]);
  });

  test('a database that does not exist is a wrong setting', async () => {
    const { environment } = await emptyIndexer();
    const indexer = new Indexer({ ...environment, DATABASE_URL: `${environment.DATABASE_URL}_not` });
    expect(await indexer.attempt('run')).toMatchObject({ code: 2, err: expect.stringContaining('createdb') });
  });

  test('a dry run gives way to a job that waits for its locks', async () => {
    const { indexer } = await setUp(articlesOf(episodes(1)));
    await indexer.work('scan');
    const other = await connect(loadSettings(indexer.environment), { mayCreate: false });
    onTestFinished(() => other.engine.close());
    let real: Promise<unknown> | undefined;
    const work = (job) =>
      job.drain(1, () =>
        inBatch(job, async ({ trx }) => {
          await lockRoots(trx, [1]);
          real ??= indexer.work('settle');
          return sleep(10, 1);
        }),
      );
    const outcome = await runStage(
      contextOn(other, indexer.environment, true),
      { verb: 'endless', unit: 'items', work },
      NO_LIMIT,
    );
    await real;
    expect(outcome).toMatchObject({ stopped: 'paused', reason: expect.stringContaining('gives way') });
  });
});

test.runIf(ENGINE === 'embedded')('a dry run gives way to a process that wants the embedded store', async () => {
  const { store, environment } = await emptyIndexer();
  let stopRinging;
  const work = (job) =>
    job.drain(1, () =>
      inBatch(job, async () => {
        stopRinging ??= tryFileLock(join(environment.INDEXER_HOME!, 'locks/doorbell'));
        return 1;
      }),
    );
  const stage = { verb: 'endless', unit: 'items', work };
  const outcome = await runStage(contextOn(store!, environment, true), stage, { ...NO_LIMIT, limit: 100 });
  stopRinging();
  expect(outcome).toMatchObject({ done: 1, stopped: 'paused' });
});

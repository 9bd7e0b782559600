import { expect, test, vi } from 'vitest';
import { blame } from '../../lib/jobs/failures.ts';
import { Job } from '../../lib/jobs/job.ts';
import { withLease } from '../../lib/jobs/lease.ts';
import { retryPutOff } from '../../lib/jobs/put-off.ts';
import { claimTasks, dropTasks, finishTasks, nextTasks, putOffTasks, queueTask } from '../../lib/jobs/tasks.ts';
import { releaseIdOf } from '../../lib/lists.ts';
import { contextOn, emptyIndexer, NO_LIMIT } from '../support/indexer.ts';

async function withTasks(ids: number[], LEASE_SECONDS = '1') {
  const indexer = await emptyIndexer({ LEASE_SECONDS });
  const job = new Job(contextOn(indexer.store!, indexer.environment), { verb: 'name', unit: 'tasks' }, NO_LIMIT);
  await queueTask(job.db, 'name', ids);
  return { indexer, job, free: async () => (await nextTasks(job.db, 'name', 10)).map(releaseIdOf) };
}

test('a claim runs out unless its job renews it, and goes back when the job ends', async () => {
  const { indexer, job, free } = await withTasks([1, 2]);
  await withLease(job, ['tasks'], async (lease) => {
    await claimTasks(job.db, lease, 'name', 1);
    expect(await free()).toEqual([2]);
    await indexer.rows(`update tasks set due_at = now() where lease is not null`);
    await vi.waitFor(async () => expect(await free()).toEqual([2]), 10_000);
  });
  expect(await indexer.count('tasks where lease is null and due_at is null')).toBe(2);

  await indexer.rows(`update tasks set lease = 7, due_at = now() + release_id * interval '1 day'`);
  await indexer.age(1.5);
  expect(await free()).toEqual([1]);
});

test('a task that is queued again while it is worked on stays', async () => {
  const { job, free } = await withTasks([1, 2]);
  await withLease(job, ['tasks'], async (lease) => {
    const claimed = await claimTasks(job.db, lease, 'name', 2);
    await queueTask(job.db, 'name', [2]);
    await finishTasks(job.db, claimed);
    expect(await free()).toEqual([2]);
  });
});

test('tasks that are put off become due on request, but not one that a job holds', async () => {
  const { job } = await withTasks([], '600');
  await queueTask(job.db, 'fill', [1, 2]);
  await putOffTasks(job.db, 'fill', [1], 600);
  await withLease(job, ['tasks'], async (lease) => {
    await claimTasks(job.db, lease, 'fill', 1);
    await retryPutOff(job.db);
    expect((await nextTasks(job.db, 'fill', 10)).map(releaseIdOf)).toEqual([1]);
  });
});

test('an item that keeps failing is tried again by itself, at growing intervals', async () => {
  const { indexer, job } = await withTasks([]);
  const minutes = [];
  for (let attempt = 0; attempt < 10; attempt++) {
    await blame(job, 'name', 1, 'no luck');
    minutes.push(
      await indexer.count(`failures, generate_series(failed_at, retry_at - interval '1 minute', '1 minute')`),
    );
  }
  expect(minutes).toEqual([1, 4, 16, ...[1, 2, 4, 8, 16, 32, 32].map((days) => days * 24 * 60)]);
});

test.each([
  ['finishing', finishTasks],
  ['dropping', (db, batch) => dropTasks(db, 'name', batch.map(releaseIdOf))],
  ['putting off', (db, batch) => putOffTasks(db, 'name', batch.map(releaseIdOf), 60)],
])('%s a batch of tasks reads no others of a long queue', async (_, work) => {
  const { indexer, job } = await withTasks([]);
  // A vacuum that finds a queue empty leaves statistics by which it stays empty, however it grows.
  await indexer.rows(`insert into tasks (task, release_id) select 'name', generate_series(1, 500)`);
  await indexer.rows('delete from tasks');
  await indexer.rows('vacuum (analyze, truncate false) tasks');
  await indexer.rows(`insert into tasks (task, release_id) select 'name', generate_series(1, 5000)`);
  const batch = await nextTasks(job.db, 'name', 500);
  expect(await indexer.rowsRead('tasks_pkey', (trx) => work(trx, batch))).toBeLessThanOrEqual(500);
  expect(await indexer.count('tasks where due_at is null')).toBe(4500);
});

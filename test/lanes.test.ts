import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { type Context, Job } from '../lib/jobs/job.ts';
import { inLanes } from '../lib/jobs/lanes.ts';

/** Works off a queue in three lanes of two items. `each` may add to the queue, or fail. */
async function workOff(queue: number[], { limit = Infinity, dryRun = false, each = (_item: number) => {} } = {}) {
  const context = { dryRun, signal: new AbortController().signal, progress() {} } as unknown as Context;
  const job = new Job(context, { verb: 'test', unit: 'items' }, { limit, seconds: Infinity });
  let [open, widest] = [0, 0];
  const failure = await inLanes(
    job,
    { size: 2, lanes: 3 },
    (room) => Promise.resolve(queue.splice(0, room)),
    async (items) => {
      widest = Math.max(widest, ++open);
      await setImmediate();
      open--;
      items.forEach(each);
      job.advance(items.length);
    },
  ).catch((error: Error) => error.message);
  return { done: job.outcome.done, widest, failure };
}

const items = (count: number) => Array.from({ length: count }, (_, index) => index);

test('claims are worked on side by side, but not in a dry run, and together keep to the limit', async () => {
  expect(await workOff(items(20), { limit: 11 })).toEqual({ done: 11, widest: 3 });
  expect(await workOff(items(20), { dryRun: true })).toEqual({ done: 20, widest: 1 });
});

test('work that the last lane leaves behind is claimed too', async () => {
  const queue = [3];
  expect(await workOff(queue, { each: (item) => queue.push(...items(item).slice(-1)) })).toMatchObject({ done: 4 });
});

test('a failure ends the claims, and is thrown once the other lanes have finished', async () => {
  const each = (item: number) => {
    if (item === 0) throw new Error('first');
  };
  expect(await workOff(items(20), { each })).toEqual({ done: 4, widest: 3, failure: 'first' });
});

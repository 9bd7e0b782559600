import { forget, recall, remember } from '../db/memos.ts';
import { isolate } from './failures.ts';
import type { Job } from './job.ts';

export interface Walk {
  batchSize: number;
  /** The next release ids above `after`, in order. */
  page: (after: number, size: number) => Promise<number[]>;
  visit: (ids: number[]) => Promise<void>;
}

/** A backfill's way through a whole table. It remembers its place, and starts afresh once it has reached the end. */
export async function walk(job: Job, { batchSize, page, visit }: Walk): Promise<void> {
  const { verb } = job.outcome;
  let after = (await recall<number>(job.db, verb)) ?? 0;
  await job.drain(batchSize, async (size) => {
    const ids = await page(after, size);
    await isolate(job, verb, ids, (id) => id, visit);
    after = ids.at(-1) ?? 0;
    await (ids.length > 0 ? remember(job.db, verb, after) : forget(job.db, verb));
    return ids.length;
  });
}

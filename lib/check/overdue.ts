import { daysAgo, deleteRows } from '../db/bulk.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { isolate, notHeldBack } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import { releaseIdOf } from '../lists.ts';
import { MAX_WAIT_DAYS } from '../releases/unopened.ts';

const BATCH_SIZE = 500;

/** Lists the releases that have waited in vain for a look into their archives. It needs no provider. */
export function listOverdue(job: Job): Promise<void> {
  return job.drain(BATCH_SIZE, async (size) => {
    const overdue = await job.db
      .selectFrom('unopened')
      .select('release_id')
      .where('since', '<=', daysAgo(MAX_WAIT_DAYS))
      .where(notHeldBack('settle', 'unopened.release_id'))
      .orderBy('since')
      .limit(size)
      .execute();
    await isolate(job, 'settle', overdue, releaseIdOf, async (some) => {
      const ids = some.map(releaseIdOf);
      await inBatch(job, async (batch) => {
        await refreshReleases(batch, ids);
        // One that has been merged into another since is not refreshed under its own id.
        await deleteRows(batch.trx, 'unopened', ids);
      });
      job.count('listed unopened', ids.length);
    });
    return overdue.length;
  });
}

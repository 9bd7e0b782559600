import { anyOf, idsAfter } from '../db/bulk.ts';
import { CLASS_VERSION } from '../db/pending-class.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { walk } from '../jobs/walk.ts';
import { inBatch } from '../learning/batch.ts';
import { releaseIdOf } from '../lists.ts';

/** A refresh classes a climb and counts it, taking back whatever it had counted before. */
async function classAgain(job: Job, ids: number[]): Promise<void> {
  const outdated = await job.db
    .selectFrom('pending_releases')
    .select('release_id')
    .where('release_id', '=', anyOf(ids))
    .where((eb) =>
      eb.or([
        eb('klass', 'is', null),
        eb('class_version', 'is distinct from', CLASS_VERSION),
        eb.and({ fetched: true, counted: 0 }).and('state', 'in', ['named', 'unnamed']),
      ]),
    )
    .execute();
  if (outdated.length > 0) await inBatch(job, (batch) => refreshReleases(batch, outdated.map(releaseIdOf)));
  job.count('classed', outdated.length);
}

/** `pending:classes`: classes the rows that have no class or an outdated one, and counts finished climbs not yet counted. */
export const reclass: Stage = {
  verb: 'pending:classes',
  unit: 'rows',
  work: (job) =>
    walk(job, {
      batchSize: 2000,
      page: (after, size) => idsAfter(job.db, 'pending_releases', 'release_id', after, size),
      visit: (ids) => classAgain(job, ids),
    }),
};

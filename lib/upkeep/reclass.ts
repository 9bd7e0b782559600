import { sql } from 'kysely';
import { inBatch } from '../learning/batch.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { among } from '../db/bulk.ts';
import { CLASS_VERSION } from '../db/pending-class.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { walk } from '../jobs/walk.ts';
import { releaseIdOf } from '../lists.ts';

/** A refresh classes a climb and counts it, taking back whatever it had counted before. */
async function classAgain(job: Job, ids: number[]): Promise<void> {
  const outdated = await job.db
    .selectFrom('pending_releases')
    .select('release_id')
    .where(among('release_id', ids))
    .where(
      sql<boolean>`(klass is null or class_version is distinct from ${CLASS_VERSION}
      or fetched and counted = 0 and state in ('named', 'unnamed'))`,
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
      async page(after, size) {
        const query = job.db.selectFrom('pending_releases').select('release_id').where('release_id', '>', after);
        return (await query.orderBy('release_id').limit(size).execute()).map(releaseIdOf);
      },
      visit: (ids) => classAgain(job, ids),
    }),
};

import { updateRows } from '../db/bulk.ts';
import { refresh } from '../derive/refresh.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { walk } from '../jobs/walk.ts';
import { inBatch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import { queueMerges } from '../merge/queue.ts';
import { lockFamilies } from '../releases/load.ts';
import { mainSubject } from '../releases/release.ts';

async function judgeAgain(job: Job, ids: number[]): Promise<void> {
  const changed = await inBatch(job, async (batch) => {
    const families = await lockFamilies(batch.trx, ids);
    const changes = families.flatMap(({ members }) =>
      members.flatMap((release) => {
        const [before, after] = [release.subject_name, mainSubject(release).name];
        release.subject_name = after;
        return before === after ? [] : [{ id: release.id, before, after }];
      }),
    );
    const rows = changes.map(({ id, after }) => ({ id, subject_name: after }));
    await updateRows(batch.trx, 'releases', 'id', rows);
    // Inner names are judged whenever a release is refreshed.
    const assessed = await refresh(batch, families);
    const catalogued = assessed.filter(({ family, assessment }) => family.settled && assessment.catalogued);
    await queueMerges(
      batch.trx,
      catalogued.map(({ family }) => family),
    );
    return changes;
  });
  for (const { id, before, after } of changed) {
    if (after === null) job.count('now unreadable');
    else job.count(before === null ? 'now readable' : 'renamed');
    job.note({ text: `${id}  ${before ?? '(unreadable)'} → ${after ?? '(unreadable)'}`, release: id, before, after });
  }
}

/** Judges every stored release again under today's name rules, both ways, and its candidate with it. */
export const readable: Stage = {
  verb: 'readable',
  unit: 'releases',
  work: (job) =>
    walk(job, {
      batchSize: 1000,
      async page(after, size) {
        const rows = await job.db
          .selectFrom('releases')
          .select('id')
          .where('id', '>', after)
          .orderBy('id')
          .limit(size)
          .execute();
        return rows.map(idOf);
      },
      visit: (ids) => judgeAgain(job, ids),
    }),
};

import { type Expression, type ExpressionBuilder, expressionBuilder, sql, type SqlBool } from 'kysely';
import { ROW_PLACE } from '../db/bulk.ts';
import type { Db, Schema, Table } from '../db/schema.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { releaseIdOf } from '../lists.ts';

/** Works off up to `limit` rows of one kind. Of those that it saw, it may have kept some for later. */
export type PruneStep = (job: Job, limit: number) => Promise<{ seen: number; removed: number }>;

/** A step that removes all that it sees. */
export function inOneBatch(remove: (batch: Batch, limit: number) => Promise<number>): PruneStep {
  return async (job, limit) => {
    const removed = await inBatch(job, (batch) => remove(batch, limit));
    return { seen: removed, removed };
  };
}

export function rowsWhere<T extends Table>(
  table: T,
  expired: (eb: ExpressionBuilder<Schema, T>) => Expression<SqlBool>,
): PruneStep {
  return inOneBatch(async ({ trx }, limit) => {
    const { numAffectedRows } = await sql`
      delete from ${sql.table(table)} where ${ROW_PLACE} = any(array(
        select ${ROW_PLACE} from ${sql.table(table)} where ${expired(expressionBuilder<Schema, T>())}
        limit ${limit} for update skip locked))`.execute(trx);
    return Number(numAffectedRows);
  });
}

/** A step that has to read releases. One that is damaged is set aside, so `find` must leave out what is held back. */
export function byRelease<Found extends { release_id: number }>(
  find: (job: { db: Db; settings: Job['settings'] }, limit: number) => Promise<Found[]>,
  remove: (batch: Batch, found: Found[]) => Promise<number>,
): PruneStep {
  return async (job, limit) => {
    const found = [...new Map((await find(job, limit)).map((row) => [row.release_id, row])).values()];
    let removed = 0;
    await isolate(job, 'prune', found, releaseIdOf, async (some) => {
      removed += await inBatch(job, (batch) => remove(batch, some));
    });
    return { seen: found.length, removed };
  };
}

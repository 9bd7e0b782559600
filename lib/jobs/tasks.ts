import { type Expression, expressionBuilder, sql, type SqlBool } from 'kysely';
import { inSeconds, insertRows, lookUp, ROW_PLACE } from '../db/bulk.ts';
import type { Db, Row, Schema } from '../db/schema.ts';
import type { Task } from '../db/tables/jobs.ts';
import { distinct, releaseIdOf } from '../lists.ts';
import { claim, FREE, isClaimable, type Lease } from './lease.ts';

export type QueuedTask = Pick<Row<'tasks'>, 'task' | 'release_id' | 'version'>;

export function queueTask(trx: Db, task: Task, releaseIds: number[]): Promise<void> {
  const rows = distinct(releaseIds)
    .sort((a, b) => a - b)
    .map((id) => ({ task, release_id: id }));
  return insertRows(trx, 'tasks', rows, (conflict) =>
    conflict.columns(['task', 'release_id']).doUpdateSet((eb) => ({ version: eb('tasks.version', '+', 1) })),
  );
}

function inTurn(db: Db, task: Task, limit: number) {
  return db
    .selectFrom('tasks')
    .where('task', '=', task)
    .where(isClaimable('tasks', task))
    .orderBy('release_id')
    .limit(limit);
}

/** For a job that runs alone. */
export function nextTasks(db: Db, task: Task, limit: number): Promise<QueuedTask[]> {
  return inTurn(db, task, limit).select(['task', 'release_id', 'version']).execute();
}

/** For a job of which several may run at once. */
export function claimTasks(db: Db, lease: Lease, task: Task, limit: number): Promise<QueuedTask[]> {
  const picked = inTurn(db, task, limit).select('release_id').forUpdate().skipLocked();
  return claim(db, lease, 'tasks', picked, expressionBuilder<Schema, 'tasks'>()('task', '=', task));
}

/** One look-up for each. Given a list, a planner that takes the queue for empty reads all tasks of the kind. */
function isAmong(task: Task, releaseIds: number[]): Expression<SqlBool> {
  return sql`${ROW_PLACE} = any(array(
    select (select ${ROW_PLACE} from tasks where task = ${task} and release_id = id)
    from unnest(${releaseIds}::bigint[]) as id))`;
}

/** Takes tasks of one kind off the queue. Those that were queued again since they were read stay, and are free again. */
export async function finishTasks(db: Db, tasks: QueuedTask[]): Promise<void> {
  if (!tasks[0]) return;
  const isGiven = isAmong(tasks[0].task, tasks.map(releaseIdOf));
  const versions = Object.fromEntries(tasks.map(({ release_id, version }) => [release_id, version]));
  const { numDeletedRows } = await db
    .deleteFrom('tasks')
    .where(isGiven)
    .where('version', '=', sql<number>`${lookUp(versions, 'release_id')}::int`)
    .executeTakeFirstOrThrow();
  if (Number(numDeletedRows) < tasks.length) await db.updateTable('tasks').set(FREE).where(isGiven).execute();
}

/** Takes tasks off the queue, however often they were queued. */
export async function dropTasks(db: Db, task: Task, releaseIds: number[]): Promise<void> {
  if (releaseIds.length > 0) await db.deleteFrom('tasks').where(isAmong(task, releaseIds)).execute();
}

/** Gives tasks back for a later try, which counts as a new version. */
export async function putOffTasks(db: Db, task: Task, releaseIds: number[], seconds: number): Promise<void> {
  await db
    .updateTable('tasks')
    .set((eb) => ({ lease: null, due_at: inSeconds(seconds), version: eb('version', '+', 1) }))
    .where(isAmong(task, releaseIds))
    .execute();
}

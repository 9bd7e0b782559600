import { sql } from 'kysely';
import { insertRows, joinedOn, rowsOf } from '../db/bulk.ts';
import type { Db, Row, Task } from '../db/schema.ts';
import { distinct } from '../lists.ts';
import { untroubled } from './troubles.ts';

export type QueuedTask = Pick<Row<'tasks'>, 'task' | 'release_id' | 'version'>;

export function queueTask(trx: Db, task: Task, releaseIds: number[]): Promise<void> {
  const rows = distinct(releaseIds)
    .sort((a, b) => a - b)
    .map((id) => ({ task, release_id: id }));
  return insertRows(trx, 'tasks', rows, sql`on conflict (task, release_id) do update set version = old.version + 1`);
}

export function nextTasks(db: Db, task: Task, limit: number): Promise<QueuedTask[]> {
  return db
    .selectFrom('tasks')
    .select(['task', 'release_id', 'version'])
    .where('task', '=', task)
    .where(untroubled(task, 'tasks.release_id'))
    .orderBy('release_id')
    .limit(limit)
    .execute();
}

/** Takes tasks of one kind off the queue, but for those that were queued again since they were read. */
export async function finishTasks(db: Db, tasks: QueuedTask[]): Promise<void> {
  if (!tasks[0]) return;
  await sql`
    delete from tasks as old using ${rowsOf('tasks', tasks)} as fresh
    where old.task = ${tasks[0].task} and ${joinedOn('release_id', tasks)} and old.version = fresh.version`.execute(db);
}

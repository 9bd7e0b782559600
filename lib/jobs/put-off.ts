// Tasks that found articles missing. That may pass and is nobody's failure, so they quietly wait for another try.
import { anyText, NOW } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { groupBy, releaseIdOf } from '../lists.ts';
import { DAY, HOUR, MINUTE } from '../units.ts';
import { putOffTasks, type QueuedTask } from './tasks.ts';

/** The waits between tries. A task's version counts the tries. */
const WAITS = [10 * MINUTE, HOUR, DAY];

export const hasWaitedLongest = ({ version }: QueuedTask): boolean => version > WAITS.length;

/** The tasks are of one kind. */
export async function putOff(db: Db, tasks: QueuedTask[]): Promise<void> {
  for (const [tries, some] of groupBy(tasks, ({ version }) => version))
    await putOffTasks(db, some[0]!.task, some.map(releaseIdOf), WAITS[tries - 1] ?? DAY);
}

/** Makes those that wait due. Returns how many there were. */
export async function retryPutOff(db: Db): Promise<number> {
  const waiting = db
    .updateTable('tasks')
    .set({ due_at: null })
    .where('task', '=', anyText(['fill', 'assemble']))
    .where('lease', 'is', null)
    .where('due_at', '>', NOW);
  return Number((await waiting.executeTakeFirstOrThrow()).numUpdatedRows);
}

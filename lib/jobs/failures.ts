import { type RawBuilder, sql, type SqlBool } from 'kysely';
import { isOutage } from '../db/outage.ts';
import { messageOf } from '../errors.ts';
import { cleanText } from '../formats/text.ts';
import { MINUTE } from '../units.ts';
import type { Job } from './job.ts';

/** After this many failures an item is set aside. The waits in between are 1, 4 and 16 minutes. */
const MAX_ATTEMPTS = 4;
const BACKOFF = 4;

/** Set aside, or waiting for another try. A row whose time has come holds nothing back, and may long have succeeded. */
export const IS_HELD_BACK = sql<SqlBool>`(retry_at is null or retry_at > now())`;

/** Leaves out the releases that have failed `task` and are waiting for another try, or are set aside. */
export function notHeldBack(task: string, idColumn: string): RawBuilder<SqlBool> {
  return sql`not exists (
    select from failures where failures.task = ${task} and failures.release_id = ${sql.ref(idColumn)}
      and ${IS_HELD_BACK})`;
}

/** Puts a failure down to one release, unless it is an outage, which ends the job. */
export async function blame(job: Job, task: string, releaseId: number, error: unknown): Promise<void> {
  if (isOutage(error)) throw error;
  const message = cleanText(messageOf(error)).slice(0, 500);
  await sql`
    insert into failures as old (task, release_id, attempts, retry_at, error)
    values (${task}, ${releaseId}, 1, now() + make_interval(secs => ${MINUTE}), ${message})
    on conflict (task, release_id) do update set
      attempts = old.attempts + 1, failed_at = now(), error = excluded.error,
      retry_at = case when old.attempts + 1 < ${MAX_ATTEMPTS}
        then now() + make_interval(secs => ${MINUTE} * power(${BACKOFF}, old.attempts)) end`.execute(job.db);
  job.count('failed');
  job.warn(`${task}: release ${releaseId} failed: ${message}`);
}

/** Does `work` for all the items at once. If that fails, halves them until the failure has one item to blame. */
export async function isolate<T>(
  job: Job,
  task: string,
  items: T[],
  releaseOf: (item: T) => number,
  work: (items: T[]) => Promise<void>,
): Promise<void> {
  if (items.length === 0) return;
  try {
    await work(items);
  } catch (error) {
    if (items.length === 1 || isOutage(error)) return blame(job, task, releaseOf(items[0]!), error);
    const half = items.length >> 1;
    await isolate(job, task, items.slice(0, half), releaseOf, work);
    await isolate(job, task, items.slice(half), releaseOf, work);
  }
}

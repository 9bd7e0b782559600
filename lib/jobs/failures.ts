import { type Expression, expressionBuilder, sql, type SqlBool } from 'kysely';
import { daysAgo, inSeconds, NOW } from '../db/bulk.ts';
import { isOutage } from '../db/outage.ts';
import type { ChildTable, Schema } from '../db/schema.ts';
import { messageOf } from '../errors.ts';
import { cleanText } from '../formats/text.ts';
import { DAY, MINUTE } from '../units.ts';
import type { Job } from './job.ts';

/** The waits after an item's first failures. After one more it is set aside, where `status` shows it. */
const WAITS = [1, 4, 16].map((minutes) => minutes * MINUTE);
/** What it failed on may yet pass, so it is tried again after a day, then after two, four and so on, up to this many. */
const MAX_REST_DAYS = 32;

const waitAfter = (attempts: number): number =>
  WAITS[attempts - 1] ?? DAY * Math.min(MAX_REST_DAYS, 2 ** (attempts - 1 - WAITS.length));

const column = expressionBuilder<Schema, 'failures'>();

/** Set aside, or waiting for another try. A row whose time has come holds nothing back, and may long have succeeded. */
export const IS_HELD_BACK: Expression<SqlBool> = column('failures.retry_at', '>', NOW);
export const IS_SET_ASIDE = column.and([IS_HELD_BACK, column('failures.attempts', '>', WAITS.length)]);

/** Leaves out the releases that have failed `task` and are waiting for another try, or are set aside. */
export function notHeldBack(task: string, idColumn: `${ChildTable}.release_id`): Expression<SqlBool> {
  const eb = expressionBuilder<Schema, never>();
  const own = eb.selectFrom('failures').select('failures.task').where('failures.task', '=', task);
  return eb.not(eb.exists(own.where('failures.release_id', '=', sql.ref<number>(idColumn)).where(IS_HELD_BACK)));
}

/** Puts a failure down to one release, unless it is an outage, which ends the job. */
export async function blame(job: Job, task: string, releaseId: number, error: unknown): Promise<void> {
  if (isOutage(error)) throw error;
  const message = cleanText(messageOf(error).slice(0, 500));
  // A failure whose next try lies days back was followed by a success.
  const earlier = await job.db
    .selectFrom('failures')
    .select('attempts')
    .where('task', '=', task)
    .where('release_id', '=', releaseId)
    .where('retry_at', '>', daysAgo(1))
    .executeTakeFirst();
  const attempts = (earlier?.attempts ?? 0) + 1;
  const state = {
    attempts,
    error: message,
    failed_at: NOW,
    retry_at: inSeconds(waitAfter(attempts)),
  };
  await job.db
    .insertInto('failures')
    .values({ task, release_id: releaseId, ...state })
    .onConflict((conflict) => conflict.columns(['task', 'release_id']).doUpdateSet(state))
    .execute();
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

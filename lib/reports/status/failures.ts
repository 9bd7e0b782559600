import { table } from '../../cli/table.ts';
import type { Db } from '../../db/schema.ts';
import { IS_HELD_BACK, IS_SET_ASIDE } from '../../jobs/failures.ts';
import { formatDate, labelled, paragraphs } from '../layout.ts';
import type { HeldWork } from './held.ts';

export interface FailedItem {
  release: number;
  task: string;
  attempts: number;
  failedAt: Date;
  /** Null once it is set aside. */
  retryAt: Date | null;
  error: string;
}

const MAX_SHOWN = 100;

/** The items that a failure holds back, the longest first. */
export function loadFailures(db: Db): Promise<FailedItem[]> {
  return db
    .selectFrom('failures')
    .select(['release_id as release', 'task', 'attempts', 'failed_at as failedAt', 'error'])
    .select((eb) => eb.case().when(eb.not(IS_SET_ASIDE)).then(eb.ref('retry_at')).end().as('retryAt'))
    .where(IS_HELD_BACK)
    .orderBy('retry_at', 'desc')
    .limit(MAX_SHOWN)
    .execute();
}

export function describeFailures(items: FailedItem[], held: HeldWork[]): string {
  if (items.length + held.length === 0) return 'No item is set aside or waiting for another try.';
  const rows = items.map(({ release, task, attempts, failedAt, retryAt, error }) => [
    String(release),
    task,
    String(attempts),
    formatDate(failedAt),
    retryAt ? formatDate(retryAt) : 'set aside',
    error,
  ]);
  return paragraphs(
    rows.length > 0 ? [table(['>RELEASE', 'TASK', '>TRIES', 'FAILED (UTC)', 'NEXT TRY', 'ERROR'], rows)] : [],
    rows.length === MAX_SHOWN ? [`These are the first ${MAX_SHOWN}.`] : [],
    labelled('Put off', ...held.map(({ words }) => words)),
    ['Try them again: indexer status --retry'],
  );
}

import { sql } from 'kysely';
import { NOW, upsertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { FREE } from '../jobs/lease.ts';
import { distinct } from '../lists.ts';

/** What `check` last found of a release. */
export type CheckRecord = Row<'checks'>;

/** Makes a check due at once for the families with these roots, which are locked. One under way no longer counts. */
export function queueChecks(trx: Db, rootIds: number[]): Promise<void> {
  return upsertRows(
    trx,
    'checks',
    ['release_id'],
    distinct(rootIds).map((id) => ({ release_id: id, ...FREE })),
  );
}

/** Makes the checks due that found a release gone, or could not judge it. Returns how many. */
export async function retryChecks(trx: Db): Promise<number> {
  const { numUpdatedRows } = await trx
    .updateTable('checks')
    .set(FREE)
    .where('due_at', '>', NOW)
    .where((eb) => eb('gone', '=', sql.lit(true)).or('checked_at', 'is', null))
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}

import { sql } from 'kysely';
import { insertRows } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { type Family, postedBytes, postedFrom, postedUntil } from '../releases/family.ts';
import { MB, MINUTE } from '../units.ts';

/** A sidecar is posted within this time of its upload. */
export const FOLD_SECONDS = 10 * MINUTE;
/** Anything larger is an upload of its own, such as a set of recovery volumes. */
const MAX_FILES = 8;
const MAX_BYTES = 10 * MB;
/** No upload has more sidecars than this around it. */
const MAX_WOKEN = 50;

export function isFoldable(family: Family): boolean {
  return family.payload.length === 0 && family.files.length <= MAX_FILES && postedBytes(family) <= MAX_BYTES;
}

/** Queues those of these families that are small and all sidecars, and wakes the sidecars that wait near the others. */
export async function queueFolds(trx: Db, families: Family[]): Promise<void> {
  const sidecars = families.filter(isFoldable).map(({ root }) => ({
    release_id: root.id,
    poster_hash: root.poster_hash,
    posted_at: root.first_posted,
  }));
  await insertRows(trx, 'fold_candidates', sidecars, (conflict) =>
    conflict.column('release_id').doUpdateSet((eb) => ({ due: true, version: eb('fold_candidates.version', '+', 1) })),
  );
  const uploads = families
    .filter(({ payload }) => payload.length > 0)
    .map((family) => [family.root.poster_hash, postedFrom(family) - FOLD_SECONDS, postedUntil(family) + FOLD_SECONDS]);
  if (uploads.length === 0) return;
  await sql`
    update fold_candidates set due = true, version = version + 1 where release_id = any(array(
      select waiting.release_id from json_array_elements(${JSON.stringify(uploads)}::text::json) as upload, lateral (
        select release_id from fold_candidates
        where poster_hash = (upload ->> 0)::int and posted_at between (upload ->> 1)::bigint and (upload ->> 2)::bigint
        limit ${MAX_WOKEN}) as waiting))`.execute(trx);
}

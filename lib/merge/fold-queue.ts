import { insertRows, KEEP_EXISTING, recordsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { queueTask } from '../jobs/tasks.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import { type Family, postedBytes, postedFrom, postedUntil } from '../releases/family.ts';
import { MB } from '../units.ts';
import { PAUSE_SECONDS } from './rule.ts';

/** Anything larger is an upload of its own, such as a set of recovery volumes. */
const MAX_FILES = 8;
const MAX_BYTES = 10 * MB;
/** No upload has more sidecars than this around it. */
const MAX_WOKEN = 50;

export function isFoldable(family: Family): boolean {
  return family.payload.length === 0 && family.files.length <= MAX_FILES && postedBytes(family) <= MAX_BYTES;
}

/** The sidecars that wait for an upload, of those that these uploads' posters posted with them. */
async function waitingBeside(db: Db, uploads: Family[]): Promise<number[]> {
  if (uploads.length === 0) return [];
  const times = uploads.map((upload) => ({
    poster_hash: upload.root.poster_hash,
    since: postedFrom(upload) - PAUSE_SECONDS,
    until: postedUntil(upload) + PAUSE_SECONDS,
  }));
  const rows = await db
    .selectFrom(recordsOf('upload', { poster_hash: 'int', since: 'bigint', until: 'bigint' }, times))
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('fold_candidates')
        .select('release_id')
        .whereRef('fold_candidates.poster_hash', '=', 'upload.poster_hash')
        .whereRef('posted_at', '>=', 'upload.since')
        .whereRef('posted_at', '<=', 'upload.until')
        .limit(MAX_WOKEN)
        .as('waiting'),
    )
    .select('release_id')
    .execute();
  return rows.map(releaseIdOf);
}

/** Queues those of these families that are small and all sidecars, and the sidecars that wait beside the others. */
export async function queueFolds(trx: Db, families: Family[]): Promise<void> {
  const sidecars = families.filter(isFoldable);
  const rows = sidecars.map(({ id, root }) => ({
    release_id: id,
    poster_hash: root.poster_hash,
    posted_at: root.first_posted,
  }));
  await insertRows(trx, 'fold_candidates', rows, KEEP_EXISTING);
  const woken = await waitingBeside(
    trx,
    families.filter(({ payload }) => payload.length > 0),
  );
  await queueTask(trx, 'sidecar', [...sidecars.map(idOf), ...woken]);
}

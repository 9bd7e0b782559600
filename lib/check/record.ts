import { isDeepStrictEqual } from 'node:util';
import { anyOf, updateRows } from '../db/bulk.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Lease } from '../jobs/lease.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import { lockRoots } from '../releases/load.ts';
import type { Checked } from './postings.ts';
import { recordAfter } from './schedule.ts';

/** A check counts only while its lease stands: a repost or a probe's 430 that came meanwhile calls for another. */
export async function recordChecks(batch: Batch, lease: Lease, round: Checked[]): Promise<void> {
  const { trx } = batch;
  const ids = round.map(({ family }) => family.id);
  await lockRoots(trx, ids);
  const held = await trx
    .selectFrom('checks')
    .selectAll()
    .where('release_id', '=', anyOf(ids))
    .where('lease', '=', lease.id)
    .forUpdate()
    .execute();
  const byId = new Map(round.map((checked) => [checked.family.id, checked]));
  const changes = held.map((old) => ({ old, now: recordAfter(old, byId.get(old.release_id)!) }));
  await updateRows(
    trx,
    'checks',
    'release_id',
    changes.map(({ now }) => now),
  );
  // What is back is listed only once the looks that failed have been made.
  const back = changes.filter(({ old, now }) => old.gone && !now.gone && now.dead.length === 0);
  const members = back.flatMap(({ old }) => byId.get(old.release_id)!.family.members.map(idOf));
  if (members.length > 0)
    await trx
      .deleteFrom('inspections')
      .where('release_id', '=', anyOf(members))
      .where('outcome', '<>', 'read')
      .execute();

  const telling = changes.filter(
    ({ old, now }) =>
      old.gone !== now.gone ||
      !isDeepStrictEqual(old.dead, now.dead) ||
      byId.get(old.release_id)!.family.entry?.hidden === 'unchecked',
  );
  await refreshReleases(
    batch,
    telling.map(({ old }) => old.release_id),
  );
}

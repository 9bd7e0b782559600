import { isDeepStrictEqual } from 'node:util';
import { anyOf, NOW, updateRows } from '../db/bulk.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Lease } from '../jobs/lease.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import { lockRoots } from '../releases/load.ts';
import type { Checked } from './postings.ts';
import { recordAfter } from './schedule.ts';

/** A check counts only while its lease stands: a repost or a probe's 430 that came meanwhile calls for another. */
export async function recordChecks(batch: Batch, lease: Lease, round: Checked[]): Promise<void> {
  const ids = round.map(({ family }) => family.id);
  await lockRoots(batch.trx, ids);
  const held = await batch.trx
    .selectFrom('checks')
    .selectAll()
    .where('release_id', '=', anyOf(ids))
    .where('lease', '=', lease.id)
    .forUpdate()
    .execute();
  const byId = new Map(round.map((checked) => [checked.family.id, checked]));
  const changes = held.map((old) => ({ old, now: recordAfter(old, byId.get(old.release_id)!) }));
  await updateRows(
    batch.trx,
    'checks',
    'release_id',
    changes.map(({ now }) => now),
  );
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
  // What is back may not have been looked at for encryption.
  const back = changes.filter(({ old, now }) => old.gone && !now.gone);
  const members = back.flatMap(({ old }) => byId.get(old.release_id)!.family.members.map(idOf));
  if (back.length > 0)
    await batch.trx
      .updateTable('missed_probes')
      .set({ retry_at: NOW })
      .where('release_id', '=', anyOf(members))
      .execute();
}

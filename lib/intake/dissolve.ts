// Where an NZB and a scan have stored the same articles, one of the two releases goes. Clients may still hold its id.
import { anyOf, anyText, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { removeFamilies } from '../derive/remove.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';

async function forwardIds(trx: Db, ids: number[], heir: number): Promise<void> {
  await trx.updateTable('former_ids').set({ release_id: heir }).where('release_id', '=', anyOf(ids)).execute();
  await insertRows(
    trx,
    'former_ids',
    ids.map((id) => ({ id, release_id: heir })),
  );
}

async function moveBlocks(trx: Db, ids: number[], heir: number): Promise<void> {
  const { numDeletedRows } = await trx
    .deleteFrom('blocks')
    .where('kind', '=', 'release')
    .where('pattern', '=', anyText(ids.map(String)))
    .executeTakeFirstOrThrow();
  if (numDeletedRows > 0) await insertRows(trx, 'blocks', [{ kind: 'release', pattern: String(heir) }], KEEP_EXISTING);
}

/** Removes families whose articles `heir` has. Their ids lead to it, and so do their blocks, unless they were only a part. */
export async function dissolve(batch: Batch, families: Family[], heir: number, { isPart = false } = {}): Promise<void> {
  if (families.length === 0) return;
  const ids = families.flatMap(({ members }) => members.map(idOf));
  await forwardIds(batch.trx, ids, heir);
  if (!isPart) await moveBlocks(batch.trx, ids, heir);
  await removeFamilies(batch, families);
}

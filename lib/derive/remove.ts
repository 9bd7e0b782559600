import { among, deleteRows } from '../db/bulk.ts';
import type { ChildTable } from '../db/schema.ts';
import type { Batch } from '../learning/batch.ts';
import { isWaiting } from '../learning/climbs.ts';
import { idOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { dropSets } from '../releases/sets.ts';
import { removeEntries } from './entries.ts';

const CHILD_TABLES: ChildTable[] = [
  'claims',
  'checks',
  'chunks',
  'unsettled',
  'pending_releases',
  'probe_candidates',
  'inspections',
  'file_hashes',
  'fold_candidates',
  'failures',
];

/** Deletes locked families and all that is theirs. What their climbs taught stays on record, and their tasks lapse. */
export async function removeFamilies(batch: Batch, families: Family[]): Promise<void> {
  if (families.length === 0) return;
  const { trx, records, counters } = batch;
  const ids = families.flatMap(({ members }) => members.map(idOf));
  for (const { klass } of families.flatMap(({ climbs }) => climbs.filter(({ state }) => isWaiting(state)))) {
    records.addToClass(klass, { waiting: -1 });
    counters.daily('pending', -1);
  }
  await removeEntries(batch, families);
  for (const table of CHILD_TABLES) await deleteRows(trx, table, ids);
  await dropSets(trx, among('release_id', ids));

  await trx.deleteFrom('release_merges').where(among('target_id', ids)).execute();
  await trx.deleteFrom('releases').where(among('id', ids)).execute();
}

import { expressionBuilder } from 'kysely';
import { anyOf, deleteRows } from '../db/bulk.ts';
import { childTables } from '../db/children.ts';
import type { ChildTable, Schema } from '../db/schema.ts';
import type { Batch } from '../learning/batch.ts';
import { isWaiting } from '../learning/climbs.ts';
import { idOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { dropSets } from '../releases/sets.ts';
import { removeEntries } from './entries.ts';

/** These have no index by release, or rows that others share, and are seen to in ways of their own. */
const NOT_BY_ID: ChildTable[] = ['catalog', 'search_terms', 'par2_sets', 'tasks'];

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
  for (const table of await childTables(trx)) if (!NOT_BY_ID.includes(table)) await deleteRows(trx, table, ids);
  await dropSets(trx, expressionBuilder<Schema, 'par2_sets'>()('release_id', '=', anyOf(ids)));

  await trx.deleteFrom('release_merges').where('target_id', '=', anyOf(ids)).execute();
  await trx.deleteFrom('releases').where('id', '=', anyOf(ids)).execute();
}

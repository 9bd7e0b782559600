import { type ExpressionOrFactory, sql, type SqlBool } from 'kysely';
import { anyBytes, insertRows, rowsOf } from '../db/bulk.ts';
import type { Db, Row, Schema } from '../db/schema.ts';
import { inKeyOrder } from '../lists.ts';

export interface Par2Set {
  /** How many files it describes; null until a Main packet has been read. */
  fileCount: number | null;
  files: Row<'par2_files'>[];
}

/** Larger sets exist on paper only. */
export const MAX_SET_FILES = 5000;
/** Enough holders to find one that has read the Main packet. */
const HOLDERS_ASKED = 20;

/** As much of a set's id, in hex, as people are shown. */
export const shortSetId = (setId: string): string => setId.slice(0, 8);

/** What is known of these sets from all their holders, by set id in hex. */
export async function loadSets(db: Db, setIds: Buffer[]): Promise<Map<string, Par2Set>> {
  const sets = new Map(setIds.map((id): [string, Par2Set] => [id.toString('hex'), { fileCount: null, files: [] }]));
  if (sets.size === 0) return sets;
  const files = await db.selectFrom('par2_files').selectAll().where('set_id', '=', anyBytes(setIds)).execute();
  for (const file of files) sets.get(file.set_id.toString('hex'))!.files.push(file);
  const wanted = setIds.map((set_id) => ({ set_id }));
  const holders = await db
    .selectFrom(rowsOf('par2_sets', wanted).as('wanted'))
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('par2_sets')
        .select('file_count')
        .whereRef('par2_sets.set_id', '=', 'wanted.set_id')
        .limit(HOLDERS_ASKED)
        .as('holder'),
    )
    .select(['wanted.set_id', 'holder.file_count'])
    .execute();
  for (const { set_id, file_count } of holders) sets.get(set_id.toString('hex'))!.fileCount ??= file_count;
  return sets;
}

/** Stores what sets describe. A row that is there already is locked, so that `dropSets` waits for its new holder. */
export function addDescribed(trx: Db, files: Row<'par2_files'>[]): Promise<void> {
  // An index and its volumes describe the same files.
  const inOrder = inKeyOrder(
    new Map(files.map((row) => [`${row.set_id.toString('hex')} ${row.file_id.toString('hex')}`, row])),
  );
  return insertRows(trx, 'par2_files', inOrder, (conflict) =>
    conflict.columns(['set_id', 'file_id']).doUpdateSet({ size: 0 }).where(sql.lit(false)),
  );
}

/** Deletes holders' rows, and the file lists that then have no holder. Returns how many holders went. */
export async function dropSets(trx: Db, which: ExpressionOrFactory<Schema, 'par2_sets', SqlBool>): Promise<number> {
  const gone = await trx.deleteFrom('par2_sets').where(which).returning('set_id').execute();
  if (gone.length === 0) return 0;
  const setIds = anyBytes(gone.map(({ set_id }) => set_id));
  const described = trx.selectFrom('par2_files').select('size').where('set_id', '=', setIds);
  // A statement of its own, so that the next one sees every holder that this one has waited for.
  await trx
    .selectFrom(described.orderBy('set_id').orderBy('file_id').forUpdate().as('locked'))
    .select((eb) => eb.fn.countAll().as('count'))
    .execute();
  await trx
    .deleteFrom('par2_files')
    .where('set_id', '=', setIds)
    .where((eb) =>
      eb.not(
        eb.exists(eb.selectFrom('par2_sets').select('set_id').whereRef('par2_sets.set_id', '=', 'par2_files.set_id')),
      ),
    )
    .execute();
  return gone.length;
}

import { type Expression, sql, type SqlBool } from 'kysely';
import { amongBytes } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';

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
  const files = await db.selectFrom('par2_files').selectAll().where(amongBytes('set_id', setIds)).execute();
  for (const file of files) sets.get(file.set_id.toString('hex'))!.files.push(file);
  const { rows } = await sql<{ id: string; count: number | null }>`
    select id, (select max(file_count) from (
      select file_count from par2_sets where set_id = decode(id, 'hex') limit ${HOLDERS_ASKED}) as holders) as count
    from json_array_elements_text(${JSON.stringify([...sets.keys()])}::text::json) as id`.execute(db);
  for (const { id, count } of rows) sets.get(id)!.fileCount = count;
  return sets;
}

/** Deletes holders' rows, and the file lists that then have no holder. Returns how many holders went. */
export async function dropSets(trx: Db, which: Expression<SqlBool>): Promise<number> {
  const gone = await trx.deleteFrom('par2_sets').where(which).returning('set_id').execute();
  if (gone.length === 0) return 0;
  const setIds = gone.map(({ set_id }) => set_id);
  await trx
    .deleteFrom('par2_files')
    .where(amongBytes('set_id', setIds))
    .where(sql<SqlBool>`not exists (select from par2_sets where par2_sets.set_id = par2_files.set_id)`)
    .execute();
  return gone.length;
}

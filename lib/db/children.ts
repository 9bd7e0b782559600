import { sql } from 'kysely';
import type { ChildTable, Db } from './schema.ts';

let known: ChildTable[] | undefined;

/** The tables whose rows belong to a release, as the database lists them: a new one cannot be forgotten. */
export async function childTables(db: Db): Promise<ChildTable[]> {
  known ??= (
    await sql<{ name: ChildTable }>`
      select relname::text as name from pg_class join pg_attribute on attrelid = pg_class.oid
      where relnamespace = current_schema()::regnamespace and relkind = 'r' and attname = 'release_id' order by 1`.execute(
      db,
    )
  ).rows.map(({ name }) => name);
  return known;
}

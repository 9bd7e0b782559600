import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../db/schema.ts';

export interface ColumnShape {
  name: string;
  /** As SQL writes it. */
  type: string;
}

/** A table as the database describes it, so that a migration needs no change here. */
export interface TableShape {
  name: string;
  /** Without those that the database works out itself. */
  columns: ColumnShape[];
  key: ColumnShape[];
}

/** A new store has its own history, and no job connected. */
const LEFT_BEHIND = ['migrations', 'connection_slots'];

export const columnList = (columns: ColumnShape[]): RawBuilder<unknown> =>
  sql.join(columns.map(({ name }) => sql.id(name)));

/** The tables that a dump carries. */
export async function describeTables(db: Db): Promise<TableShape[]> {
  const column = sql`json_build_object('name', attname, 'type', format_type(atttypid, atttypmod))`;
  const { rows } = await sql<TableShape>`
    select relname::text as name,
      (select json_agg(${column} order by attnum) from pg_attribute
       where attrelid = pg_class.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns,
      (select coalesce(json_agg(${column} order by array_position(conkey, attnum)), '[]')
       from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any(conkey)
       where conrelid = pg_class.oid and contype = 'p') as key
    from pg_class where relnamespace = current_schema()::regnamespace and relkind = 'r' order by relname`.execute(db);
  return rows.filter(({ name }) => !LEFT_BEHIND.includes(name));
}

/** The last value of each sequence that has given one out. */
export async function readSequences(db: Db): Promise<Record<string, number>> {
  const { rows } = await sql<{ name: string; value: number }>`
    select sequencename::text as name, last_value as value from pg_sequences
    where schemaname = current_schema() and last_value is not null order by 1`.execute(db);
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

import { type Expression, type Insertable, type RawBuilder, sql, type SqlBool, type Updateable } from 'kysely';
import { DAY } from '../units.ts';
import type { Db, Schema, Table } from './schema.ts';

type Column<T extends Table> = keyof Schema[T] & string;

function asJson(row: object): object {
  const copy: Record<string, unknown> = { ...row };
  for (const name in copy) if (Buffer.isBuffer(copy[name])) copy[name] = `\\x${copy[name].toString('hex')}`;
  return copy;
}

/** Any number of rows as one parameter, read with `table`'s column types. Select from it under an alias. */
export function rowsOf<T extends Table>(table: T, rows: Updateable<Schema[T]>[]): RawBuilder<unknown> {
  return sql`json_populate_recordset(null::${sql.table(table)}, ${JSON.stringify(rows.map(asJson))}::text::json)`;
}

const columnList = (columns: string[]): RawBuilder<unknown> => sql.join(columns.map((column) => sql.ref(column)));

/** Inserts rows that all have the same columns, in one statement. */
export async function insertRows<T extends Table>(
  db: Db,
  table: T,
  rows: Insertable<Schema[T]>[],
  onConflict: RawBuilder<unknown> = sql``,
): Promise<void> {
  if (!rows[0]) return;
  const columns = columnList(Object.keys(rows[0]));
  const source = rowsOf(table, rows as Updateable<Schema[T]>[]);
  await sql`
    insert into ${sql.table(table)} as old (${columns})
    select ${columns} from ${source} ${onConflict}`.execute(db);
}

export const KEEP_EXISTING = sql`on conflict do nothing`;

/** Inserts rows, or overwrites the given columns of those whose `key` is taken. */
export function upsertRows<T extends Table>(
  db: Db,
  table: T,
  key: Column<T>[],
  rows: Insertable<Schema[T]>[],
): Promise<void> {
  const changes = Object.keys(rows[0] ?? {}).map((column) => sql`${sql.ref(column)} = excluded.${sql.ref(column)}`);
  return insertRows(db, table, rows, sql`on conflict (${columnList(key)}) do update set ${sql.join(changes)}`);
}

/** Sets the given columns of rows that all have the same ones, finding each by `key`. */
export async function updateRows<T extends Table>(
  db: Db,
  table: T,
  key: Column<T>,
  rows: Updateable<Schema[T]>[],
): Promise<void> {
  if (!rows[0]) return;
  const columns = Object.keys(rows[0]).filter((column) => column !== key);
  await sql`
    update ${sql.table(table)} as old
    set ${sql.join(columns.map((column) => sql`${sql.ref(column)} = fresh.${sql.ref(column)}`))}
    from ${rowsOf(table, rows)} as fresh where ${joinedOn(key, rows)}`.execute(db);
}

/**
 * Joins a table, as `old`, to `rows`, as `fresh`. It lists the keys as well, because statistics that were taken while
 * a queue was empty would otherwise have the planner read all of it.
 */
export function joinedOn(key: string, rows: object[]): RawBuilder<unknown> {
  const keys = rows.map((row) => (row as Record<string, number>)[key]!);
  return sql`old.${sql.ref(key)} = fresh.${sql.ref(key)} and ${among(`old.${key}`, keys)}`;
}

/** `column in (…)` as one parameter, so that the statement's text, and its plan, stay the same for any list. */
export function among(column: string, ids: readonly number[]): Expression<SqlBool> {
  return sql`${sql.ref(column)} = any(${ids}::bigint[])`;
}

export function amongBytes(column: string, values: readonly Buffer[]): Expression<SqlBool> {
  return sql`${sql.ref(column)} = any(${values}::bytea[])`;
}

/** Deletes the rows that belong to these releases. */
export async function deleteRows(db: Db, table: Table, releaseIds: readonly number[]): Promise<void> {
  if (releaseIds.length > 0) await db.deleteFrom(table).where(among('release_id', releaseIds)).execute();
}

/** The database's own time, this many seconds from now: hosts' clocks may disagree. */
export function inSeconds(seconds: number): RawBuilder<Date> {
  return sql`now() + make_interval(secs => ${seconds}::float8)`;
}

export const daysAgo = (days: number): RawBuilder<Date> => inSeconds(-days * DAY);

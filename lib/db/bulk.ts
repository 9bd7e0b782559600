import {
  type AliasedRawBuilder,
  type Expression,
  type Insertable,
  type InsertQueryBuilder,
  type RawBuilder,
  sql,
  type Updateable,
} from 'kysely';
import { idOf } from '../lists.ts';
import { DAY } from '../units.ts';
import type { ChildTable, Db, Row, Schema, Table } from './schema.ts';

type Column<T extends Table> = keyof Schema[T] & string;
/** Rows with no field that is not a column of the table. */
type Exactly<T extends Table, R> = (R & Record<Exclude<keyof R, Column<T>>, never>)[];
type OnConflict<T extends Table> = Parameters<InsertQueryBuilder<Schema, T, unknown>['onConflict']>[0];

function asJson(row: object): object {
  const copy: Record<string, unknown> = { ...row };
  for (const name in copy) if (Buffer.isBuffer(copy[name])) copy[name] = `\\x${copy[name].toString('hex')}`;
  return copy;
}

const jsonOf = (rows: object[]): RawBuilder<unknown> => sql`${JSON.stringify(rows.map(asJson))}::text::json`;

function populate<R>(table: Table, rows: object[]): RawBuilder<R> {
  return sql`json_populate_recordset(null::${sql.table(table)}, ${jsonOf(rows)})`;
}

/** Any number of rows as one parameter, read with `table`'s column types. Select from it under an alias. */
export function rowsOf<T extends Table, R extends Updateable<Schema[T]>>(
  table: T,
  rows: Exactly<T, R>,
): RawBuilder<Pick<Row<T>, keyof R & keyof Row<T>>> {
  return populate(table, rows);
}

/** Any number of records that are no table's rows as one parameter. `types` has each field's SQL type. */
export function recordsOf<R extends object, Alias extends string>(
  alias: Alias,
  types: Record<keyof R, string>,
  records: R[],
): AliasedRawBuilder<R, Alias> {
  const fields = Object.entries<string>(types).map(([name, type]) => sql`${sql.id(name)} ${sql.raw(type)}`);
  return sql<R>`json_to_recordset(${jsonOf(records)})`.as<Alias>(sql`${sql.id(alias)} (${sql.join(fields)})`);
}

/** Inserts rows that all have the same columns, in one statement. */
export async function insertRows<T extends Table, R extends Insertable<Schema[T]>>(
  db: Db,
  table: T,
  rows: Exactly<T, R>,
  onConflict?: NoInfer<OnConflict<T>>,
): Promise<void> {
  if (!rows[0]) return;
  const columns = Object.keys(rows[0]) as Column<T>[];
  const source = sql`select ${sql.join(columns.map((column) => sql.ref(column)))} from ${populate(table, rows)}`;
  const insert = db.insertInto(table).columns(columns).expression(source);
  await (onConflict ? insert.onConflict(onConflict) : insert).execute();
}

export const KEEP_EXISTING = <Built>(conflict: { doNothing(): Built }): Built => conflict.doNothing();

/** Inserts rows, or overwrites the given columns of those whose `key` is taken. */
export function upsertRows<T extends Table, R extends Insertable<Schema[T]>>(
  db: Db,
  table: T,
  key: Column<T>[],
  rows: Exactly<T, R>,
): Promise<void> {
  const changes = Object.fromEntries(
    Object.keys(rows[0] ?? {}).map((column) => [column, sql.ref(`excluded.${column}`)]),
  );
  return insertRows(db, table, rows, (conflict) => conflict.columns(key).doUpdateSet(changes as never));
}

/** What `values` has under a row's `column`, as jsonb. A join could be planned to compare each row with all of them. */
export function lookUp(values: Record<number, unknown>, column: string): RawBuilder<unknown> {
  return sql`((select ${JSON.stringify(values)}::text::jsonb) -> ${sql.ref(column)}::text)`;
}

/** Sets the given columns of rows that all have the same ones, finding each by `key`. */
export async function updateRows<T extends Table, R extends Updateable<Schema[T]>>(
  db: Db,
  table: T,
  key: Column<T>,
  rows: Exactly<T, R>,
): Promise<void> {
  if (!rows[0]) return;
  const columns = sql.join(Object.keys(rows[0]).flatMap((column) => (column === key ? [] : sql.ref(column))));
  const keys = rows.map((row) => (row as Record<string, number>)[key]!);
  const fresh = lookUp(Object.fromEntries(rows.map((row, index) => [keys[index]!, asJson(row)])), `old.${key}`);
  await sql`
    update ${sql.table(table)} as old
    set (${columns}) = (select ${columns} from jsonb_populate_record(null::${sql.table(table)}, ${fresh}))
    where ${sql.ref(key)} = ${anyOf(keys)}`.execute(db);
}

/**
 * For `column = anyOf(…)`: a list as one parameter. The subquery hides its length from the planner, which for a long
 * one would rather read a whole index than look each key up.
 */
export const anyOf = (numbers: readonly number[]): RawBuilder<number> =>
  sql`any((select ${numbers}::bigint[])::bigint[])`;
export const anyBytes = (values: readonly Buffer[]): RawBuilder<Buffer> =>
  sql`any((select ${values}::bytea[])::bytea[])`;
export const anyText = <Text extends string>(texts: readonly Text[]): RawBuilder<Text> => sql`any(${texts}::text[])`;

/** For `column = anyFrom(…)`: the query runs once, first, and the column's index finds what it returns. */
export const anyFrom = <Value>(query: Expression<Record<string, Value>>): RawBuilder<Value> => sql`any(array${query})`;

/** The values of an indexed column above `after`, in order: a page of a walk through a whole table. */
export async function idsAfter<T extends Table>(
  db: Db,
  table: T,
  column: Column<T>,
  after: number,
  size: number,
): Promise<number[]> {
  const id = sql.ref(column);
  const page = sql<{
    id: number;
  }>`select ${id} as id from ${sql.table(table)} where ${id} > ${after} order by 1 limit ${size}`;
  return (await page.execute(db)).rows.map(idOf);
}
/** Deletes the rows that belong to these releases. */
export async function deleteRows(db: Db, table: ChildTable, releaseIds: readonly number[]): Promise<void> {
  if (releaseIds.length > 0) await db.deleteFrom(table).where('release_id', '=', anyOf(releaseIds)).execute();
}

/** The database's own time, this many seconds from now: hosts' clocks may disagree. */
export function inSeconds(seconds: number): RawBuilder<Date> {
  return sql`now() + make_interval(secs => ${seconds}::float8)`;
}

/** Where a row lies in its table: the quickest way back to it within a statement. */
export const ROW_PLACE = sql<string>`ctid`;
export const NOW = sql<Date>`now()`;
export const daysAgo = (days: number): RawBuilder<Date> => inSeconds(-days * DAY);

import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../db/schema.ts';
import { MB } from '../units.ts';
import type { Page } from './format.ts';
import { type ColumnShape, columnList, type TableShape } from './tables.ts';

/** A page ends at either of these, which bounds memory however large the rows are. */
const PAGE_ROWS = 5000;
const PAGE_BYTES = 2 * MB;

/** A primary key's values as text, which holds every type exactly. */
type Key = string[];

function compare({ key }: TableShape, operator: '>' | '<=', values: Key | null): RawBuilder<unknown> {
  if (!values) return sql`true`;
  const typed = key.map(({ type }, index) => sql`${values[index]}::text::${sql.raw(type)}`);
  return sql`(${columnList(key)}) ${sql.raw(operator)} (${sql.join(typed)})`;
}

/** The key of the last row of the page that follows `after`. A value's length is known without reading the value. */
async function endOfPage(db: Db, table: TableShape, after: Key | null): Promise<Key | undefined> {
  const key = columnList(table.key);
  const lengths = table.columns
    .filter(({ type }) => type === 'text' || type === 'bytea')
    .map(({ name }) => sql`coalesce(octet_length(${sql.id(name)}), 0)`);
  const size = sql.join([sql`0`, ...lengths], sql` + `);
  const { rows } = await sql<{ last_key: Key }>`
    select json_build_array(${sql.join(table.key.map(({ name }) => sql`${sql.id(name)}::text`))}) as last_key
    from (
      select * from (
        select ${key}, sum(${size}) over (order by ${key} rows unbounded preceding) - (${size}) as bytes_before
        from ${sql.id(table.name)} where ${compare(table, '>', after)} order by ${key} limit ${sql.lit(PAGE_ROWS)}
      ) as ahead
      where bytes_before < ${sql.lit(PAGE_BYTES)}
      order by ${sql.join(table.key.map(({ name }) => sql`${sql.id(name)} desc`))} limit 1
    ) as last`.execute(db);
  return rows[0]?.last_key;
}

/** A row that a job has claimed is dumped as free, since that job will not be there. */
function dumped({ name }: ColumnShape, { columns }: TableShape): RawBuilder<unknown> {
  if (name === 'lease') return sql`null as lease`;
  const isLeased = name === 'due_at' && columns.some((column) => column.name === 'lease');
  return isLeased ? sql`case when lease is null then due_at end as due_at` : sql.id(name);
}

/** All the rows of a table, in order of its primary key. */
export async function* pagesOf(db: Db, table: TableShape): AsyncGenerator<Page> {
  if (table.key.length === 0) throw new Error(`Table ${table.name} has no primary key to page by`);
  let after: Key | null = null;
  for (;;) {
    const last = await endOfPage(db, table, after);
    if (!last) return;
    const { rows } = await sql<{ count: number; json: string }>`
      select count(*), '[' || string_agg(row_to_json(page)::text, ',') || ']' as json
      from (
        select ${sql.join(table.columns.map((column) => dumped(column, table)))} from ${sql.id(table.name)}
        where ${compare(table, '>', after)} and ${compare(table, '<=', last)} order by ${columnList(table.key)}
      ) as page`.execute(db);
    yield { table: table.name, rows: rows[0]!.count, json: Buffer.from(rows[0]!.json) };
    after = last;
  }
}

/** Returns how many rows went in. */
export async function insertPage(trx: Db, { name, columns }: TableShape, { json }: Page): Promise<number> {
  const { numAffectedRows } = await sql`
    insert into ${sql.id(name)} (${columnList(columns)}) overriding system value
    select ${columnList(columns)}
    from json_populate_recordset(null::${sql.id(name)}, ${json.toString()}::text::json)`.execute(trx);
  return Number(numAffectedRows);
}

import type { PGlite } from '@electric-sql/pglite';

const CHECKPOINT_BYTES = 128 * 2 ** 20;
const VACUUM_AFTER_ROWS = 5000;
const VACUUM_AFTER_SHARE = 0.1;
/** A table's rows are estimated from its size. */
const ROW_BYTES = 300;

/** Vacuums one table, or all. */
async function vacuum(database: PGlite, table: string | null): Promise<void> {
  await database.exec(`vacuum ${table ?? ''}`);
  // The count that a vacuum leaves would stand until the next: a drained queue would pass for empty however it grew.
  // Without one, the planner goes by the size on disk.
  await database.exec(`
    update pg_class set reltuples = -1, relpages = 0 where relnamespace = 'public'::regnamespace and reltuples >= 0`);
}

/**
 * What PostgreSQL's background workers do and PGlite, having none, does not: checkpoints that bound the write-ahead
 * log, and vacuums that let dead rows' space be used again. PGlite forgets its statistics when it closes, so they are
 * added up in a table of our own.
 */
export async function keepHouse(database: PGlite): Promise<void> {
  await database.exec('select pg_stat_force_next_flush()');
  const [, , , due] = await database.exec(`
    create schema if not exists embedded;
    create table if not exists embedded.churn (relation oid primary key, dead bigint not null);
    insert into embedded.churn as churn
      select oid, pg_stat_get_dead_tuples(oid) from pg_class
      where relnamespace = 'public'::regnamespace and relkind = 'r' and pg_stat_get_dead_tuples(oid) > 0
      on conflict (relation) do update set dead = churn.dead + excluded.dead;
    delete from embedded.churn using pg_class
      where oid = relation and dead > ${VACUUM_AFTER_ROWS} + ${VACUUM_AFTER_SHARE} * pg_relation_size(oid) / ${ROW_BYTES}
      returning oid::regclass::text as name;
    select pg_stat_reset();`);
  const { rows } = await database.query<{ isOld: boolean; isLong: boolean }>(`
    select age(datfrozenxid) > current_setting('vacuum_freeze_table_age')::int as "isOld",
      pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_BYTES} as "isLong"
    from pg_database, pg_control_checkpoint() where datname = current_database()`);
  const { isOld, isLong } = rows[0]!;
  // Rows that no vacuum has frozen vanish when transaction ids wrap around.
  if (isOld) await vacuum(database, null);
  else for (const { name } of due!.rows as { name: string }[]) await vacuum(database, name);
  if (isLong) await database.exec('checkpoint');
}

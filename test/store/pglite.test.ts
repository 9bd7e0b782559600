import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startPglite } from '../../lib/db/pglite.ts';
import { Statements } from '../../lib/db/statements.ts';
import { keepHouse } from '../../lib/db/vacuum.ts';
import { scratch } from '../support/indexer.ts';
import { emptyDatabase, ENGINE } from '../support/stores.ts';

describe.runIf(ENGINE === 'embedded')('what PGlite lacks', () => {
  let database: PGlite;
  const value = async (query: string) => Object.values((await database.query(query)).rows[0]!)[0];

  beforeAll(async () => {
    const folder = join((await emptyDatabase()).environment.INDEXER_HOME!, 'store');
    // It turns syncing off for the other tests.
    fs.rmSync(join(folder, 'postgresql.auto.conf'));
    database = await startPglite(folder);
    await database.exec('create table notes (id int)');
  });
  afterAll(() => database.close());

  test('a commit reaches the disk', async () => {
    const sync = vi.spyOn(fs, 'fsyncSync');
    syncBuiltinESMExports();
    onTestFinished(() => (sync.mockRestore(), syncBuiltinESMExports()));
    await database.exec('insert into notes values (1)');
    expect(sync).toHaveBeenCalled();
  });

  test('the room of dead rows is freed, though they died a few at a time', async () => {
    const sizes = [];
    for (let turn = 0; turn < 2; turn++) {
      await database.exec('insert into notes select generate_series(1, 4000); delete from notes');
      await keepHouse(database);
      sizes.push(await value(`select pg_relation_size('notes') > 0`));
    }
    expect(sizes).toEqual([true, false]);
    expect(await value(`select reltuples from pg_class where relname = 'notes'`)).toBe(-1);
  });

  test('old rows are frozen before transaction ids wrap around', async () => {
    await database.exec('set vacuum_freeze_table_age = 5; set vacuum_freeze_min_age = 0');
    await keepHouse(database);
    await database.exec('reset vacuum_freeze_table_age');
    expect(await value('select age(datfrozenxid) from pg_database where datname = current_database()')).toBeLessThan(5);
  });

  test('a log that has grown long gets a checkpoint', async () => {
    for (let file = 0; file < 9; file++) await database.exec('insert into notes values (1); select pg_switch_wal()');
    await keepHouse(database);
    expect(await value('select pg_current_wal_lsn() - redo_lsn < 1e6 from pg_control_checkpoint()')).toBe(true);
  });

  test('statements that are sent at once are not mixed up', async () => {
    const statements = new Statements(database);
    const results = await Promise.all([1, 2].map((n) => statements.run(`select ${n} as n`, [])));
    expect(results.map(({ rows }) => rows)).toEqual([[{ n: 1 }], [{ n: 2 }]]);
  });

  test('statements stay prepared, a bounded number of them, until their tables change', async () => {
    const statements = new Statements(database);
    const rows = async (text: string, ...values: unknown[]) => (await statements.run(text, values)).rows;
    for (let number = 0; number < 600; number++)
      expect(await rows(`select ${number} + $1::int as sum`, 1)).toEqual([{ sum: number + 1 }]);
    expect(await value('select count(*) from pg_prepared_statements')).toBe(500);

    await rows('create table shapes as select 1 as a');
    await rows('select * from shapes');
    await rows('alter table shapes add b int');
    expect(await rows('select * from shapes')).toEqual([{ a: 1, b: null }]);
  });

  test("another PostgreSQL's files are refused, with the way across", async () => {
    const folder = scratch();
    fs.writeFileSync(join(folder, 'PG_VERSION'), '18\n');
    await expect(startPglite(folder)).rejects.toThrow(/PostgreSQL 18.*db:dump/);
  });
});

import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { migrate, migrationFiles } from '../../lib/db/migrations.ts';
import { connect } from '../../lib/db/store.ts';
import { Failure } from '../../lib/errors.ts';
import { groupBy } from '../../lib/lists.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { loadSettings } from '../../lib/settings.ts';
import { articlesOf, episodes } from '../support/feeds.ts';
import { emptyIndexer, Indexer, scratch, setUp } from '../support/indexer.ts';
import { emptyDatabase, ENGINE } from '../support/stores.ts';

/** What the drivers return for each column type. Enums are strings. */
const TYPES = {
  int2: 'number',
  int4: 'number',
  int8: 'number',
  float4: 'number',
  float8: 'number',
  bool: 'boolean',
  bytea: 'Buffer',
  timestamptz: 'Date',
  jsonb: 'object',
  _int4: 'number[]',
  _int8: 'number[]',
  _text: 'string[]',
};

const SMALL_TABLES = ['blocks', 'churn', 'connection_slots', 'job_runs', 'migrations', 'newsgroups'];

const PRELUDE = [
  `import type { Row, Table } from ${JSON.stringify(join(PACKAGE_ROOT, 'lib/db/schema.ts'))};`,
  'type Same<A, B> = [A, B] extends [B, A] ? true : false;',
  'type Fits<A, B> = [A] extends [B] ? true : false;',
];

/** The claims, each a type that should be `true`, that the compiler does not agree with. */
function refuted(claims: string[]) {
  const folder = scratch();
  writeFileSync(
    join(folder, 'claims.mts'),
    [...PRELUDE, ...claims.map((claim) => `true satisfies ${claim};`)].join('\n'),
  );
  const compilerOptions = {
    noEmit: true,
    rewriteRelativeImportExtensions: false,
    allowImportingTsExtensions: true,
    rootDir: '/',
    typeRoots: [join(PACKAGE_ROOT, 'node_modules/@types')],
  };
  const project = { extends: join(PACKAGE_ROOT, 'tsconfig.json'), compilerOptions, include: ['claims.mts'] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(project));
  const { stdout } = spawnSync(join(PACKAGE_ROOT, 'node_modules/.bin/tsc'), { cwd: folder, encoding: 'utf8' });
  return Array.from(stdout.matchAll(/^claims\.mts\((\d+)/gm), ([, line]) => claims[Number(line) - 1 - PRELUDE.length]);
}

test('the Kysely types have the tables, columns, types and nullability of the migrated schema', async () => {
  const indexer = await emptyIndexer();
  const columns = (await indexer.rows(`
    select table_name, column_name, udt_name, is_nullable from information_schema.columns
    where table_schema = 'public' and table_name <> 'migrations'`)) as Record<string, string>[];
  const tables = groupBy(columns, (column) => column.table_name);
  const union = (names: unknown[]) => names.map((name) => JSON.stringify(name)).join(' | ');
  const control = 'Same<Table, never>';
  const claims = [
    control,
    `Same<Table, ${union([...tables.keys()])}>`,
    ...[...tables].map(([table, own]) => `Same<keyof Row<'${table}'>, ${union(own.map((each) => each.column_name))}>`),
    ...columns.flatMap(({ table_name, column_name, udt_name, is_nullable }) => {
      const type = `Row<'${table_name}'>['${column_name}']`;
      return [
        `Fits<${type}, ${TYPES[udt_name!] ?? 'string'} | null>`,
        `Same<Fits<null, ${type}>, ${is_nullable === 'YES'}>`,
      ];
    }),
  ];
  expect(refuted(claims)).toEqual([control]);
});

// Sequential scans are switched off, so one that is planned all the same has no index to go by.
test.runIf(ENGINE === 'embedded')('no job reads a table that grows from end to end', async () => {
  const { indexer } = await setUp(articlesOf(episodes(3)));
  const scans = async () => {
    await indexer.rows('select pg_stat_force_next_flush()');
    const rows = await indexer.rows(`select relname from pg_stat_user_tables where seq_scan > 0`);
    await indexer.rows('select pg_stat_reset()');
    return rows.map(({ relname }) => relname as string).filter((table) => !SMALL_TABLES.includes(table));
  };
  for (const verb of ['run', 'readable', 'pending:classes', 'prune']) {
    if (verb === 'prune') await indexer.age(40);
    await scans();
    await indexer.work(verb);
    expect(await scans(), verb).toEqual([]);
  }
});

test('no job, report or dry run creates a store', async () => {
  const home = scratch();
  const indexer = new Indexer({ INDEXER_HOME: home });
  for (const argv of [
    ['run'],
    ['scan'],
    ['readable'],
    ['groups:list'],
    ['groups:remove', 'a.b'],
    ['export', '--all'],
    ['status'],
    ['search', 'alder'],
    ['db:dump', join(home, 'dump.gz')],
  ]) {
    expect(await indexer.attempt(...argv)).toMatchObject({
      code: 2,
      err: expect.stringContaining('There is no store'),
    });
  }
  await indexer.attempt('doctor');
  await indexer.text('migrate', '--dry-run');
  await indexer.text('groups:add', 'a.b', '--dry-run');
  expect(readdirSync(home)).toEqual([]);
});

test('a store goes from none through its migrations, and is refused once it is newer than the program', async () => {
  const { environment, remove } = await emptyDatabase();
  const store = await connect(loadSettings(environment), { mayCreate: true });
  onTestFinished(() => store.engine.close().then(remove));
  const indexer = new Indexer(environment, store);
  expect(await indexer.attempt('run')).toMatchObject({ code: 2, err: expect.stringContaining('There is no store') });
  expect(await indexer.json('migrate')).toMatchObject({ migrations: migrationFiles() });
  expect(await indexer.json('migrate')).toMatchObject({ migrations: [] });

  const later = scratch();
  cpSync(join(PACKAGE_ROOT, 'sql'), later, { recursive: true });
  const index = '-- no transaction\ncreate index concurrently if not exists memos_by_value on memos (value)';
  writeFileSync(join(later, '900_index.sql'), index);
  writeFileSync(join(later, '901_broken.sql'), 'create table half (id int); select 1 / 0;');
  // As an earlier attempt leaves it when it is killed.
  await store.engine.script(`
    create index memos_by_value on memos (value);
    update pg_index set indisvalid = false where indexrelid = 'memos_by_value'::regclass`);
  await expect(migrate(store, later)).rejects.toThrow('division by zero');
  expect(await indexer.count(`pg_index where indexrelid = 'memos_by_value'::regclass and indisvalid`)).toBe(1);
  expect(await indexer.count(`pg_class where relname = 'half'`)).toBe(0);

  for (const verb of ['run', 'migrate']) {
    expect(await indexer.attempt(verb)).toMatchObject({ code: 1, err: expect.stringContaining('newer indexer') });
  }
});

test.runIf(ENGINE === 'embedded')('an embedded store that cannot write its log fails instead of hanging', async () => {
  const { environment, remove } = await emptyDatabase();
  const { engine } = await connect(loadSettings(environment), { mayCreate: true });
  onTestFinished(() => engine.close().then(remove));
  await engine.script('create table notes (id int)');
  rmSync(join(environment.INDEXER_HOME!, 'store/pg_wal'), { recursive: true });
  await expect(engine.script('select pg_switch_wal(); insert into notes values (1)')).rejects.toThrow(Failure);
  await expect(engine.script('select 1')).rejects.toThrow(Failure);
});

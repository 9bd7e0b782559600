import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { checkDump, restoreStore } from '../../lib/backup/restore.ts';
import { migrate, migrationFiles } from '../../lib/db/migrations.ts';
import { connect } from '../../lib/db/store.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { loadSettings } from '../../lib/settings.ts';
import { emptyDatabase } from '../support/stores.ts';
import { ENGINES, round, timed } from './rig.ts';

const DUMP = join(PACKAGE_ROOT, 'test/fixtures/format-1/store.dump.gz');
/** More than the dump's highest id. */
const STEP = 100;
const TABLES = ['releases', 'catalog', 'search_terms', 'inspections', 'pending_releases', 'release_merges'];

/** Copies each release of the dump under new ids, with Message-IDs and one search term of its own. */
const multiplySql = (copies: number) => `
  set local enable_seqscan = on;
  ${TABLES.map((table) => `create temp table copy_${table} as select * from ${table}, generate_series(1, ${copies}) as n;`).join('')}
  update copy_releases set id = id + n * ${STEP}, merged_into = merged_into + n * ${STEP},
    files = replace(files, '@sample', n || '@sample'), first_posted = first_posted + n;
  update copy_release_merges set id = id + n * ${STEP}, target_id = target_id + n * ${STEP};
  ${TABLES.slice(1, -1)
    .map((table) => `update copy_${table} set release_id = release_id + n * ${STEP};`)
    .join('')}
  update copy_search_terms set term = term || n where term ~ '^alder';
  ${TABLES.map((table) => `alter table copy_${table} drop n; insert into ${table} select * from copy_${table}; drop table copy_${table};`).join('')}`;

/** The seconds that each migration takes on a store of format 1 with about this many releases. */
export async function upgrade(releases: number) {
  const table = {};
  for (const engine of ENGINES) {
    const { environment, remove } = await emptyDatabase(engine);
    const store = await connect(loadSettings(environment), { mayCreate: true, work: 'whole-store' });
    try {
      const [first, ...later] = migrationFiles();
      const folder = join(environment.INDEXER_HOME!, 'sql');
      cpSync(join(PACKAGE_ROOT, 'sql', first!), join(folder, first!));
      const context = { ...store, signal: new AbortController().signal, progress() {} };
      const manifest = await checkDump(DUMP, context.signal);
      await restoreStore(context as never, DUMP, manifest, folder);
      await store.engine.script(multiplySql(Math.round(releases / manifest.tables.releases!)));
      for (const [index, file] of later.entries()) {
        const { seconds } = await timed(() => migrate(store, undefined, index + 2));
        table[file] = { ...table[file], [engine]: round(seconds) };
      }
    } finally {
      await store.engine.close().then(remove);
    }
  }
  console.table(table);
}

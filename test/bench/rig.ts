import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sql } from 'kysely';
import { connect } from '../../lib/db/store.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { loadSettings } from '../../lib/settings.ts';
import { emptyDatabase } from '../support/stores.ts';

export const ENGINES = process.env.TEST_DATABASE_URL ? ['postgres', 'embedded'] : ['embedded'];

export async function timed<T>(work: () => Promise<T>) {
  const started = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - started) / 1000 };
}

export const node = (argv: string[], env = {}) =>
  promisify(execFile)(process.execPath, argv, { env, maxBuffer: 1 << 28 });

/** A new store, and the built program on it inside a 256 MB heap. */
export async function rig(engine: string, settings: Record<string, string> = {}) {
  const { environment: own, remove } = await emptyDatabase(engine);
  const environment: Record<string, string> = { ...own, NODE_OPTIONS: '--max-old-space-size=256', ...settings };

  async function indexer(argv: string, more = {}) {
    const command = [join(PACKAGE_ROOT, 'dist/bin/indexer.js'), ...argv.split(' '), '--json'];
    const { result, seconds } = await timed(() => node(command, { ...environment, ...more }));
    return { seconds, report: JSON.parse(result.stdout) };
  }

  async function withStore<T>(work: (store: Awaited<ReturnType<typeof connect>>) => Promise<T>) {
    const store = await connect(loadSettings(environment), { mayCreate: false, work: 'whole-store' });
    return work(store).finally(() => store.engine.close());
  }
  const script = (text: string) => withStore((store) => store.engine.script(text));
  const rows = (text: string) =>
    withStore(async ({ db }) => (await sql.raw<Record<string, never>>(text).execute(db)).rows);

  /** The embedded store is measured on disk, with its write-ahead log. */
  async function bytes(): Promise<number> {
    if (engine === 'postgres') return (await rows('select pg_database_size(current_database()) as size'))[0]!.size;
    const folder = join(environment.INDEXER_HOME!, 'store');
    const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return paths.reduce((sum, path) => sum + statSync(join(folder, path)).size, 0);
  }

  await indexer('migrate');
  return { engine, environment, indexer, script, rows, bytes, remove };
}

export type Rig = Awaited<ReturnType<typeof rig>>;

export const round = (value: number) => Number(value.toPrecision(3));

import { randomBytes } from 'node:crypto';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import postgres from 'postgres';
import { PACKAGE_ROOT } from '../../lib/package.ts';

export const ENGINE = process.env.TEST_ENGINE === 'postgres' ? 'postgres' : 'embedded';

const unique = () => randomBytes(4).toString('hex');

/** How the names of this run's databases and their folders begin. Workers inherit it. */
const PREFIX = (process.env.TEST_PREFIX ??= `indexer_test_${unique()}_`);

/** Creating an embedded database takes seconds, so an empty one is kept, and copied. */
async function emptyPglite() {
  const modules = join(PACKAGE_ROOT, 'node_modules');
  const { version } = JSON.parse(readFileSync(join(modules, '@electric-sql/pglite/package.json'), 'utf8'));
  const kept = join(modules, '.cache', `empty-pglite-${version}`);
  if (!existsSync(kept)) {
    const draft = `${kept}-${unique()}`;
    mkdirSync(join(modules, '.cache'), { recursive: true });
    const { startPglite } = await import('../../lib/db/pglite.ts');
    await (await startPglite(draft)).close();
    if (existsSync(kept)) rmSync(draft, { recursive: true });
    else renameSync(draft, kept);
  }
  return kept;
}

async function asSuperuser(statement: string) {
  const admin = postgres(process.env.TEST_DATABASE_URL!, { max: 1, onnotice: () => {} });
  return admin.unsafe(statement).finally(() => admin.end());
}

/** The settings of a new database without a schema, and how to remove it. */
export async function emptyDatabase(engine = ENGINE) {
  const name = PREFIX + unique();
  const home = join(tmpdir(), name);
  mkdirSync(home, { mode: 0o700 });
  const environment: Record<string, string> = { INDEXER_HOME: home, MIN_FREE_BYTES: '1MB' };
  if (engine === 'embedded') {
    cpSync(await emptyPglite(), join(home, 'store'), { recursive: true });
    // No test cuts the power. Benchmarks pay for their syncs.
    if (process.env.VITEST) appendFileSync(join(home, 'store/postgresql.auto.conf'), 'fsync = off\n');
  } else {
    await asSuperuser(`create database ${name}`);
    environment.DATABASE_URL = Object.assign(new URL(process.env.TEST_DATABASE_URL!), { pathname: name }).href;
  }
  async function remove() {
    rmSync(home, { recursive: true, force: true });
    if (engine === 'postgres') await asSuperuser(`drop database ${name} with (force)`);
  }
  return { environment, remove };
}

/** Removes the databases that this run has left. */
export async function removeDatabases() {
  for (const name of readdirSync(tmpdir()).filter((each) => each.startsWith(PREFIX))) {
    rmSync(join(tmpdir(), name), { recursive: true, force: true });
    if (process.env.TEST_DATABASE_URL) await asSuperuser(`drop database if exists ${name} with (force)`);
  }
}

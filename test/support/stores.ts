import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import postgres from 'postgres';
import { startPglite } from '../../lib/db/pglite.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';

export const ENGINE = process.env.TEST_ENGINE === 'postgres' ? 'postgres' : 'embedded';

/** Creating an embedded database takes seconds, so an empty one is kept, and copied. */
async function emptyPglite() {
  const modules = join(PACKAGE_ROOT, 'node_modules');
  const { version } = JSON.parse(readFileSync(join(modules, '@electric-sql/pglite/package.json'), 'utf8'));
  const kept = join(modules, '.cache', `empty-pglite-${version}`);
  if (!existsSync(kept)) {
    const draft = `${kept}-${randomUUID()}`;
    mkdirSync(join(modules, '.cache'), { recursive: true });
    await (await startPglite(draft)).close();
    if (existsSync(kept)) rmSync(draft, { recursive: true });
    else renameSync(draft, kept);
  }
  return kept;
}

async function asSuperuser(statement) {
  const admin = postgres(process.env.TEST_DATABASE_URL!, { max: 1, onnotice: () => {} });
  await admin.unsafe(statement).finally(() => admin.end());
}

/** The settings of a new database without a schema, and how to remove it. */
export async function emptyDatabase(engine = ENGINE) {
  const home = mkdtempSync(join(tmpdir(), 'indexer-test-'));
  const environment: Record<string, string> = { INDEXER_HOME: home, MIN_FREE_BYTES: '1MB' };
  const name = `indexer_test_${randomUUID().replaceAll('-', '')}`;
  if (engine === 'embedded') {
    cpSync(await emptyPglite(), join(home, 'store'), { recursive: true });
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

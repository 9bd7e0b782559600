import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import { sql } from 'kysely';
import { expect, onTestFinished } from 'vitest';
import { menu } from '../../commands/menu.ts';
import { main } from '../../lib/cli/main.ts';
import { migrate } from '../../lib/db/migrations.ts';
import type { Db } from '../../lib/db/schema.ts';
import { connect, type Store } from '../../lib/db/store.ts';
import { type SampleArticle, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { loadSettings } from '../../lib/settings.ts';
import { startServer } from './server.ts';
import { emptyDatabase } from './stores.ts';

export const ENTRY_POINT = join(PACKAGE_ROOT, 'dist/bin/indexer.js');

/** A folder that goes when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'indexer-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  isArray: (tag) => ['file', 'segment', 'group'].includes(tag),
});

/** An NZB as a parser that we did not write reads it. */
export function readNzb(xml: string) {
  const { head, file = [] } = parser.parse(xml, true).nzb;
  const files = file.map(({ subject, poster, date, groups, segments }) => ({
    subject,
    poster,
    date: Number(date),
    groups: groups.group,
    ids: segments.segment.map((segment) => segment['#text']),
  }));
  return {
    name: [head?.meta].flat().find((meta) => meta?.type === 'name')?.['#text'] ?? null,
    files,
    ids: files.flatMap(({ ids }) => ids).sort() as string[],
  };
}

export const idsOf = (articles: SampleArticle[]) => articles.map(({ messageId }) => messageId).sort();

/** The command line, on one store. */
export class Indexer {
  environment: Record<string, string>;
  store: Store | undefined;

  /** Without `store`, each call opens the one that the settings name, as a real one does. */
  constructor(environment: Record<string, string>, store?: Store) {
    this.environment = environment;
    this.store = store;
  }

  /** Runs a verb in this process, however it ends. */
  async attempt(...argv: (string | number)[]) {
    const [out, err] = [[] as string[], [] as string[]];
    const terminal = { out: (text) => out.push(text), err: (text) => err.push(text), progress() {}, clear() {} };
    const { environment, store } = this;
    const code = await main(menu, argv.map(String), {
      environment,
      store,
      terminal,
      signal: new AbortController().signal,
    });
    return { code, out: out.join('\n'), err: err.join('\n') };
  }

  /** Runs a verb that must succeed without a warning, and returns what it printed. */
  async text(...argv: (string | number)[]) {
    const { code, out, err } = await this.attempt(...argv);
    expect({ code, err }).toEqual({ code: 0, err: '' });
    return out;
  }

  async json(...argv: (string | number)[]) {
    return JSON.parse(await this.text(...argv, '--json'));
  }

  /** Runs each job until it is idle; by default, `run`. */
  async work(...verbs: string[]) {
    for (const verb of verbs.length > 0 ? verbs : ['run']) await this.text(verb, '--until-idle');
  }

  /** Starts the built program as a process of its own. */
  spawn(argv: string[], environment = {}) {
    const child = spawn(process.execPath, [ENTRY_POINT, ...argv], { env: { ...this.environment, ...environment } });
    const printed = { out: '', err: '' };
    child.stdout.on('data', (data) => (printed.out += data));
    child.stderr.on('data', (data) => (printed.err += data));
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, printed, ended: once(child, 'close').then(([code]) => ({ code, ...printed })) };
  }

  /** The NZBs of all listed releases, by name. */
  async nzbs(...options: string[]) {
    const folder = scratch();
    await this.text('export', '--all', '--out', folder, ...options);
    return readdirSync(folder)
      .map((file) => ({ id: Number(file.split('.').at(-2)), ...readNzb(readFileSync(join(folder, file), 'utf8')) }))
      .sort((a, b) => String(a.name).localeCompare(String(b.name)) || a.ids[0]!.localeCompare(b.ids[0]!));
  }

  async rows(query: string) {
    return (await sql.raw<Record<string, unknown>>(query).execute(this.store!.db)).rows;
  }

  async count(from: string) {
    return (await this.rows(`select count(*) from ${from}`))[0]!.count as number;
  }

  /** How many rows `work` reads through an index, in a transaction of its own. */
  rowsRead(index: string, work: (trx: Db) => Promise<unknown>) {
    const count = sql<{ rows: number }>`select pg_stat_get_xact_tuples_fetched(${index}::text::regclass) as rows`;
    return this.store!.db.transaction().execute(async (trx) => {
      const before = await count.execute(trx);
      await work(trx);
      return (await count.execute(trx)).rows[0]!.rows - before.rows[0]!.rows;
    });
  }

  /** Every row of every table, for showing that nothing has changed. */
  async snapshot(except: string[] = []) {
    const contents: Record<string, unknown> = {};
    for (const table of (await this.tables()).filter((name) => !except.includes(name))) {
      contents[table] = await this.rows(`select ${table}::text from ${table} order by 1`);
    }
    return contents;
  }

  /** Moves every time by our own clock into the past. */
  async age(days: number) {
    const columns = await this.rows(`
      select table_name, column_name from information_schema.columns
      where table_schema = 'public' and data_type = 'timestamp with time zone'`);
    await this.runAll(
      (columns as Record<string, string>[]).map(
        ({ table_name: table, column_name: column }) =>
          `update ${table} set ${column} = ${column} - interval '${days} days';`,
      ),
    );
  }

  async empty() {
    const deletes = (await this.tables()).map((table) => `delete from ${table};`);
    await this.runAll([...deletes, `perform setval(oid, 1, false) from pg_class where relkind = 'S';`]);
  }

  /** As one statement. After a script, the embedded store would prepare all of its statements again. */
  private runAll(statements: string[]) {
    return this.rows(`do $$ begin ${statements.join('')} end $$`);
  }

  private async tables() {
    const rows = await this.rows(
      `select tablename from pg_tables where schemaname = 'public' and tablename <> 'migrations'`,
    );
    return rows.map(({ tablename }) => tablename as string);
  }
}

async function openShared() {
  const { environment } = await emptyDatabase();
  const store = await connect(loadSettings(environment), { mayCreate: true });
  await migrate(store);
  return { environment, store };
}

/** All the tests of one worker take turns on one store, so each must leave its schema as it found it. */
let shared: ReturnType<typeof openShared> | undefined;

/** An indexer on an empty, migrated store. Calling it again empties the same store. */
export async function emptyIndexer(settings: Record<string, string> = {}) {
  const { environment, store } = await (shared ??= openShared());
  const indexer = new Indexer({ ...environment, ...settings }, store);
  await indexer.empty();
  return indexer;
}

export const NO_LIMIT = { limit: Infinity, seconds: Infinity };

/** For running a stage that no verb has. */
export const contextOn = (store: Store, environment: Record<string, string>, dryRun = false) => ({
  ...store,
  settings: loadSettings(environment),
  dryRun,
  signal: new AbortController().signal,
  warn() {},
  progress() {},
});

interface Options {
  settings?: Record<string, string>;
  groups?: string[];
  traits?: Parameters<typeof startServer>[0];
  server?: Parameters<typeof startServer>[1];
}

/** An empty indexer that scans, from their first article, the groups of a new server with these articles. */
export async function setUp(
  articles: SampleArticle[] = [],
  { settings, groups = [SAMPLE_GROUP], traits = [], server: options }: Options = {},
) {
  const server = await startServer(traits, { groups, ...options });
  server.add(articles);
  const indexer = await emptyIndexer({ NNTP_URL: server.url, ...settings });
  await indexer.text('groups:add', ...groups, '--since', 'all');
  return { indexer, server };
}

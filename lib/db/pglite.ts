import { closeSync, existsSync, fsyncSync, openSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { Failure } from '../errors.ts';
import { INT8, parseInt8, PLANNER_SETTINGS } from './engine.ts';

/** The PostgreSQL inside the PGlite that package.json pins. It cannot read another's files. */
const POSTGRES_MAJOR = '19';
const BYTEA = 17;

/** PGlite's own parameters turn syncing off (-F), and its file system drops fdatasync, so ask for plain fsync. */
const START_PARAMETERS = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
  ...Object.entries({
    ...PLANNER_SETTINGS,
    wal_sync_method: 'fsync',
    max_wal_size: '256MB',
    min_wal_size: '32MB',
  }).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
];

function syncPath(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

interface NodeFileSystem {
  realPath(node: unknown): string;
  stream_ops: { fsync?: (stream: { nfd?: number; node: unknown }) => number };
}

/** Emscripten's Node file system has no fsync, so PostgreSQL's calls would all succeed without reaching the disk. */
function passSyncsOn(database: PGlite): void {
  const files = (database.Module as unknown as { NODEFS: NodeFileSystem }).NODEFS;
  files.stream_ops.fsync = ({ nfd, node }) => {
    if (nfd === undefined) syncPath(files.realPath(node));
    else fsyncSync(nfd);
    return 0;
  };
}

/** Builds a new database beside its place and moves it in, so that a crash leaves a whole one or none. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  for (const entry of readdirSync(draft, { recursive: true, encoding: 'utf8' })) syncPath(join(draft, entry));
  renameSync(draft, folder);
  syncPath(dirname(folder));
}

/** Opens the database in `folder`, creating it if need be. The caller holds the lock on it. */
export async function startPglite(folder: string): Promise<PGlite> {
  if (!existsSync(folder)) await create(folder);
  const major = readFileSync(join(folder, 'PG_VERSION'), 'utf8').trim();
  if (major !== POSTGRES_MAJOR) {
    throw new Failure(
      `The store in ${folder} has the files of PostgreSQL ${major}, and this version reads ${POSTGRES_MAJOR}: ` +
        'run `indexer db:dump` with the version that wrote it, then `indexer db:restore` with this one',
    );
  }
  const database = await PGlite.create(folder, {
    startParams: START_PARAMETERS,
    parsers: { [INT8]: parseInt8, [BYTEA]: (text: string) => Buffer.from(text.slice(2), 'hex') },
    serializers: { [BYTEA]: (bytes: Buffer) => `\\x${bytes.toString('hex')}` },
  });
  passSyncsOn(database);
  return database;
}

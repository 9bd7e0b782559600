import { sql } from 'kysely';
import type { Batch } from '../learning/batch.ts';
import { among, daysAgo, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, groupBy, releaseIdOf } from '../lists.ts';
import { isSidecar, roleOf } from '../names/files.ts';
import { lockRoots } from '../releases/load.ts';
import { dropSets } from '../releases/sets.ts';
import { MIN_KEEP_DAYS } from '../settings.ts';

const EXPIRY = daysAgo(MIN_KEEP_DAYS);

interface Print {
  root: number;
  release_id: number;
  file: number;
  hash: Buffer;
  size: number;
  name: string | null;
}

/** Of a release's files, the one that a twin will have been probed at: its first volume, else the largest. */
function bestPrint(prints: Print[]): Print | undefined {
  const largest = prints.reduce((size, print) => Math.max(size, print.size), 0);
  const rank = ({ name, size }: Print): number => (roleOf(name) === 'archive' && size >= largest / 2 ? Infinity : size);
  return prints
    .filter(({ name, size }) => !isSidecar(name, size))
    .sort((a, b) => rank(b) - rank(a) || b.file - a.file)[0];
}

/** Keeps one hash for each named release among these that has none kept yet, so that twins can still be found. */
async function keepOneHash(trx: Db, roots: number[]): Promise<void> {
  const { rows } = await sql<Print>`
    with members as (
      select catalog.release_id as root, member.id from catalog, lateral (
        select catalog.release_id as id union all select id from releases where merged_into = catalog.release_id) as member
      where ${among('catalog.release_id', roots)} and name is not null
    ), wanting as (
      select * from members where root not in (
        select root from members join file_hashes on release_id = id where stored_at is null))
    select root, id as release_id, hashed.file, hashed.hash, size, yenc_name as name
    from wanting join file_hashes as hashed on release_id = id
      join inspections as seen on (seen.release_id, seen.file, seen.hash) = (id, hashed.file, hashed.hash)
    where kind is distinct from 'par2'
    union all
    select root, id, -1, hash, size, name from wanting join par2_sets on release_id = id join par2_files using (set_id)
  `.execute(trx);
  const kept = [...groupBy(rows, ({ root }) => root).values()].flatMap((prints) => bestPrint(prints) ?? []);
  // In no group, it is out of the par2 rule's sight.
  const place = { group_id: 0, posted_at: 0, stored_at: null };
  await insertRows(
    trx,
    'file_hashes',
    kept.map(({ release_id, file, hash, size }) => ({ release_id, file, hash, size, ...place })),
    KEEP_EXISTING,
  );
}

/** Locks the releases with the oldest expired rows in `table`, and keeps their one hash. */
async function expiring(trx: Db, table: 'par2_sets' | 'file_hashes', limit: number): Promise<number[]> {
  const rows = await trx
    .selectFrom(table)
    .select('release_id')
    .where('stored_at', '<', EXPIRY)
    .orderBy('stored_at')
    .limit(limit)
    .execute();
  const ids = distinct(rows.map(releaseIdOf));
  if (ids.length > 0) await keepOneHash(trx, await lockRoots(trx, ids));
  return ids;
}

/** Sets go whether or not they ever led to a merge: most describe readable uploads whose files are never hashed. */
export async function pruneSets({ trx }: Batch, limit: number): Promise<number> {
  const ids = await expiring(trx, 'par2_sets', limit);
  if (ids.length === 0) return 0;
  return dropSets(trx, sql`${among('release_id', ids)} and stored_at < ${EXPIRY}`);
}

export async function pruneHashes({ trx }: Batch, limit: number): Promise<number> {
  const ids = await expiring(trx, 'file_hashes', limit);
  if (ids.length === 0) return 0;
  const gone = await trx
    .deleteFrom('file_hashes')
    .where(among('release_id', ids))
    .where('stored_at', '<', EXPIRY)
    .executeTakeFirstOrThrow();
  return Number(gone.numDeletedRows);
}

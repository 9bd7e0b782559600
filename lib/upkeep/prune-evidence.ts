import { type Expression, sql, type SqlBool } from 'kysely';
import { anyOf, daysAgo, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { notHeldBack } from '../jobs/failures.ts';
import { idOf, partition, releaseIdOf } from '../lists.ts';
import { isSidecar, roleOf } from '../names/files.ts';
import { completenessOf } from '../releases/completeness.ts';
import type { Family } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { dropSets, loadSets, type Par2Set } from '../releases/sets.ts';
import { isStretch } from '../releases/stretch.ts';
import { MIN_KEEP_DAYS } from '../settings.ts';
import { DAY } from '../units.ts';
import { byRelease, type PruneStep } from './prune-step.ts';

const EXPIRY = daysAgo(MIN_KEEP_DAYS);

/** The expired rows of these releases. `coalesce` keeps the planner from reading all old rows by their age. */
const expiredOf = (ids: number[]): Expression<SqlBool> =>
  sql`release_id = ${anyOf(ids)} and coalesce(stored_at < ${EXPIRY}, false)`;

interface Print {
  release_id: number;
  file: number;
  hash: Buffer;
  size: number;
  name: string | null;
}

export const memberIds = (families: Family[]): number[] => families.flatMap(({ members }) => members.map(idOf));

/** It is in pieces, lacks something, or is a lone file without a name. Nothing joins a stretch. */
function mayGrow(family: Family): boolean {
  const { root, members, files, payload, entry } = family;
  if (isStretch(root)) return false;
  if (members.length > 1 || payload.length === 0 || (files.length === 1 && !entry?.name)) return true;
  const { parts, expected } = completenessOf(family);
  return parts < expected;
}

/**
 * Tells the families whose hashes or sets may yet join them to a release that waits for its probe. That is any which
 * began to wait before their seven days were up, so the wait's own limit bounds this one.
 */
export async function isAwaitedBy(db: Db): Promise<(family: Family) => boolean> {
  const oldest = (state: 'waiting' | 'spared') =>
    db.selectFrom('pending_releases').select('since').where('state', '=', state).orderBy('since').limit(1).execute();
  const waits = [...(await oldest('waiting')), ...(await oldest('spared'))];
  const earliest = Math.min(...waits.map(({ since }) => +since)) - 1000 * MIN_KEEP_DAYS * DAY;
  return (family) =>
    family.inspections.some(({ hash, set_id, probed_at }) => (hash ?? set_id) && +probed_at > earliest) &&
    mayGrow(family);
}

/** Of a release's files, the one that a twin will have been probed at: its first volume, else the largest. */
function bestPrint({ inspections }: Family, sets: Map<string, Par2Set>): Print | undefined {
  const prints = inspections.flatMap(({ release_id, file, kind, hash, set_id, yenc_name, yenc_size }): Print[] => {
    if (kind !== 'par2') return hash ? [{ release_id, file, hash, size: yenc_size!, name: yenc_name }] : [];
    return (set_id ? sets.get(set_id.toString('hex'))!.files : []).map((each) => ({ ...each, release_id, file: -1 }));
  });
  const largest = prints.reduce((size, print) => Math.max(size, print.size), 0);
  const rank = ({ name, size }: Print): number => (roleOf(name) === 'archive' && size >= largest / 2 ? Infinity : size);
  return prints
    .filter(({ name, size }) => !isSidecar(name, size))
    .sort((a, b) => rank(b) - rank(a) || b.file - a.file)[0];
}

/** Keeps one hash for each named release among these that has none kept yet, so that twins can still be found. */
async function keepOneHash(trx: Db, families: Family[]): Promise<void> {
  const named = families.filter(({ entry }) => entry?.name);
  const kept = await trx
    .selectFrom('file_hashes')
    .select('release_id')
    .where('release_id', '=', anyOf(memberIds(named)))
    .where('stored_at', 'is', null)
    .execute();
  const hasOne = new Set(kept.map(releaseIdOf));
  const wanting = named.filter(({ members }) => !members.some(({ id }) => hasOne.has(id)));
  const setIds = wanting.flatMap(({ inspections }) => inspections.flatMap(({ set_id }) => set_id ?? []));
  const sets = await loadSets(trx, setIds);
  // In no group, it is out of the par2 rule's sight.
  const place = { group_id: 0, posted_at: 0, stored_at: null };
  const rows = wanting
    .flatMap((family) => bestPrint(family, sets) ?? [])
    .map(({ release_id, file, hash, size }) => ({ release_id, file, hash, size, ...place }));
  await insertRows(trx, 'file_hashes', rows, KEEP_EXISTING);
}

function evidenceIn(
  table: 'par2_sets' | 'file_hashes',
  remove: (trx: Db, ids: number[]) => Promise<number>,
): PruneStep {
  return byRelease(
    ({ db }, limit) =>
      db
        .selectFrom(table)
        .select('release_id')
        .where('stored_at', '<', EXPIRY)
        .where(notHeldBack('prune', `${table}.release_id`))
        .orderBy('stored_at')
        .limit(limit)
        .execute(),
    async ({ trx }, found) => {
      const ids = found.map(releaseIdOf);
      const [awaited, served] = partition(await lockFamilies(trx, ids), await isAwaitedBy(trx));
      // They come up again tomorrow.
      await trx
        .updateTable(table)
        .set({ stored_at: daysAgo(MIN_KEEP_DAYS - 1) })
        .where(expiredOf(memberIds(awaited)))
        .execute();
      await keepOneHash(trx, served);
      return remove(trx, ids);
    },
  );
}

/** Sets go whether or not they ever led to a merge: most describe readable uploads whose files are never hashed. */
export const pruneSets = evidenceIn('par2_sets', (trx, ids) => dropSets(trx, () => expiredOf(ids)));

export const pruneHashes = evidenceIn('file_hashes', async (trx, ids) => {
  const expired = trx.deleteFrom('file_hashes').where(expiredOf(ids));
  return Number((await expired.executeTakeFirstOrThrow()).numDeletedRows);
});

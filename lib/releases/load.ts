import { anyOf } from '../db/bulk.ts';
import type { ChildTable, Db, Row } from '../db/schema.ts';
import { UsageError } from '../errors.ts';
import { distinct, groupBy, idOf } from '../lists.ts';
import { byRank, speaksFor } from './claims.ts';
import { type Family, familyOf } from './family.ts';
import type { Listing } from './listing.ts';
import { readRelease, type Release } from './release.ts';

/** The ids that these releases go by now. */
export async function rootIds(db: Db, ids: number[]): Promise<number[]> {
  const rows = await db.selectFrom('releases').select(['id', 'merged_into']).where('id', '=', anyOf(ids)).execute();
  return distinct(rows.map(({ id, merged_into }) => merged_into ?? id));
}

/**
 * Locks the families of these releases, by their roots in ascending order, and returns the roots' ids. Whoever changes
 * a member or any child row of one holds this lock.
 */
export async function lockRoots(trx: Db, ids: number[]): Promise<number[]> {
  let roots = await rootIds(trx, ids);
  for (;;) {
    await trx.selectFrom('releases').select('id').where('id', '=', anyOf(roots)).orderBy('id').forUpdate().execute();
    // A merge or an unmerge may have got there first.
    const locked = new Set(roots);
    roots = await rootIds(trx, ids);
    if (roots.every((id) => locked.has(id))) return roots;
  }
}

export async function loadReleases(db: Db, ids: number[]): Promise<Release[]> {
  if (ids.length === 0) return [];
  return (await db.selectFrom('releases').selectAll().where('id', '=', anyOf(ids)).orderBy('id').execute()).map(
    readRelease,
  );
}

async function readFamilies(db: Db, roots: number[], { lock }: { lock: boolean }): Promise<Family[]> {
  const merged = await db.selectFrom('releases').selectAll().where('merged_into', '=', anyOf(roots)).execute();
  const membersOf = groupBy(
    merged.map(readRelease).sort((a, b) => a.id - b.id),
    (member) => member.merged_into,
  );
  const ids = [...roots, ...merged.map(idOf)];

  async function children<T extends ChildTable>(table: T, locked = false): Promise<(release: Release) => Row<T>[]> {
    const query = db.selectFrom<ChildTable>(table).selectAll().where('release_id', '=', anyOf(ids));
    const rows = (await (locked ? query.orderBy('release_id').forUpdate() : query).execute()) as (Row<T> & {
      release_id: number;
    })[];
    const byRelease = groupBy(rows, (row) => row.release_id);
    return ({ id }) => byRelease.get(id) ?? [];
  }
  const inspections = await children('inspections');
  const claims = await children('claims');
  const checks = await children('checks');
  const unsettled = await children('unsettled');
  // Claims and discards change these rows without the family's lock.
  const climbs = await children('pending_releases', lock);
  const candidates = await children('probe_candidates');
  const entries = await children('catalog');

  return (await loadReleases(db, roots)).map((root) => {
    const members = [root, ...(membersOf.get(root.id) ?? [])];
    const found = members
      .flatMap(inspections)
      .map((row) => ({ ...row, listing: JSON.parse(row.listing ?? 'null') as Listing | null }));
    const [check] = checks(root);
    const family = familyOf(members, found, check?.dead);
    return Object.assign(family, {
      claims: members
        .flatMap(claims)
        .filter((claim) => speaksFor(claim, family))
        .sort(byRank),
      check,
      settled: unsettled(root).length === 0,
      climbs: members.flatMap(climbs),
      candidate: candidates(root)[0],
      entry: entries(root)[0],
    });
  });
}

/** The families of these releases, each once, in order of id. Any old id will do. */
export async function loadFamilies(db: Db, ids: number[]): Promise<Family[]> {
  return ids.length === 0 ? [] : readFamilies(db, await rootIds(db, ids), { lock: false });
}

export async function lockFamilies(trx: Db, ids: number[]): Promise<Family[]> {
  return ids.length === 0 ? [] : readFamilies(trx, await lockRoots(trx, ids), { lock: true });
}

/** Each family under the id of every one of its members. */
export function byMember(families: Family[]): Map<number, Family> {
  return new Map(families.flatMap((family) => family.members.map(({ id }): [number, Family] => [id, family])));
}

export function noSuchRelease(id: number | string): UsageError {
  return new UsageError(`There is no release ${id}: find its id with \`indexer search\``);
}

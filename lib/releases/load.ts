import type { SelectQueryBuilder } from 'kysely';
import { anyFrom, anyOf } from '../db/bulk.ts';
import type { ChildTable, Db, Row, Schema } from '../db/schema.ts';
import { UsageError } from '../errors.ts';
import { groupBy, idOf, releaseIdOf } from '../lists.ts';
import { byRank, speaksFor } from './claims.ts';
import { type Family, familyOf } from './family.ts';
import type { Listing } from './listing.ts';
import { readRelease, type Release } from './release.ts';

type Roots<Selected> = SelectQueryBuilder<Schema, 'releases', Selected>;

function rootsOf(db: Db, ids: number[]): Roots<object> {
  const pointedAt = db
    .selectFrom('releases')
    .select(({ fn }) => fn.coalesce('merged_into', 'id').as('root'))
    .where('id', '=', anyOf(ids));
  return db.selectFrom('releases').where('id', '=', anyFrom(pointedAt)).where('merged_into', 'is', null).orderBy('id');
}

/** The ids that these releases go by now. */
export async function rootIds(db: Db, ids: number[]): Promise<number[]> {
  return (await rootsOf(db, ids).select('id').execute()).map(idOf);
}

async function lock<Root extends { id: number }>(trx: Db, ids: number[], roots: Roots<Root>): Promise<Root[]> {
  for (;;) {
    const rows = (await roots.forUpdate().execute()) as Root[];
    const locked = new Set(rows.map(idOf));
    if (ids.every((id) => locked.has(id))) return rows;
    // A merge or an unmerge may have got there first.
    const current = await rootIds(trx, ids);
    if (current.length === locked.size && current.every((id) => locked.has(id))) return rows;
  }
}

/**
 * Locks the families of these releases, by their roots in ascending order, and returns the roots' ids. Whoever changes
 * a member or any child row of one holds this lock.
 */
export async function lockRoots(trx: Db, ids: number[]): Promise<number[]> {
  return ids.length === 0 ? [] : (await lock(trx, ids, rootsOf(trx, ids).select('id'))).map(idOf);
}

export async function loadReleases(db: Db, ids: number[]): Promise<Release[]> {
  if (ids.length === 0) return [];
  const rows = await db.selectFrom('releases').selectAll().where('id', '=', anyOf(ids)).orderBy('id').execute();
  return rows.map(readRelease);
}

async function readFamilies(db: Db, roots: Row<'releases'>[], { isLocked }: { isLocked: boolean }): Promise<Family[]> {
  const ofRoots = anyOf(roots.map(idOf));
  const merged = await db.selectFrom('releases').selectAll().where('merged_into', '=', ofRoots).execute();
  const membersOf = groupBy(
    merged.map(readRelease).sort((a, b) => a.id - b.id),
    (member) => member.merged_into,
  );
  const ids = anyOf([...roots, ...merged].map(idOf));

  async function children<T extends ChildTable>(table: T, locked = false): Promise<(release: Release) => Row<T>[]> {
    const query = db.selectFrom<ChildTable>(table).selectAll().where('release_id', '=', ids);
    const rows = await (locked ? query.orderBy('release_id').forUpdate() : query).execute();
    const byRelease = groupBy(rows, releaseIdOf) as Map<number, Row<T>[]>;
    return ({ id }) => byRelease.get(id) ?? [];
  }
  const inspections = await children('inspections');
  const claims = await children('claims');
  const checks = await children('checks');
  const unsettled = await children('unsettled');
  // Leases and discards change these rows without the family's lock.
  const climbs = await children('pending_releases', isLocked);
  const candidates = await children('probe_candidates');
  const entries = await children('catalog');

  return roots.map(readRelease).map((root) => {
    const members = [root, ...(membersOf.get(root.id) ?? [])];
    const ofAll = <T>(rowsOf: (member: Release) => T[]): T[] =>
      members.length === 1 ? rowsOf(root) : members.flatMap(rowsOf);
    const found = ofAll(inspections).map((row) => ({
      ...row,
      listing: JSON.parse(row.listing ?? 'null') as Listing | null,
    }));
    const [check] = checks(root);
    const family = familyOf(members, found, check?.dead);
    family.claims = ofAll(claims)
      .filter((claim) => speaksFor(claim, family))
      .sort(byRank);
    family.check = check;
    family.settled = unsettled(root).length === 0;
    family.climbs = ofAll(climbs);
    family.candidate = candidates(root)[0];
    family.entry = entries(root)[0];
    return family;
  });
}

/** The families of these releases, each once, in order of id. Any old id will do. */
export async function loadFamilies(db: Db, ids: number[]): Promise<Family[]> {
  if (ids.length === 0) return [];
  return readFamilies(db, await rootsOf(db, ids).selectAll().execute(), { isLocked: false });
}

export async function lockFamilies(trx: Db, ids: number[]): Promise<Family[]> {
  if (ids.length === 0) return [];
  return readFamilies(trx, await lock(trx, ids, rootsOf(trx, ids).selectAll()), { isLocked: true });
}

/** Each family under the id of every one of its members. */
export function byMember(families: Family[]): Map<number, Family> {
  return new Map(families.flatMap((family) => family.members.map(({ id }): [number, Family] => [id, family])));
}

export function noSuchRelease(id: number | string): UsageError {
  return new UsageError(`There is no release ${id}: find its id with \`indexer search\``);
}

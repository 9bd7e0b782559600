import { UsageError } from '../errors.ts';
import { idOf } from '../lists.ts';
import { rowsOf } from './bulk.ts';
import type { Db, Row } from './schema.ts';

export type Group = Row<'newsgroups'>;

// prettier-ignore
const CURSORS = ['low', 'high', 'low_time', 'high_time', 'server_high', 'caught_up_at', 'server', 'anchor_number', 'anchor_id'] as const;

export function loadGroups(db: Db): Promise<Group[]> {
  return db.selectFrom('newsgroups').selectAll().orderBy('name').execute();
}

export async function loadGroupNames(db: Db): Promise<Map<number, string>> {
  return new Map((await loadGroups(db)).map(({ id, name }) => [id, name]));
}

/** The time of the newest post that any group's scan has come to. */
export async function newestScanned(db: Db): Promise<number> {
  const newest = db.selectFrom('newsgroups').select(({ fn }) => fn.max('high_time').as('time'));
  return (await newest.executeTakeFirstOrThrow()).time ?? 0;
}

/**
 * Stores how far groups are scanned, and returns the ids of those that it did so for: not one that has been renumbered
 * since it was read. Where `since` has been changed meanwhile, the floor stays as that change left it.
 */
export async function saveCursors(db: Db, groups: Group[]): Promise<number[]> {
  if (groups.length === 0) return [];
  const saved = await db
    .updateTable('newsgroups')
    .from(rowsOf('newsgroups', groups).as('fresh'))
    .set((eb) => ({
      ...Object.fromEntries(CURSORS.map((column) => [column, eb.ref(`fresh.${column}`)])),
      floor: eb
        .case()
        .when('newsgroups.since', '=', eb.ref('fresh.since'))
        .then(eb.ref('fresh.floor'))
        .else(eb.ref('newsgroups.floor'))
        .end(),
    }))
    .whereRef('newsgroups.id', '=', 'fresh.id')
    .whereRef('newsgroups.numbering', '=', 'fresh.numbering')
    .returning('fresh.id')
    .execute();
  return saved.map(idOf);
}

export const NO_GROUPS = 'No group is being scanned. Add one: indexer groups:add GROUP';

export function notScanned(name: string): UsageError {
  return new UsageError(`${name} is not being scanned: see \`indexer groups:list\``);
}

/** How far a group is scanned. The counts are of article numbers, as the server last gave them. */
export interface GroupProgress {
  id: number;
  name: string;
  since: number;
  /** The post time up to which it is scanned; null before its first scan. */
  scannedUntil: number | null;
  newLeft: number;
  /** Null until a scan has found where the backfill ends. */
  backfillLeft: number | null;
}

export function groupProgress(db: Db): Promise<GroupProgress[]> {
  return db
    .selectFrom('newsgroups')
    .select(['id', 'name', 'since'])
    .select((eb) => [
      eb.fn<number | null>('greatest', ['high_time', 'caught_up_at']).as('scannedUntil'),
      eb.fn<number>('greatest', [eb.lit(0), eb('server_high', '-', eb.ref('high'))]).as('newLeft'),
      eb
        .case()
        .when('floor', 'is not', null)
        .then(eb.fn<number>('greatest', [eb.lit(0), eb('low', '-', eb.ref('floor'))]))
        .end()
        .as('backfillLeft'),
    ])
    .where('active', '=', true)
    .orderBy('name')
    .execute();
}

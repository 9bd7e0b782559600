import { sql } from 'kysely';
import { UsageError } from '../errors.ts';
import type { Db, Row } from './schema.ts';

export type Group = Row<'newsgroups'>;

export function loadGroups(db: Db): Promise<Group[]> {
  return db.selectFrom('newsgroups').selectAll().orderBy('name').execute();
}

export async function loadGroupNames(db: Db): Promise<Map<number, string>> {
  return new Map((await loadGroups(db)).map(({ id, name }) => [id, name]));
}

export const NO_GROUPS = 'No group is being scanned. Add one: indexer groups:add GROUP';

export function notScanned(name: string): UsageError {
  return new UsageError(`${name} is not being scanned: see \`indexer groups:list\``);
}

export async function requireScanned(db: Db, name: string): Promise<Group> {
  const group = (await loadGroups(db)).find((known) => known.name === name && known.active);
  if (!group) throw notScanned(name);
  return group;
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
    .select(sql<number | null>`greatest(high_time, caught_up_at)`.as('scannedUntil'))
    .select(sql<number>`greatest(0, server_high - high)`.as('newLeft'))
    .select(sql<number | null>`case when floor is not null then greatest(0, low - floor) end`.as('backfillLeft'))
    .where('active', '=', true)
    .orderBy('name')
    .execute();
}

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

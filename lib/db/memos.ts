import { upsertRows } from './bulk.ts';
import type { Db } from './schema.ts';

export async function recall<T>(db: Db, name: string): Promise<T | null> {
  const row = await db.selectFrom('memos').select('value').where('name', '=', name).executeTakeFirst();
  return row ? (JSON.parse(row.value) as T) : null;
}

export function remember(db: Db, name: string, value: unknown): Promise<void> {
  return upsertRows(db, 'memos', ['name'], [{ name, value: JSON.stringify(value) }]);
}

export async function forget(db: Db, name: string): Promise<void> {
  await db.deleteFrom('memos').where('name', '=', name).execute();
}

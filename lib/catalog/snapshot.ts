import type { Db } from '../db/schema.ts';

/** `read` sees the store at one moment, whatever is merged meanwhile, and waits for the embedded one only once. */
export function atOneMoment<T>(db: Db, read: (trx: Db) => Promise<T>): Promise<T> {
  return db.isTransaction ? read(db) : db.transaction().setIsolationLevel('repeatable read').execute(read);
}

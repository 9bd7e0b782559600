import { Counters } from '../db/counters.ts';
import type { Db } from '../db/schema.ts';
import { transact } from '../db/transaction.ts';
import type { Settings } from '../settings.ts';
import { Losses } from './losses.ts';
import { Records } from './records.ts';

/** A transaction, with the statistics that it gathers. They are written last, so their rows are locked least long. */
export interface Batch {
  trx: Db;
  settings: Settings;
  counters: Counters;
  records: Records;
  losses: Losses;
}

export function inBatch<T>(
  { db, settings }: { db: Db; settings: Settings },
  work: (batch: Batch) => Promise<T>,
): Promise<T> {
  return transact(db, async (trx) => {
    const batch = { trx, settings, counters: new Counters(), records: new Records(), losses: new Losses() };
    const result = await work(batch);
    // A dry run keeps its locks to its end, and real jobs would wait for these rows.
    if (db.isTransaction) return result;
    await batch.records.write(trx, settings.pending);
    await batch.losses.write(trx);
    await batch.counters.write(trx);
    return result;
  });
}

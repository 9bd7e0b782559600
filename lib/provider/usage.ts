import { insertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';

export type Usage = Row<'provider_usage'>;

/** The bytes fetched from every provider on this day and since. */
export function loadUsage(db: Db, firstDay: number): Promise<Usage[]> {
  return db.selectFrom('provider_usage').selectAll().where('day', '>=', firstDay).execute();
}

export function addUsage(trx: Db, changes: Usage[]): Promise<void> {
  return insertRows(
    trx,
    'provider_usage',
    changes.filter(({ bytes }) => bytes !== 0),
    (conflict) =>
      conflict
        .columns(['day', 'provider', 'purpose'])
        .doUpdateSet((eb) => ({ bytes: eb('provider_usage.bytes', '+', eb.ref('excluded.bytes')) })),
  );
}

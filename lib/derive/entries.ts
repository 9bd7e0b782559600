import { deleteRows, upsertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Batch } from '../learning/batch.ts';
import type { Assessment } from '../releases/assess.ts';
import type { Family } from '../releases/family.ts';
import { updateSearchIndex, withNewTerms } from './search-index.ts';

export type Entry = Row<'catalog'>;

/** A catalog row that is added, changed or removed. */
export interface EntryChange {
  before: Entry | undefined;
  after: Entry | undefined;
}

async function storeTime(trx: Db): Promise<Date> {
  return (await trx.selectNoFrom(({ fn }) => fn<Date>('clock_timestamp').as('now')).executeTakeFirstOrThrow()).now;
}

/** Each family's row in the catalog, as it is and as it should be; none where it does not belong there. */
export async function entriesFor(
  trx: Db,
  assessed: { family: Family; assessment: Assessment }[],
): Promise<EntryChange[]> {
  const belonging = assessed.filter(({ family, assessment }) => assessment.catalogued && family.settled);
  let entries: Entry[] = [];
  if (belonging.length > 0) {
    // The title parser is slow to load, and a host's clock may be wrong.
    const [{ entryOf }, now] = await Promise.all([import('./entry.ts'), storeTime(trx)]);
    entries = await withNewTerms(
      trx,
      belonging.map(({ family, assessment }) => ({ before: family.entry, after: entryOf(family, assessment, now) })),
    );
  }
  const byId = new Map(entries.map((entry) => [entry.release_id, entry]));
  return assessed.map(({ family }) => ({ before: family.entry, after: byId.get(family.id) }));
}

/** The one way in which the catalog's rows change, so that what is counted and indexed beside them stays true. */
export async function saveEntries({ trx, counters }: Batch, changes: EntryChange[]): Promise<void> {
  for (const { before, after } of changes) {
    if (before) counters.total(`catalog:${before.hidden ?? 'listed'}`, -1);
    if (after) counters.total(`catalog:${after.hidden ?? 'listed'}`, 1);
  }
  const gone = changes.flatMap(({ before, after }) => (before && !after ? [before.release_id] : []));
  const kept = changes.flatMap(({ after }) => after ?? []);
  await deleteRows(trx, 'catalog', gone);
  await upsertRows(trx, 'catalog', ['release_id'], kept);
  await updateSearchIndex(trx, changes);
}

/** Takes these families out of the catalog, where they are in it. */
export function removeEntries(batch: Batch, families: Family[]): Promise<void> {
  const changes = families.flatMap(({ entry }) => (entry ? [{ before: entry, after: undefined }] : []));
  return saveEntries(batch, changes);
}

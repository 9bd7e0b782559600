import type { Batch } from '../learning/batch.ts';
import { deleteRows, upsertRows } from '../db/bulk.ts';
import type { Row } from '../db/schema.ts';
import { largestOf } from '../lists.ts';
import type { Assessment } from '../releases/assess.ts';
import { type Family, postedBytes, postedFrom } from '../releases/family.ts';
import { categoryOf } from '../titles/categories.ts';
import { updateSearchIndex } from './search-index.ts';

export type Entry = Row<'catalog'>;

/** A catalog row that is added, changed or removed. */
export interface EntryChange {
  before: Entry | undefined;
  after: Entry | undefined;
}

function sourceOf({ root }: Family, { names }: Assessment): Entry['source'] {
  if (root.imported) return 'import';
  return names.some(({ source }) => source === 'subject') ? 'subject' : 'weak-stem';
}

/** A family's row in the catalog; none if it does not belong there. */
export function entryFor(family: Family, assessment: Assessment): Entry | undefined {
  const { names, completeness, hidden, encrypted } = assessment;
  if (!assessment.catalogued || !family.settled) return undefined;
  const old = family.entry;
  const name = names[0]?.name ?? null;
  return {
    release_id: family.id,
    name,
    category: categoryOf(name ?? '', largestOf(family.payload)?.name ?? ''),
    name_source: names[0]?.source ?? null,
    inner_name: names.find(({ source }) => source !== 'operator' && source !== 'subject')?.name ?? null,
    source: old?.source ?? sourceOf(family, assessment),
    posted_at: postedFrom(family),
    bytes: postedBytes(family),
    payload_bytes: Math.min(completeness.payloadBytes, Number.MAX_SAFE_INTEGER),
    files: family.files.length,
    completeness: completeness.parts / completeness.expected,
    encrypted,
    hidden,
    stored_at: old?.stored_at ?? new Date(),
    listed_at: hidden ? null : (old?.listed_at ?? new Date()),
  };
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

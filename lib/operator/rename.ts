import { updateRows } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { UsageError } from '../errors.ts';
import { cleanText } from '../formats/text.ts';
import type { Batch } from '../learning/batch.ts';
import { MAX_FILE_NAME_LENGTH } from '../names/limits.ts';
import { splitPassword } from '../names/password.ts';
import { assess } from '../releases/assess.ts';
import type { Family } from '../releases/family.ts';
import type { Naming } from '../releases/naming.ts';
import { lockFamily, saveCorrection } from './edit.ts';

export type NameChange = { give: string } | 'reject' | 'reset';

export interface Renaming {
  id: number;
  before: Naming | null;
  after: Naming | null;
  /** The operator has given one, now or earlier. */
  hasPassword: boolean;
  hidden: Hidden | null;
}

/** A name ends up as a file's. */
function checkedName(text: string): string {
  const name = cleanText(text).trim();
  if (name === '' || name.length > MAX_FILE_NAME_LENGTH)
    throw new UsageError(`Give a name of 1 to ${MAX_FILE_NAME_LENGTH} characters`);
  return name;
}

async function record(trx: Db, family: Family, inUse: Naming | null, change: NameChange): Promise<void> {
  const { root, members } = family;
  if (typeof change === 'object') {
    const { text, password } = splitPassword(change.give);
    return saveCorrection(trx, family, { name: checkedName(text), ...(password !== null && { password }) });
  }
  if (change === 'reset') {
    await updateRows(
      trx,
      'releases',
      'id',
      members.map(({ id }) => ({ id, rejected_names: null })),
    );
    return saveCorrection(trx, family, { name: null });
  }
  if (!inUse) throw new UsageError(`Release ${root.id} has no name to reject`);
  if (inUse.source === 'operator') return saveCorrection(trx, family, { name: null });
  return updateRows(trx, 'releases', 'id', [
    { id: root.id, rejected_names: [...(root.rejected_names ?? []), inUse.name] },
  ]);
}

/** Records what the operator says of a release's name. It is a fact like any other, so every later refresh obeys it. */
export async function rename(batch: Batch, id: number, change: NameChange): Promise<Renaming> {
  const family = await lockFamily(batch.trx, id);
  const before = assess(family, []).names[0] ?? null;
  await record(batch.trx, family, before, change);
  const { family: renamed, assessment } = (await refreshReleases(batch, [family.id]))[0]!;
  const hasPassword = renamed.claims.some(({ source, password }) => source === 'operator' && password !== null);
  return { id: family.id, before, after: assessment.names[0] ?? null, hasPassword, hidden: assessment.hidden };
}

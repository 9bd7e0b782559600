import type { Db } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { removeFamilies } from '../derive/remove.ts';
import { UsageError } from '../errors.ts';
import type { Batch } from '../learning/batch.ts';
import { joinByHand } from '../merge/join.ts';
import type { Assessed } from '../releases/assess.ts';
import { type Claim, saveClaims } from '../releases/claims.ts';
import { noteDeleted } from '../releases/deleted.ts';
import type { Family } from '../releases/family.ts';
import { byMember, lockFamilies, noSuchRelease } from '../releases/load.ts';
import { isStretch } from '../releases/stretch.ts';

/** What the operator sets on a release. A null takes back what was set before. */
export type Correction = Partial<Pick<Claim, 'name' | 'password' | 'category' | 'listed'>>;

/** Locks releases that an operator may change, and returns the first. */
export async function lockFamily(trx: Db, id: number, ...others: number[]): Promise<Family> {
  const families = await lockFamilies(trx, [id, ...others]);
  const stretch = families.find(({ root }) => isStretch(root));
  if (stretch)
    throw new UsageError(`${stretch.id} is a stretch of shreds, and no upload: see \`indexer show ${stretch.id}\``);
  const family = byMember(families).get(id);
  if (!family) throw noSuchRelease(id);
  return family;
}

/** Stores a correction, in place of what the operator has set in the same fields on any of the family's members. */
export async function saveCorrection(trx: Db, { id, claims }: Family, correction: Correction): Promise<void> {
  const cleared = Object.fromEntries(Object.keys(correction).map((field) => [field, null]));
  const others = claims.filter(({ source, release_id }) => source === 'operator' && release_id !== id);
  await saveClaims(trx, [
    ...others.map(({ release_id, source, evidence }) => ({ release_id, source, evidence, ...cleared })),
    { release_id: id, source: 'operator', evidence: '', ...correction },
  ]);
}

/** Joins `others` into a release, then stores the correction. It is a fact like any other, so every later refresh obeys it. */
export async function editRelease(
  batch: Batch,
  id: number,
  others: number[],
  correction: Correction,
): Promise<Assessed & { joined: number[] }> {
  await lockFamily(batch.trx, id, ...others);
  const { joined } = await joinByHand(batch, [id, ...others]);
  if (Object.keys(correction).length > 0) await saveCorrection(batch.trx, await lockFamily(batch.trx, id), correction);
  return { ...(await refreshReleases(batch, [id]))[0]!, joined };
}

/** Removes a release with all that was merged into it, and leaves marks that keep it from coming back. */
export async function deleteRelease(batch: Batch, id: number): Promise<Family> {
  const family = await lockFamily(batch.trx, id);
  await noteDeleted(batch.trx, family.members);
  await removeFamilies(batch, [family]);
  return family;
}

import type { Db } from '../db/schema.ts';
import { type Assessed, refreshReleases } from '../derive/refresh.ts';
import { removeFamilies } from '../derive/remove.ts';
import { UsageError } from '../errors.ts';
import type { Batch } from '../learning/batch.ts';
import { joinByHand } from '../merge/join.ts';
import { type Claim, saveClaims } from '../releases/claims.ts';
import { noteDeleted } from '../releases/deleted.ts';
import type { Family } from '../releases/family.ts';
import { byMember, lockFamilies, noSuchRelease } from '../releases/load.ts';
import { isStretch } from '../releases/stretch.ts';

/** What the operator says of a release. A null takes back what was said before. */
export type Word = Partial<Pick<Claim, 'name' | 'password' | 'category' | 'listed'>>;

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

/** Puts the word in place of whatever the operator has said on those matters, of any of the family's members. */
export async function sayOf(trx: Db, { id, claims }: Family, word: Word): Promise<void> {
  const silence = Object.fromEntries(Object.keys(word).map((matter) => [matter, null]));
  const others = claims.filter(({ source, release_id }) => source === 'operator' && release_id !== id);
  await saveClaims(trx, [
    ...others.map(({ release_id, source, evidence }) => ({ release_id, source, evidence, ...silence })),
    { release_id: id, source: 'operator', evidence: '', ...word },
  ]);
}

/** Joins `others` into a release, then records the word on it. It is a fact like any other, so every later refresh obeys it. */
export async function editRelease(
  batch: Batch,
  id: number,
  others: number[],
  word: Word,
): Promise<Assessed & { joined: number[] }> {
  await lockFamily(batch.trx, id, ...others);
  const { joined } = await joinByHand(batch, [id, ...others]);
  if (Object.keys(word).length > 0) await sayOf(batch.trx, await lockFamily(batch.trx, id), word);
  return { ...(await refreshReleases(batch, [id]))[0]!, joined };
}

/** Removes a release with all that was merged into it, and leaves marks that keep it from coming back. */
export async function deleteRelease(batch: Batch, id: number): Promise<Family> {
  const family = await lockFamily(batch.trx, id);
  await noteDeleted(batch.trx, family.members);
  await removeFamilies(batch, [family]);
  return family;
}

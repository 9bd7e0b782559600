import type { Batch } from '../batch/batch.ts';
import { refreshReleases } from '../catalog/refresh.ts';
import { updateRows } from '../db/bulk.ts';
import type { Hidden } from '../db/schema.ts';
import { UsageError } from '../errors.ts';
import { cleanText } from '../formats/text.ts';
import { MAX_FILE_NAME_LENGTH } from '../names/limits.ts';
import { assess } from '../releases/assess.ts';
import type { Family } from '../releases/family.ts';
import { lockFamilies, noSuchRelease } from '../releases/load.ts';
import type { Naming } from '../releases/naming.ts';
import type { Release } from '../releases/release.ts';

export type Wish = { give: string } | 'reject' | 'reset';

export interface Renaming {
  id: number;
  before: Naming | null;
  after: Naming | null;
  hidden: Hidden | null;
}

type Opinion = Pick<Release, 'id'> & Partial<Pick<Release, 'given_name' | 'rejected_names'>>;

/** A name ends up as a file's. */
function checkedName(text: string): string {
  const name = cleanText(text).trim();
  if (name === '' || name.length > MAX_FILE_NAME_LENGTH)
    throw new UsageError(`Give a name of 1 to ${MAX_FILE_NAME_LENGTH} characters`);
  return name;
}

function opinionsFor({ root, members }: Family, inUse: Naming | null, wish: Wish): Opinion[] {
  if (wish === 'reset') return members.map(({ id }) => ({ id, given_name: null, rejected_names: null }));
  if (wish !== 'reject') {
    const name = checkedName(wish.give);
    return members.map(({ id }) => ({ id, given_name: id === root.id ? name : null }));
  }
  if (!inUse) throw new UsageError(`Release ${root.id} has no name to reject`);
  if (inUse.source !== 'operator')
    return [{ id: root.id, rejected_names: [...(root.rejected_names ?? []), inUse.name] }];
  return members.filter(({ given_name }) => given_name === inUse.name).map(({ id }) => ({ id, given_name: null }));
}

/** Records what the operator says of a release's name. It is a fact like any other, so every later refresh obeys it. */
export async function rename(batch: Batch, id: number, wish: Wish): Promise<Renaming> {
  const [family] = await lockFamilies(batch.trx, [id]);
  if (!family) throw noSuchRelease(id);
  const before = assess(family, []).names[0] ?? null;
  await updateRows(batch.trx, 'releases', 'id', opinionsFor(family, before, wish));
  const { names, hidden } = (await refreshReleases(batch, [family.id]))[0]!.assessment;
  return { id: family.id, before, after: names[0] ?? null, hidden };
}

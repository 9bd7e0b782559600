import { anyOf, deleteRows, insertRows, updateRows } from '../db/bulk.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import { removeEntries } from '../derive/entries.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { UsageError } from '../errors.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import type { Assessed } from '../releases/assess.ts';
import { type Family, postedFrom } from '../releases/family.ts';
import { byMember, lockFamilies, noSuchRelease } from '../releases/load.ts';
import { isStretch } from '../releases/stretch.ts';
import { queueJoined } from './queue.ts';
import { familiesOf, type Joining } from './rule.ts';

/** The one with the most files, then the earliest. The key settles a tie alike in whatever order they were scanned. */
const byPrecedence = (a: Family, b: Family): number =>
  b.files.length - a.files.length || postedFrom(a) - postedFrom(b) || a.root.key.compare(b.root.key);

/**
 * Makes several merges of locked families, no family in two, and returns what each made. A release keeps its chunks,
 * inspections, hashes and sets, and points at the target: everything reads a release with those that point at it.
 */
export async function joinAll(batch: Batch, rule: MergeRule, joinings: Joining[]): Promise<Assessed[]> {
  if (joinings.length === 0) return [];
  const { trx } = batch;
  const merges = joinings.map(({ join, into = join.toSorted(byPrecedence)[0]!, via = rule, evidence }) => ({
    via,
    target: into.id,
    others: join.filter((family) => family !== into),
    evidence,
  }));
  const targets = merges.map(({ target }) => target);
  const absorbed = merges.flatMap(({ others }) => others);
  const moved = merges.flatMap(({ target, others, via }) =>
    others.flatMap(({ id: root, members }) =>
      members.map(({ id, merged_via }) => ({ id, merged_into: target, merged_via: id === root ? via : merged_via })),
    ),
  );
  await updateRows(trx, 'releases', 'id', moved);
  await removeEntries(batch, absorbed);
  await deleteRows(trx, 'probe_candidates', absorbed.map(idOf));
  await deleteRows(trx, 'fold_candidates', absorbed.map(idOf));
  // A pending family is pruned by its root's age, and what has just joined it may be days younger.
  await trx
    .updateTable('pending_releases')
    .set({ since: new Date() })
    .where('release_id', '=', anyOf(targets))
    .execute();
  const records = merges.map(({ target, others, via, evidence }) => ({
    target_id: target,
    via,
    evidence,
    moved: { version: 2 as const, families: others.map(({ members }) => members.map(idOf)) },
  }));
  await insertRows(trx, 'release_merges', records);

  const byId = new Map((await refreshReleases(batch, targets)).map((assessed) => [assessed.family.id, assessed]));
  await queueJoined(
    trx,
    merges.map(({ target, via }) => ({ family: byId.get(target)!.family, via })),
  );
  return targets.map((id) => byId.get(id)!);
}

/** Makes two or more locked families one, whether or not they were unmerged before. */
export async function joinFamilies(batch: Batch, via: MergeRule, joining: Joining): Promise<Assessed> {
  return (await joinAll(batch, via, [joining]))[0]!;
}

/**
 * Joins releases into the first on the operator's word, which overrules an unmerge. `joined` has the ids that went
 * in: none if they were one release already.
 */
export async function joinByHand(batch: Batch, ids: number[]): Promise<Assessed & { joined: number[] }> {
  const families = byMember(await lockFamilies(batch.trx, ids));
  const unknown = ids.find((id) => !families.has(id));
  if (unknown !== undefined) throw noSuchRelease(unknown);
  const join = familiesOf(ids, families);
  const stretch = join.find(({ root }) => isStretch(root));
  if (stretch)
    throw new UsageError(
      `Release ${stretch.id} is a stretch of shreds, not an upload: join the files that \`assemble\` makes of it`,
    );
  const [merged] = await (join.length > 1
    ? joinAll(batch, 'operator', [{ join, into: join[0]!, evidence: 'joined by hand' }])
    : refreshReleases(batch, ids));
  return { ...merged!, joined: join.slice(1).map(idOf) };
}

import { anyOf, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import { queueTask } from '../jobs/tasks.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import { queueChecks } from '../releases/checks.ts';
import type { Family, Inspection } from '../releases/family.ts';
import { groupsOf, type Release } from '../releases/release.ts';
import { countedIn, isRunMember } from '../releases/run-member.ts';
import { isStretch } from '../releases/stretch.ts';
import { labelOver } from './counter.ts';
import { queueFolds } from './fold-queue.ts';
import { hasBlankSubjects, othersUnderKey } from './key.ts';
import { mayJoin } from './rule.ts';
import { queueVolumes } from './volume-sets.ts';
import { holdsStrangers } from './works.ts';

const withEvidence = (inspections: Inspection[]): number[] =>
  inspections.filter(({ hash, set_id }) => hash ?? set_id).map(releaseIdOf);

async function queueByContents(trx: Db, inspections: Inspection[]): Promise<void> {
  await queueTask(trx, 'par2', withEvidence(inspections));
  await queueTask(trx, 'stem', inspections.filter(({ stem }) => stem).map(releaseIdOf));
}

async function queueByKey(trx: Db, releases: Release[]): Promise<void> {
  if (releases.length === 0) return;
  const sharing = await othersUnderKey(trx, releases.map(idOf), 1);
  await queueTask(
    trx,
    'key',
    sharing.map(({ seed }) => seed),
  );
}

function queueCounters(trx: Db, families: Family[]): Promise<void> {
  return queueTask(trx, 'counter', families.filter(({ root }) => countedIn(root).length > 0).map(idOf));
}

/** Hashes and sets have a row for each group of their release, also for one that was scanned after the probe. */
async function copyToAllGroups(trx: Db, crossposts: Release[]): Promise<void> {
  if (crossposts.length === 0) return;
  const groups = new Map(crossposts.map((release) => [release.id, groupsOf(release)]));
  const inAllGroups = <R extends { release_id: number }>(row: R): R[] =>
    groups.get(row.release_id)!.map((group_id) => ({ ...row, group_id }));
  const ids = anyOf([...groups.keys()]);
  // The one hash that outlives a prune is in no group.
  const hashes = await trx
    .selectFrom('file_hashes')
    .selectAll()
    .where('release_id', '=', ids)
    .where('stored_at', 'is not', null)
    .execute();
  await insertRows(trx, 'file_hashes', hashes.flatMap(inAllGroups), KEEP_EXISTING);
  const sets = await trx.selectFrom('par2_sets').selectAll().where('release_id', '=', ids).execute();
  await insertRows(trx, 'par2_sets', sets.flatMap(inAllGroups), KEEP_EXISTING);
}

/**
 * Queues all the merge work for locked families that have just settled, or whose headers have changed since. Where the
 * caller knows which lone files have neighbours, the others are spared a look for their run, unless a label may bridge
 * its pauses.
 */
export async function queueMerges(trx: Db, all: Family[], withNeighbours?: Set<number>): Promise<void> {
  const families = all.filter(mayJoin);
  if (families.length === 0) return;
  const members = families.flatMap((family) => family.members);
  await queueByKey(trx, members);
  const mayHaveRun = ({ id, root }: Family): boolean =>
    root.files.length > 1 || (withNeighbours?.has(id) ?? true) || labelOver(root) !== null;
  await queueCounters(trx, families.filter(mayHaveRun));
  await queueVolumes(trx, families);

  const inspections = families.flatMap((family) => family.inspections);
  const probed = new Set(withEvidence(inspections));
  await copyToAllGroups(
    trx,
    members.filter((member) => probed.has(member.id) && groupsOf(member).length > 1),
  );
  await queueByContents(trx, inspections);
  await queueFolds(trx, families);
}

/** Queues the merge work that new inspections of these releases call for. `families` are theirs, refreshed. */
export async function queueInspected(trx: Db, families: Family[], releaseIds: number[]): Promise<void> {
  const fresh = new Set(releaseIds);
  const inspections = families
    .flatMap((family) => (isStretch(family.root) ? [] : family.inspections))
    .filter(({ release_id }) => fresh.has(release_id));
  const joinable = families.filter(mayJoin);
  const namedByYenc = joinable.filter(({ files }) =>
    files.some(({ release, name, posted }) => fresh.has(release.id) && name !== posted.about.fileName),
  );
  await queueVolumes(trx, namedByYenc);
  await queueFolds(trx, namedByYenc);
  await queueTask(trx, 'counter', families.filter(holdsStrangers).map(idOf));
  // In a run of several uploads, the archives are put together once every file is probed.
  await queueCounters(
    trx,
    joinable.filter(({ root, members }) => members.length === 1 && isRunMember(root)),
  );
  await queueByKey(trx, joinable.map(({ root }) => root).filter(hasBlankSubjects));
  await queueByContents(trx, inspections);
  await queueTask(trx, 'twin', withEvidence(inspections));
}

/** Queues the work that merges call for. */
export async function queueJoined(trx: Db, merges: { family: Family; via: MergeRule }[]): Promise<void> {
  const families = merges.map(({ family }) => family);
  const joinedVia = (...rules: MergeRule[]): Family[] =>
    merges.filter(({ via }) => rules.includes(via)).map(({ family }) => family);
  const reposted = joinedVia('repost');
  // Files are often posted again because they were taken down.
  await queueChecks(trx, reposted.map(idOf));
  // A file and its repost no longer count as two.
  await queueCounters(trx, reposted);
  await queueByContents(
    trx,
    reposted.flatMap(({ inspections }) => inspections),
  );
  await queueVolumes(trx, joinedVia('repost', 'bridge', 'volumes'));
  await queueFolds(trx, families);
  // A family's largest file, and so what a twin may name, can have changed.
  await queueTask(trx, 'twin', families.filter(({ inspections }) => inspections.length > 0).map(idOf));
}

import { isDeepStrictEqual } from 'node:util';
import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import { isToday } from '../db/counters.ts';
import { queueTask } from '../jobs/tasks.ts';
import type { Batch } from '../learning/batch.ts';
import { updateCandidates } from '../learning/candidates.ts';
import { accountSignatures, type Circumstances, type ClimbChange, planClimbs, saveClimbs } from '../learning/climbs.ts';
import { spareNeighbours } from '../learning/neighbours.ts';
import { idOf } from '../lists.ts';
import { assess, type Assessment } from '../releases/assess.ts';
import { loadBlocks } from '../releases/blocks.ts';
import { queueChecks } from '../releases/checks.ts';
import type { Family } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { groupsOf } from '../releases/release.ts';
import { awaitsAssembly } from '../releases/stretch.ts';
import { limitWaits } from '../releases/unopened.ts';
import { entriesFor, type EntryChange, saveEntries } from './entries.ts';
import { markFamilies } from './marks.ts';
import { offerPostedNzbs } from './posted-nzbs.ts';

export interface Assessed {
  family: Family;
  assessment: Assessment;
}

/** Named families that still have members without chunks go to `name`. */
async function queueReading({ trx }: Batch, assessed: Assessed[]): Promise<void> {
  const unread = assessed.flatMap(({ family, assessment }) =>
    assessment.hidden === 'unread' ? family.members.filter(({ chunked }) => !chunked) : [],
  );
  const tasks = unread.map(({ id }) => ({ task: 'name' as const, release_id: id }));
  await insertRows(trx, 'tasks', tasks, KEEP_EXISTING);
}

/** A further provider may have the headers that an incomplete release lacks. */
async function queueFills({ trx, settings }: Batch, assessed: Assessed[]): Promise<void> {
  if (settings.providers.length < 2) return;
  const incomplete = assessed.filter(({ assessment }) => assessment.hidden === 'incomplete');
  await insertRows(
    trx,
    'tasks',
    incomplete.map(({ family }) => ({ task: 'fill' as const, release_id: family.id })),
    KEEP_EXISTING,
  );
}

/** What is listed, or would be, gets its first check. `check` plans the later ones. */
function queueFirstChecks({ trx }: Batch, assessed: Assessed[]): Promise<void> {
  const fresh = assessed.filter(
    ({ family, assessment: { hidden } }) => !family.check && (hidden === null || hidden === 'unchecked'),
  );
  return queueChecks(
    trx,
    fresh.map(({ family }) => family.id),
  );
}

async function updateEntries(batch: Batch, assessed: Assessed[]): Promise<void> {
  const changes: EntryChange[] = [];
  const renamed: number[] = [];
  for (const [index, { before, after }] of (await entriesFor(batch.trx, assessed)).entries()) {
    const { family } = assessed[index]!;
    if (isDeepStrictEqual(before && { ...before }, after)) continue;
    changes.push({ before, after });
    const listed = Number(isToday(after?.listed_at)) - Number(isToday(before?.listed_at));
    batch.counters.daily('listed', listed, groupsOf(family.root)[0]);
    if (before?.name !== after?.name && family.inspections.length > 0) renamed.push(family.id);
  }
  await saveEntries(batch, changes);
  // Its name may have been lent to twins, or be what they lack.
  await queueTask(batch.trx, 'twin', renamed);
}

async function updateClimbs(batch: Batch, assessed: Assessed[], circumstances: Circumstances): Promise<void> {
  const changes: ClimbChange[] = [];
  for (const { family, assessment } of assessed) {
    const members = new Map(family.members.map((member) => [member.id, member]));
    for (const change of planClimbs(family, assessment, circumstances)) {
      changes.push(change);
      accountSignatures(batch, members.get(change.after.release_id)!, change);
    }
  }
  await saveClimbs(batch, changes);
  const named = changes.filter(({ before, after }) => after.state === 'named' && before?.state !== 'named');
  await spareNeighbours(
    batch,
    named.map(({ after }) => after),
  );
}

/**
 * Brings everything that follows from a family's facts up to date: its name and listing, its next candidate, its
 * members' climbs, and the work that it now calls for. Whatever adds a fact ends with this, so the order in which
 * facts arrive makes no difference. The families must be locked.
 */
export async function refresh(
  batch: Batch,
  families: Family[],
  circumstances: Circumstances = {},
): Promise<Assessed[]> {
  if (families.length === 0) return [];
  const blocks = await loadBlocks(batch.trx);
  const assessed = await limitWaits(
    batch.trx,
    families.map((family) => ({ family, assessment: assess(family, blocks) })),
  );
  await updateEntries(batch, assessed);
  await updateCandidates(batch.trx, assessed);
  await updateClimbs(batch, assessed, circumstances);
  await queueReading(batch, assessed);
  await queueTask(batch.trx, 'assemble', families.filter(awaitsAssembly).map(idOf));
  await queueFills(batch, assessed);
  await markFamilies(batch.trx, assessed);
  await offerPostedNzbs(batch.trx, families);
  await queueFirstChecks(batch, assessed);
  return assessed;
}

/** Locks and reads the families of these releases afresh, and refreshes them. */
export async function refreshReleases(batch: Batch, ids: number[], circumstances?: Circumstances): Promise<Assessed[]> {
  return refresh(batch, await lockFamilies(batch.trx, ids), circumstances);
}

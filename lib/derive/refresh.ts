import { isDeepStrictEqual } from 'node:util';
import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import { isToday } from '../db/counters.ts';
import type { Db } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import { queueTask } from '../jobs/tasks.ts';
import type { Batch } from '../learning/batch.ts';
import { accountSignatures, type Circumstances, type ClimbChange, planClimbs, saveClimbs } from '../learning/climbs.ts';
import { spareNeighbours } from '../learning/neighbours.ts';
import { idOf } from '../lists.ts';
import { assess, type Assessed } from '../releases/assess.ts';
import { loadBlocks } from '../releases/blocks.ts';
import { queueChecks } from '../releases/checks.ts';
import type { Family } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { groupsOf } from '../releases/release.ts';
import { awaitsAssembly } from '../releases/stretch.ts';
import { listUnlessProbing } from '../releases/unopened.ts';
import { updateCandidates } from './candidates.ts';
import { entriesFor, type EntryChange, saveEntries } from './entries.ts';
import { markFamilies } from './marks.ts';
import { offerPostedNzbs } from './posted-nzbs.ts';

/** These tasks find out for themselves whether more has come, so one that is queued already is left as it is. */
function ensureTask(trx: Db, task: 'name' | 'fill', releases: { id: number }[]): Promise<void> {
  const rows = releases.map(({ id }) => ({ task, release_id: id }));
  return insertRows(trx, 'tasks', rows, KEEP_EXISTING);
}

/** One that par2 can mend is asked for once, when it is listed. */
function wantsFill({ family, assessment: { hidden, completeness } }: Assessed): boolean {
  const isNewlyListed = hidden === null && family.entry?.hidden !== null;
  return hidden === 'incomplete' || (isNewlyListed && completeness.parts < completeness.expected);
}

async function queueWork({ trx, settings }: Batch, assessed: Assessed[]): Promise<void> {
  const hiddenAs = (...reasons: (Hidden | null)[]): Family[] =>
    assessed.filter(({ assessment }) => reasons.includes(assessment.hidden)).map(({ family }) => family);
  const families = assessed.map(({ family }) => family);
  const unread = hiddenAs('unread').flatMap(({ members }) => members.filter(({ chunked }) => !chunked));
  await ensureTask(trx, 'name', unread);
  await queueTask(trx, 'assemble', families.filter(awaitsAssembly).map(idOf));
  // A further provider may have the headers that an incomplete release lacks.
  if (settings.providers.length > 1)
    await ensureTask(
      trx,
      'fill',
      assessed.filter(wantsFill).map(({ family }) => family),
    );
  await markFamilies(trx, assessed);
  await offerPostedNzbs(trx, families);
  // What is listed, or would be, gets its first check. `check` plans the later ones.
  const neverChecked = hiddenAs(null, 'unchecked').filter(({ check }) => !check);
  await queueChecks(trx, neverChecked.map(idOf));
}

async function updateEntries(batch: Batch, assessed: Assessed[]): Promise<void> {
  const changes: EntryChange[] = [];
  const renamed: number[] = [];
  for (const [index, { before, after }] of (await entriesFor(batch.trx, assessed)).entries()) {
    const { family } = assessed[index]!;
    if (before === after || isDeepStrictEqual(before && { ...before }, after)) continue;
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
    for (const change of planClimbs(family, assessment, circumstances)) {
      changes.push(change);
      accountSignatures(batch, family, change);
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
  const assessed = await listUnlessProbing(
    batch.trx,
    families.map((family) => ({ family, assessment: assess(family, blocks) })),
  );
  await updateEntries(batch, assessed);
  await updateCandidates(batch.trx, assessed);
  await updateClimbs(batch, assessed, circumstances);
  await queueWork(batch, assessed);
  return assessed;
}

/** Locks and reads the families of these releases afresh, and refreshes them. */
export async function refreshReleases(batch: Batch, ids: number[], circumstances?: Circumstances): Promise<Assessed[]> {
  return refresh(batch, await lockFamilies(batch.trx, ids), circumstances);
}

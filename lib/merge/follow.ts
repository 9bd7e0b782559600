import { loadGroupNames } from '../db/groups.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import type { Assessed } from '../derive/refresh.ts';
import { blame } from '../jobs/failures.ts';
import type { Job, Note } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import { distinct, idOf } from '../lists.ts';
import { postedBytes, postedFrom, postedUntil } from '../releases/family.ts';
import { byMember, lockFamilies } from '../releases/load.ts';
import { groupsOf, mainSubject } from '../releases/release.ts';
import { formatBytes, formatDuration, plural } from '../units.ts';
import { joinFamilies } from './join.ts';
import { respectUnmerges } from './parted.ts';
import type { Lead, Plan, Rule } from './rule.ts';

function describeMerge(
  via: MergeRule,
  { join, evidence }: Plan,
  { family, assessment }: Assessed,
  groupNames: Map<number, string>,
): Note {
  const name = assessment.names[0]?.name ?? null;
  const bytes = postedBytes(family);
  const groups = distinct(family.members.flatMap(groupsOf)).map((id) => groupNames.get(id));
  const posters = plural(distinct(family.members.map(({ poster }) => poster)).length, 'poster');
  const title = name ?? `(unnamed) ${mainSubject(family.root).key.slice(0, 12)}…`;
  const lines = [
    `${via.padEnd(7)}  ${join.length} → 1  ${family.id}  ${title}  ${formatBytes(bytes)}`,
    `${groups.join(', ')} · ${posters} · posted within ${formatDuration(postedUntil(family) - postedFrom(family))}`,
    evidence,
  ];
  const releases = join.map(idOf).sort((a, b) => a - b);
  return { text: lines.join('\n         '), via, into: family.id, releases, name, evidence };
}

/** Plans a lead under its families' locks and carries the plan out, in one transaction. */
async function follow(job: Job, via: MergeRule, lead: Lead, groupNames: Map<number, string>): Promise<void> {
  const { plan, merged } = await inBatch(job, async (batch) => {
    const planned = respectUnmerges(lead.plan(byMember(await lockFamilies(batch.trx, lead.ids))));
    return { plan: planned, merged: planned.join.length > 1 ? await joinFamilies(batch, via, planned) : null };
  });
  if (merged) {
    job.count('merges');
    job.count('releases joined', plan.join.length);
    job.note(describeMerge(via, plan, merged, groupNames));
  }
  for (const { id, reason } of plan.apart) {
    if (job.outcome.notes.some((note) => note.reason === reason && note.release === id)) continue;
    job.count('left apart');
    job.note({ text: `${id}  ${reason}`, section: 'Left apart', via, release: id, reason });
  }
}

/**
 * Follows a rule's leads from some queued releases. Returns the seeds that are to stay queued: those whose leads failed,
 * and those whose leads the job had no time for.
 */
export async function followLeads(job: Job, { via, leads }: Rule, seeds: number[]): Promise<Set<number>> {
  const found = await leads(job.db, seeds);
  const groupNames = await loadGroupNames(job.db);
  const unfinished = new Set<number>();
  for (const [index, lead] of found.entries()) {
    if (index > 0 && job.room(1) === 0) return new Set([...unfinished, ...found.slice(index).map(({ seed }) => seed)]);
    await follow(job, via, lead, groupNames).catch(async (error: unknown) => {
      await blame(job, via, lead.seed, error);
      unfinished.add(lead.seed);
    });
  }
  return unfinished;
}

import { loadGroupNames } from '../db/groups.ts';
import type { Task } from '../db/tables/jobs.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job, Note } from '../jobs/job.ts';
import { finishTasks, nextTasks } from '../jobs/tasks.ts';
import { inBatch } from '../learning/batch.ts';
import { distinct, idOf, releaseIdOf, sumOf } from '../lists.ts';
import type { Assessed } from '../releases/assess.ts';
import { type Family, postedBytes, postedFrom, postedUntil } from '../releases/family.ts';
import { byMember, lockFamilies } from '../releases/load.ts';
import { groupsOf, mainSubject } from '../releases/release.ts';
import { formatBytes, formatDuration, plural } from '../units.ts';
import { joinAll } from './join.ts';
import { respectUnmerges } from './parted.ts';
import { type JoinPlan, type JoinRule, type Lead, mayJoin } from './rule.ts';

/** One transaction follows as many leads as lock about this many releases. */
const LOCKED_AT_ONCE = 1000;

const seedOf = ({ seed }: Lead): number => seed;
const isMerge = ({ join }: JoinPlan): boolean => join.length > 1;

function describeMerge(
  via: MergeRule,
  { join, evidence }: JoinPlan,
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

function noteApart(job: Job, via: MergeRule, apart: JoinPlan['apart']): void {
  for (const { id, reason } of apart) {
    if (job.outcome.notes.some((note) => note.reason === reason && note.release === id)) continue;
    job.count('left apart');
    job.note({ text: `${id}  ${reason}`, section: 'Left apart', via, release: id, reason });
  }
}

/** Plans each lead, but for those that would join a family that an earlier one joins: they have to see its outcome. */
function planLeads(leads: Lead[], families: Map<number, Family>): Map<Lead, JoinPlan> {
  const plans = new Map<Lead, JoinPlan>();
  const taken = new Set<Family>();
  for (const lead of leads) {
    const plan = respectUnmerges(lead.plan(families));
    if (isMerge(plan)) {
      if (plan.join.some((family) => taken.has(family))) continue;
      for (const family of plan.join) taken.add(family);
    }
    plans.set(lead, plan);
  }
  return plans;
}

/** Plans leads under their families' locks and carries the plans out, in one transaction. Returns those that are done. */
async function follow(job: Job, via: MergeRule, leads: Lead[]): Promise<Lead[]> {
  const { plans, merges, merged } = await inBatch(job, async (batch) => {
    const families = await lockFamilies(batch.trx, distinct(leads.flatMap(({ ids }) => ids)));
    const planned = planLeads(leads, byMember(families.filter(mayJoin)));
    const joinings = [...planned.values()].filter(isMerge);
    return { plans: planned, merges: joinings, merged: await joinAll(batch, via, joinings) };
  });
  if (merges.length > 0) {
    const groupNames = await loadGroupNames(job.db);
    job.count('merges', merges.length);
    job.count(
      'releases joined',
      sumOf(merges, ({ join }) => join.length),
    );
    merges.forEach((plan, index) => job.note(describeMerge(plan.via ?? via, plan, merged[index]!, groupNames)));
  }
  for (const { apart } of plans.values()) noteApart(job, via, apart);
  return [...plans].filter(([, plan]) => !(isMerge(plan) && plan.hasMore)).map(([lead]) => lead);
}

/** Takes the leads of the next transaction off the front. */
function takeTurn(waiting: Lead[]): Lead[] {
  let locked = 0;
  const last = waiting.findIndex(({ ids }) => (locked += ids.length) >= LOCKED_AT_ONCE);
  return waiting.splice(0, last < 0 ? Infinity : last + 1);
}

/**
 * Follows a rule's leads from some queued releases. Returns the seeds that are to stay queued: those whose leads failed,
 * and those whose leads the job had no time for.
 */
export async function followLeads(job: Job, { task, via, leads }: JoinRule, seeds: number[]): Promise<number[]> {
  const waiting = await leads(job.db, seeds);
  const unfinished = new Set(waiting);
  do {
    await isolate(job, task, takeTurn(waiting), seedOf, async (some) => {
      for (const lead of await follow(job, via, some)) unfinished.delete(lead);
      waiting.push(...some.filter((lead) => unfinished.has(lead)));
    });
  } while (waiting.length > 0 && job.room(1) > 0);
  return [...unfinished].map(seedOf);
}

/** Works off one batch of a queue, and returns its size. `step` returns the seeds that are to stay queued. */
export async function workOff(
  job: Job,
  task: Task,
  size: number,
  step: (seeds: number[]) => Promise<number[]>,
): Promise<number> {
  const tasks = await nextTasks(job.db, task, size);
  await isolate(job, task, tasks, releaseIdOf, async (some) => {
    const unfinished = new Set(await step(some.map(releaseIdOf)));
    await finishTasks(
      job.db,
      some.filter(({ release_id }) => !unfinished.has(release_id)),
    );
  });
  return tasks.length;
}

import { type Group, loadGroups } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { withLease } from '../jobs/lease.ts';
import { hasWaitedLongest, putOff } from '../jobs/put-off.ts';
import { claimTasks, finishTasks, type QueuedTask } from '../jobs/tasks.ts';
import { idOf, partition, releaseIdOf } from '../lists.ts';
import type { Provider } from '../provider/provider.ts';
import type { Providers } from '../provider/providers.ts';
import type { Family } from '../releases/family.ts';
import { byMember, loadFamilies } from '../releases/load.ts';
import { groupsOf, type Release } from '../releases/release.ts';
import { fillFrom } from './fill-windows.ts';
import { inFurtherGroup } from './further.ts';

const CLAIM_SIZE = 20;

/** The subjects of an imported or assembled release are not those on the wire, and it has no article numbers. */
const wasScanned = ({ imported, ranges }: Release): boolean =>
  !imported && ranges.some(([, , spans]) => spans.length > 0);

async function incomplete(db: Db, ids: number[]): Promise<Family[]> {
  const families = await loadFamilies(db, ids);
  const lacksParts = ({ entry }: Family): boolean =>
    entry?.hidden === 'incomplete' || (entry?.hidden === null && entry.completeness < 1);
  return families.filter((family) => lacksParts(family) && family.members.some(wasScanned));
}

/** Returns the families for which the provider has given all that it has. */
async function askProvider(job: Job, provider: Provider, groups: Group[], families: Family[]): Promise<Family[]> {
  const members = families.flatMap((family) => family.members.filter(wasScanned));
  const unasked = new Set<Release>();
  for (const group of groups) {
    const own = members.filter((release) => groupsOf(release).includes(group.id));
    if (own.length === 0) continue;
    const asked = await inFurtherGroup(provider, group, (further) => fillFrom(job, further, group, own));
    if (asked === 'lacking') continue;
    for (const release of own) if (asked === 'unasked' || !asked.includes(release)) unasked.add(release);
  }
  return families.filter((family) => !family.members.some((member) => unasked.has(member)));
}

/** Returns whether any provider could be asked. A provider that could not proves nothing, so its tasks stay. */
async function fillSome(job: Job, { further }: Providers, tasks: QueuedTask[]): Promise<boolean> {
  const { db } = job;
  const groups = await loadGroups(db);
  let left = await incomplete(db, tasks.map(releaseIdOf));
  const wanted = left.length;
  const answered: number[] = [];
  for (const provider of further) {
    answered.push(...(await askProvider(job, provider, groups, left)).map(idOf));
    left = await incomplete(db, left.map(idOf));
  }
  job.count('filled in', wanted - left.length);

  const families = byMember(left);
  const answersFor = ({ release_id }: QueuedTask): number =>
    answered.filter((id) => id === families.get(release_id)?.id).length;
  // What par2 can mend is worth one try.
  const isLastTry = (task: QueuedTask): boolean =>
    hasWaitedLongest(task) || families.get(task.release_id)?.entry?.hidden === null;
  const isOver = (task: QueuedTask): boolean =>
    !families.has(task.release_id) || (isLastTry(task) && answersFor(task) === further.length);
  const [over, open] = partition(tasks, isOver);
  await finishTasks(db, over);
  await putOff(db, open.filter(answersFor));
  return over.length + answered.length > 0;
}

/** Has the further providers fill in the headers of releases that lack articles. */
export async function fillQueued(job: Job, providers: Providers): Promise<void> {
  if (providers.further.length === 0 || job.dryRun) return;
  await withLease(job, ['tasks'], async (lease) => {
    for (let goesOn = true; goesOn && job.secondsLeft > 0;) {
      job.signal.throwIfAborted();
      const tasks = await claimTasks(job.db, lease, 'fill', CLAIM_SIZE);
      goesOn = false;
      await isolate(job, 'fill', tasks, releaseIdOf, async (some) => {
        if (await fillSome(job, providers, some)) goesOn = true;
      });
    }
  });
}

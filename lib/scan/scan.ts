import { type Group, loadGroups, NO_GROUPS, saveCursors } from '../db/groups.ts';
import { Failure } from '../errors.ts';
import { fillQueued } from '../headers/fill.ts';
import { Overviews } from '../headers/overviews.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { sumOf } from '../lists.ts';
import { type Providers, withProviders } from '../provider/providers.ts';
import { formatCount } from '../units.ts';
import { type Front, frontsOf } from './fronts.ts';
import { renewKeys } from './keys.ts';
import { mendGaps } from './mend.ts';
import { Round } from './round.ts';
import { Writer } from './writer.ts';

const activeGroups = async ({ db }: Job): Promise<Group[]> => (await loadGroups(db)).filter(({ active }) => active);

function describe(job: Job, fronts: Front[]): void {
  for (const { open, direction, left, size } of fronts) {
    const [group, [from, to]] = [open.group.name, left];
    job.note({
      text: `${group}  ${direction}  ${from}–${to}  up to ${formatCount(size)} headers`,
      group,
      direction,
      from,
      to,
    });
    job.advance(size);
  }
}

/** Asks for the marks of all groups at once, and reads up to them. Returns whether another round should follow. */
async function scanRound(job: Job, providers: Providers, writer: Writer, groups: Group[]): Promise<boolean> {
  const overviews = new Overviews(job, providers);
  const opening = groups.map((group) =>
    writer.guarded(group, async () => {
      const open = await overviews.open(group);
      return { open, fronts: await frontsOf(open) };
    }),
  );
  const ready = (await Promise.all(opening)).filter((each) => each !== null);
  const [opened, fronts] = [ready.map(({ open }) => open), ready.flatMap((each) => each.fronts)];
  job.total = job.outcome.done + sumOf(fronts, ({ size }) => size);
  if (job.dryRun) {
    describe(job, fronts);
    return false;
  }
  await saveCursors(
    job.db,
    opened.map(({ group }) => group),
  );
  try {
    await mendGaps(job, overviews, writer, opened);
    return await new Round(job, overviews, writer, fronts).run();
  } finally {
    await writer.flush();
  }
}

/** Reads rows that were missing, then new headers, then backfill, and stores them as releases. */
export const scan: Stage = {
  verb: 'scan',
  unit: 'headers',
  plansDryRun: true,
  async work(job) {
    let groups = await activeGroups(job);
    if (groups.length === 0) return job.note({ text: NO_GROUPS });
    if (!job.dryRun) await renewKeys(job);
    const writer = new Writer(job);
    await withProviders(job, 'overviews', async (providers) => {
      while (await scanRound(job, providers, writer, groups)) {
        groups = (await activeGroups(job)).filter(({ name }) => !writer.failures.has(name));
      }
      await fillQueued(job, providers);
    });
    if (writer.failures.size > 0) throw new Failure([...writer.failures.values()].join('\n'));
  },
};

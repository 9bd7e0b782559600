import pLimit, { type LimitFunction } from 'p-limit';
import { blame, isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { inLanes } from '../jobs/lanes.ts';
import { type Lease, withLease } from '../jobs/lease.ts';
import type { Stage } from '../jobs/stage.ts';
import { inBatch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { type Providers, withProviders } from '../provider/providers.ts';
import { loadChunks } from '../releases/chunks.ts';
import { articleCount, type Family } from '../releases/family.ts';
import { claimDue, claimWanted, loadClaimed } from './claim.ts';
import { type Checked, checkPostings } from './postings.ts';
import { recordChecks } from './record.ts';
import { reportCheck, reportPlan } from './report.ts';
import { isThorough } from './schedule.ts';
import { isProviderSuspect, warnOfEmptyProviders } from './suspicion.ts';

const CLAIMS = { size: 400, lanes: 2 };
/** Their first questions fill a connection's pipeline. More would only wait in memory. */
const RELEASES_PER_CONNECTION = 12;
/** The chunks of this many articles are held at once, unless one release has more. */
const LOADED_ARTICLES = 1_000_000;
const SUSPECTED = 'nearly every article is missing, so the provider is suspected and nothing is hidden';

function* inLoads(families: Family[]): Generator<Family[]> {
  let load: Family[] = [];
  let articles = 0;
  for (const family of families) {
    load.push(family);
    articles += articleCount(family);
    if (articles < LOADED_ARTICLES && family !== families.at(-1)) continue;
    yield load;
    [load, articles] = [[], 0];
  }
}

class Checker {
  private readonly job: Job;
  private readonly providers: Providers;
  private readonly lease: Lease;
  private readonly inPipeline: LimitFunction;

  constructor(job: Job, providers: Providers, lease: Lease) {
    this.job = job;
    this.providers = providers;
    this.lease = lease;
    this.inPipeline = pLimit(RELEASES_PER_CONNECTION * (job.settings.providers[0]?.connections ?? 1));
  }

  async checkDue(): Promise<void> {
    const { job, lease } = this;
    // A store of imports needs no provider.
    if (this.providers.all.length === 0) return;
    await inLanes(
      job,
      CLAIMS,
      (size) => claimDue(job, lease, size),
      async (ids) => this.check(await loadClaimed(job, ids), { onRequest: false }),
    );
  }

  async checkWanted(ids: number[]): Promise<void> {
    await this.check(await claimWanted(this.job, this.lease, ids), { onRequest: true });
  }

  private async check(families: Family[], options: { onRequest: boolean }): Promise<void> {
    const { job, lease } = this;
    if (job.dryRun) {
      reportPlan(job, families);
      return job.advance(families.length);
    }
    const found: Checked[] = [];
    for (const load of inLoads(families)) if (job.room(1) > 0) found.push(...(await this.ask(load, options)));
    const round = await this.doubted(found);
    const record = (some: Checked[]): Promise<void> => inBatch(job, (batch) => recordChecks(batch, lease, some));
    await isolate(job, 'check', round, ({ family }) => family.id, record);
    for (const checked of round) reportCheck(job, checked, options);
    job.advance(round.length);
  }

  private async ask(families: Family[], { onRequest }: { onRequest: boolean }): Promise<Checked[]> {
    const { job, providers } = this;
    const memberIds = families.flatMap(({ members }) => members.map(idOf));
    const chunks = await loadChunks(job.db, memberIds);
    const ends = await Promise.allSettled(
      families.map((family) =>
        this.inPipeline(checkPostings, providers, family, chunks, onRequest || isThorough(family.check)),
      ),
    );
    for (const [index, end] of ends.entries()) {
      if (end.status === 'fulfilled') continue;
      if (end.reason instanceof OutOfAllowance) job.pause(end.reason.message);
      else await blame(job, 'check', families[index]!.id, end.reason);
    }
    return ends.flatMap((end) => (end.status === 'fulfilled' ? [end.value] : []));
  }

  /** Where the provider is suspected, nothing counts as gone and the job pauses. */
  private async doubted(round: Checked[]): Promise<Checked[]> {
    const { job } = this;
    if (!(await isProviderSuspect(job.db, this.providers, round))) return round;
    if (job.outcome.reason !== SUSPECTED)
      job.warn(`check is paused: ${SUSPECTED}. Ask the provider, or try \`indexer doctor\`.`);
    job.pause(SUSPECTED);
    return round.map((checked) => (checked.verdict === 'gone' ? { ...checked, verdict: 'unknown' } : checked));
  }
}

/** Asks the providers whether releases are still there: those that are due, or these. */
export function check(ids: number[] = []): Stage {
  return {
    verb: 'check',
    unit: 'releases',
    shared: true,
    work: (job) =>
      withLease(job, ['checks'], (lease) =>
        withProviders(job, 'articles', async (providers) => {
          const checker = new Checker(job, providers, lease);
          await (ids.length > 0 ? checker.checkWanted(ids) : checker.checkDue());
          await warnOfEmptyProviders(job, providers);
        }),
      ),
  };
}

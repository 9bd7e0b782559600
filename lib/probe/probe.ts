import pLimit, { type LimitFunction } from 'p-limit';
import { blame, isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { type Lease, withLease } from '../jobs/lease.ts';
import type { Stage } from '../jobs/stage.ts';
import { inBatch } from '../learning/batch.ts';
import { discardDropped } from '../learning/discard.ts';
import { loadClasses } from '../learning/records.ts';
import { idOf, sumOf } from '../lists.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { Providers, withProviders } from '../provider/providers.ts';
import type { Article } from '../releases/posted-file.ts';
import { formatBytes } from '../units.ts';
import { claimProbes, type Errand } from './claim.ts';
import { recordResults, type Result } from './record.ts';

/** Claims are worked on side by side, so that the connections stay full while one is being claimed or stored. */
const LANES = 4;
const CLAIM_SIZE = 100;
const DISCARD_BATCH = 2000;
/** Requests handed to the client at once, for each connection. The rest can still be called off when time is up. */
const PIPELINE_DEPTH = 10;

class Prober {
  private readonly job: Job;
  private readonly providers: Providers;
  private readonly lease: Lease;
  private readonly inPipeline: LimitFunction;
  /** Claims are made one at a time, so that together they keep to --limit. */
  private readonly inTurn = pLimit(1);
  private underWay = 0;
  private isDiscarding = false;
  private readonly lanes: Promise<void>[] = [];
  private readonly failures: unknown[] = [];

  constructor(job: Job, providers: Providers, lease: Lease) {
    this.job = job;
    this.providers = providers;
    this.lease = lease;
    this.inPipeline = pLimit(PIPELINE_DEPTH * (job.settings.providers[0]?.connections ?? 1));
  }

  async run(): Promise<void> {
    this.lanes.push(this.lane());
    // The list grows while the first lane runs.
    for (const lane of this.lanes) await lane;
    if (this.failures.length > 0) throw this.failures[0];
  }

  private async lane(): Promise<void> {
    const { job } = this;
    try {
      while (this.failures.length === 0 && job.outcome.stopped !== 'paused' && job.room(1, this.underWay) > 0) {
        const hasDiscarded = await this.discard();
        const errands = await this.inTurn(() => this.claim());
        if (!errands && !hasDiscarded) return;
        if (!errands) continue;
        if (!job.dryRun && this.lanes.length < LANES) this.lanes.push(this.lane());
        if (job.dryRun) this.describe(errands);
        else await this.probe(errands);
        this.underWay -= errands.length;
      }
    } catch (error) {
      this.failures.push(error);
    }
  }

  /** One lane at a time works off the dropped classes, while the others keep the connections busy. */
  private async discard(): Promise<boolean> {
    if (this.isDiscarding) return false;
    this.isDiscarding = true;
    const classes = await loadClasses(this.job.db);
    const { discarded, spared } = await inBatch(this.job, (batch) => discardDropped(batch, classes, DISCARD_BATCH));
    this.isDiscarding = false;
    this.job.count('discarded', discarded.size);
    return discarded.size + spared.size > 0;
  }

  /** Null when there was nothing to claim. */
  private async claim(): Promise<Errand[] | null> {
    const { job } = this;
    const room = job.room(2 * CLAIM_SIZE, this.underWay);
    if (room === 0) return null;
    const size = Math.min(room, CLAIM_SIZE);
    const classes = await loadClasses(job.db);
    const { errands, discarded, passed } = await inBatch(job, (batch) =>
      claimProbes(batch, this.lease, size, room - size, classes),
    );
    job.count('discarded', discarded);
    this.underWay += errands.length;
    return errands.length + discarded + passed > 0 ? errands : null;
  }

  private describe(errands: Errand[]): void {
    for (const { id, target } of errands) {
      if (!target) continue;
      const { kind, file, article } = target;
      const text = `${id}  ${kind.padEnd(7)}  ${formatBytes(article.bytes).padStart(6)}  ${file.name ?? file.posted.subject}`;
      this.job.note({ text, release: id, target: kind, messageId: article.messageId, bytes: article.bytes });
      this.job.advance(1);
    }
  }

  private async probe(errands: Errand[]): Promise<void> {
    const { job } = this;
    const fetched = await Promise.allSettled(errands.map((errand) => this.inPipeline(() => this.fetch(errand))));

    // What was fetched before an outage is kept.
    const results = fetched.flatMap((each) => (each.status === 'fulfilled' && each.value ? [each.value] : []));
    await isolate(job, 'probe', results, idOf, (some) => this.record(some));
    for (const [index, each] of fetched.entries()) {
      if (each.status !== 'rejected') continue;
      if (each.reason instanceof OutOfAllowance) job.pause(each.reason.message);
      else await blame(job, 'probe', errands[index]!.id, each.reason);
    }
  }

  /** Null if the job's time ran out first. */
  private async fetch(errand: Errand): Promise<Result | null> {
    if (!errand.target) return { ...errand, finding: null };
    const { examine } = await import('./examine.ts');
    const fetchBody = (article: Article): Promise<Buffer | null> =>
      this.providers.body(article, errand.need === 'name' ? 'climbs' : 'finishing');
    return this.job.secondsLeft > 0 ? { ...errand, finding: await examine(fetchBody, errand.target) } : null;
  }

  private async record(results: Result[]): Promise<void> {
    const { job } = this;
    const assessed = await inBatch(job, (batch) => recordResults(batch, this.lease, results));
    const nameless = new Set(results.filter(({ need }) => need === 'name').map(idOf));
    const named = assessed.filter(({ family, assessment }) => nameless.has(family.id) && assessment.names.length > 0);
    job.count('named', named.length);
    const findings = results.flatMap(({ finding }) => finding ?? []);
    for (const { outcome } of findings) if (outcome !== 'read') job.count(outcome);
    const fetched = sumOf(findings, ({ bytes }) => bytes);
    job.count('bytes', fetched);
    job.advance(findings.length);
  }
}

/** Fetches the articles that are likeliest to tell a name, and stores what they show. */
export const probe: Stage = {
  verb: 'probe',
  unit: 'probes',
  shared: true,
  work: (job) =>
    withLease(job, ['pending_releases', 'probe_candidates'], (lease) =>
      withProviders(job, 'articles', (providers) => new Prober(job, providers, lease).run()),
    ),
};

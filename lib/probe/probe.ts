import pLimit, { type LimitFunction } from 'p-limit';
import type { Purpose } from '../db/tables/jobs.ts';
import { withNzbs } from '../intake/fetch.ts';
import { blame, isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { inLanes } from '../jobs/lanes.ts';
import { type Lease, withLease } from '../jobs/lease.ts';
import type { Stage } from '../jobs/stage.ts';
import { inBatch } from '../learning/batch.ts';
import { discardDropped } from '../learning/discard.ts';
import { type ClassRecord, loadClasses } from '../learning/records.ts';
import { idOf, sumOf } from '../lists.ts';
import { recycle } from '../nntp/blocks.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { type Providers, withProviders } from '../provider/providers.ts';
import { expectProbes } from '../releases/unopened.ts';
import { formatBytes } from '../units.ts';
import { type Claimed, claimProbes, planProbes, type Probe } from './claim.ts';
import type { examine } from './examine.ts';
import { reopenMissed } from './missed.ts';
import { type Probed, recordProbes } from './record.ts';
import { whyProviderIsSuspect } from './suspicion.ts';

const LANES = 4;
const CLAIM_SIZE = 100;
const DISCARD_BATCH = 2000;
const REOPEN_BATCH = 500;
/** Requests handed to the client at once, for each connection. The rest can still be called off when time is up. */
const PIPELINE_DEPTH = 10;

class Prober {
  private readonly job: Job;
  private readonly providers: Providers;
  private readonly lease: Lease;
  private readonly inPipeline: LimitFunction;
  /** The purposes whose allowance has run out, each with the words for that. The others go on. */
  private readonly spent = new Map<Purpose, string>();
  /** As the last claim found them. */
  private classes: ClassRecord[] = [];
  private isTidying = false;
  private mayHaveMissed = true;

  constructor(job: Job, providers: Providers, lease: Lease) {
    this.job = job;
    this.providers = providers;
    this.lease = lease;
    this.inPipeline = pLimit(PIPELINE_DEPTH * (job.settings.providers[0]?.connections ?? 1));
  }

  async run(): Promise<void> {
    const { job } = this;
    await expectProbes(job);
    for (let hasTidied = true; hasTidied && job.room(1) > 0;) {
      hasTidied = await this.tidy();
      await inLanes(
        job,
        { size: 2 * CLAIM_SIZE, lanes: LANES },
        (room) => this.claim(room),
        (claimed) => this.work(claimed),
      );
    }
    // The sample runs out on most days, and no work waits for it.
    const reason = this.spent.get('finishing') ?? this.spent.get('climbs');
    if (reason) job.pause(reason);
  }

  /** Room beyond a claim's size is for the neighbours of lone files. */
  private async claim(room: number): Promise<Claimed[]> {
    const size = Math.min(room, CLAIM_SIZE);
    this.classes = await loadClasses(this.job.db);
    return claimProbes(this.job, this.lease, { size, spare: room - size, classes: this.classes, spent: this.spent });
  }

  private async work(claimed: Claimed[]): Promise<void> {
    const probes = await planProbes(this.job, claimed, this.classes);
    if (this.job.dryRun) return this.describe(probes);
    await this.probe(probes);
    if (this.job.room(1) > 0) await this.tidy();
  }

  /** One lane at a time reopens what was missed and works off dropped classes, while the others fetch. */
  private async tidy(): Promise<boolean> {
    if (this.isTidying) return false;
    this.isTidying = true;
    this.mayHaveMissed &&= await reopenMissed(this.job, REOPEN_BATCH);
    const hasDiscarded = await discardDropped(this.job, DISCARD_BATCH);
    this.isTidying = false;
    return hasDiscarded || this.mayHaveMissed;
  }

  private describe(probes: Probe[]): void {
    for (const { id, target } of probes) {
      if (!target) continue;
      const { kind, file, article } = target;
      const text = `${id}  ${kind.padEnd(7)}  ${formatBytes(article.bytes).padStart(6)}  ${file.name ?? file.posted.subject}`;
      this.job.note({ text, release: id, target: kind, messageId: article.messageId, bytes: article.bytes });
      this.job.advance(1);
    }
  }

  private async probe(probes: Probe[]): Promise<void> {
    const { job } = this;
    const { examine } = await import('./examine.ts');
    const fetched = await Promise.allSettled(probes.map((each) => this.inPipeline(() => this.fetch(each, examine))));

    // What was fetched before an outage is kept.
    const probed = fetched.flatMap((each) => (each.status === 'fulfilled' && each.value ? [each.value] : []));
    await isolate(job, 'probe', probed, idOf, (some) => this.record(some));
    for (const [index, each] of fetched.entries()) {
      if (each.status !== 'rejected') continue;
      if (each.reason instanceof OutOfAllowance) this.spent.set(each.reason.purpose, each.reason.message);
      else await blame(job, 'probe', probes[index]!.id, each.reason);
    }
    const reason = await whyProviderIsSuspect(job.db, this.providers, probed);
    if (reason) job.pause(reason);
  }

  /** Null if the job's time ran out first. */
  private async fetch(probe: Probe, read: typeof examine): Promise<Probed | null> {
    if (!probe.target) return { ...probe, inspection: null };
    if (this.job.secondsLeft <= 0) return null;
    const bodies: Buffer[] = [];
    const inspection = await read(async (article) => {
      const body = await this.providers.body(article, probe.purpose);
      if (body) bodies.push(body);
      return body;
    }, probe.target);
    bodies.forEach(recycle);
    return { ...probe, inspection };
  }

  private async record(probed: Probed[]): Promise<void> {
    const { job } = this;
    const assessed = await inBatch(job, (batch) => recordProbes(batch, this.lease, probed));
    const nameless = new Set(probed.filter(({ need }) => need === 'name').map(idOf));
    const named = assessed.filter(({ family, assessment }) => nameless.has(family.id) && assessment.need !== 'name');
    job.count('named', named.length);
    const inspections = probed.flatMap(({ inspection }) => inspection ?? []);
    for (const { outcome } of inspections) if (outcome !== 'read') job.count(outcome);
    const fetched = sumOf(inspections, ({ bytes }) => bytes);
    job.count('bytes', fetched);
    job.advance(inspections.length);
  }
}

/** Fetches the articles that are likeliest to tell a name, and stores what they show. */
export const probe: Stage = {
  verb: 'probe',
  unit: 'probes',
  shared: true,
  work: (job) =>
    withLease(job, ['pending_releases', 'probe_candidates'], (lease) =>
      withProviders(job, 'articles', (providers) =>
        withNzbs(job, providers, () => new Prober(job, providers, lease).run()),
      ),
    ),
};

import type { Job } from '../jobs/job.ts';
import type { Providers } from '../provider/providers.ts';
import { nextOffers, wakeOffers } from './offers.ts';

/** Years of spots must not keep new releases from their probes, nor the other way round. */
const FIRST_SHARE = 0.5;

/** Fetches offers with a share of what is left of the budget. Returns why the allowance stopped it, if it did. */
async function fetchWith(job: Job, providers: Providers, share: number): Promise<string | null> {
  const room = job.room(Infinity);
  if (room === 0 || (await nextOffers(job.db, job.settings.adultSpots, 1)).length === 0) return null;
  // One job at a time fetches them, so the queue needs no leases.
  const unlock = job.dryRun ? undefined : await job.engine.tryLock('offers');
  if (unlock === null) return null;
  try {
    const { Fetcher } = await import('./fetcher.ts');
    return await new Fetcher(job, providers, {
      limit: Math.ceil(share * room),
      seconds: share * job.secondsLeft,
    }).run();
  } finally {
    await unlock?.().catch(() => {});
  }
}

/** Runs `probing` between two turns of fetching posted and spotted NZBs. The second takes what it has left. */
export async function withNzbs(job: Job, providers: Providers, probing: () => Promise<void>): Promise<void> {
  if (!job.dryRun) await wakeOffers(job.db);
  const early = await fetchWith(job, providers, job.dryRun ? 1 : FIRST_SHARE);
  await probing();
  const reason = early ?? (job.dryRun ? null : await fetchWith(job, providers, 1));
  if (reason !== null && job.room(1) > 0) job.pause(reason);
}

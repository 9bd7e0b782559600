import { blame, isolate } from '../jobs/failures.ts';
import { Job } from '../jobs/job.ts';
import { type Lease, withLease } from '../jobs/lease.ts';
import type { Stage } from '../jobs/stage.ts';
import { inBatch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { Providers, withProviders } from '../provider/providers.ts';
import { loadArticles } from '../releases/chunks.ts';
import { articleCount, type Family } from '../releases/family.ts';
import { formatCount, formatTime, plural } from '../units.ts';
import { claimDue, claimWanted } from './claim.ts';
import { type Checked, checkPostings } from './postings.ts';
import { recordChecks } from './record.ts';
import { isProviderSuspect, warnOfEmptyProviders } from './suspicion.ts';

const CLAIM_SIZE = 400;
/** The Message-IDs of this many articles are held at once, unless one release has more. */
const LOADED_ARTICLES = 60_000;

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

async function checkLoad(job: Job, providers: Providers, families: Family[]): Promise<Checked[]> {
  const articles = await loadArticles(
    job.db,
    families.flatMap(({ members }) => members.map(idOf)),
  );
  const ends = await Promise.allSettled(families.map((family) => checkPostings(providers, family, articles)));
  for (const [index, end] of ends.entries()) {
    if (end.status === 'fulfilled') continue;
    if (end.reason instanceof OutOfAllowance) job.pause(end.reason.message);
    else await blame(job, 'check', families[index]!.id, end.reason);
  }
  return ends.flatMap((end) => (end.status === 'fulfilled' ? [end.value] : []));
}

function report(job: Job, { family, verdict, asked, missing, dead }: Checked, { always }: { always: boolean }): void {
  const wasGone = family.check?.gone ?? false;
  const change = { there: wasGone ? 'back' : null, gone: wasGone ? null : 'gone', unknown: 'not judged' }[verdict];
  if (change) job.count(change);
  if (!always && (!change || verdict === 'unknown')) return;
  const meaning = {
    there: missing > 0 ? 'par2 can repair it' : 'it is there',
    gone: 'it is gone',
    unknown: 'it is not judged, since a provider is in doubt',
  }[verdict];
  const repost = dead.length > 0 && verdict === 'there' ? '; a repost is served' : '';
  const name = family.entry?.name ?? null;
  job.note({
    text: `${family.id}  ${name ?? '(unnamed)'}  ${formatCount(missing)} of ${plural(asked, 'article')} missing: ${meaning}${repost}`,
    release: family.id,
    name,
    verdict,
    asked,
    missing,
  });
}

async function checkFamilies(
  job: Job,
  providers: Providers,
  lease: Lease,
  families: Family[],
  options: { always: boolean },
): Promise<void> {
  let round: Checked[] = [];
  for (const load of inLoads(families)) {
    if (job.room(1) === 0) break;
    await isolate(
      job,
      'check',
      load,
      idOf,
      async (some) => void round.push(...(await checkLoad(job, providers, some))),
    );
  }
  if (await isProviderSuspect(job.db, providers, round)) {
    round = round.map((checked) => (checked.verdict === 'gone' ? { ...checked, verdict: 'unknown' } : checked));
    job.pause('nearly every article is missing, so the provider is suspected and nothing is hidden');
    job.warn(`check is paused: ${job.outcome.reason}. Ask the provider, or try \`indexer doctor\`.`);
  }
  await isolate(
    job,
    'check',
    round,
    ({ family }) => family.id,
    (some) => inBatch(job, (batch) => recordChecks(batch, lease, some)),
  );
  for (const checked of round) report(job, checked, options);
  job.advance(round.length);
}

function describe(job: Job, families: Family[]): void {
  for (const { id, entry, check } of families) {
    const last = check?.checked_at ? `last checked ${formatTime(+check.checked_at / 1000)} UTC` : 'never checked';
    job.note({ text: `${id}  ${entry?.name ?? '(unnamed)'}  ${last}`, release: id, name: entry?.name ?? null });
  }
  job.advance(families.length);
}

/** Asks the providers whether releases are still there: those that are due, or these. */
export function check(ids: number[] = []): Stage {
  async function work(job: Job, providers: Providers, lease: Lease): Promise<void> {
    const examine = async (families: Family[]): Promise<void> =>
      job.dryRun ? describe(job, families) : checkFamilies(job, providers, lease, families, { always: ids.length > 0 });
    if (ids.length > 0) return examine(await claimWanted(job, lease, ids));
    // A store of imports needs no provider.
    for (let size; providers.all.length > 0 && (size = job.room(CLAIM_SIZE)) > 0;) {
      const families = await claimDue(job, lease, size);
      if (!families) return;
      await examine(families);
    }
  }
  return {
    verb: 'check',
    unit: 'releases',
    shared: true,
    work: (job) =>
      withLease(job, ['checks'], (lease) =>
        withProviders(job, 'articles', async (providers) => {
          await work(job, providers, lease);
          await warnOfEmptyProviders(job, providers);
        }),
      ),
  };
}

import { isDeepStrictEqual } from 'node:util';
import { anyOf, deleteRows, NOW, updateRows } from '../db/bulk.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { UsageError } from '../errors.ts';
import { blame, isolate, notHeldBack } from '../jobs/failures.ts';
import { Job } from '../jobs/job.ts';
import { claim, type Lease, withLease } from '../jobs/lease.ts';
import type { Stage } from '../jobs/stage.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { distinct, idOf, releaseIdOf } from '../lists.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { Providers, withProviders } from '../provider/providers.ts';
import { loadArticles } from '../releases/chunks.ts';
import { articleCount, type Family, hasArticles } from '../releases/family.ts';
import { byMember, loadFamilies, lockRoots, noSuchRelease } from '../releases/load.ts';
import { formatCount, formatTime, plural } from '../units.ts';
import { type Checked, checkPostings } from './postings.ts';
import { recordAfter } from './schedule.ts';
import { isProviderSuspect, warnOfEmptyProviders } from './suspicion.ts';

const CLAIM_SIZE = 400;
/** The Message-IDs of this many articles are held at once, unless one release has more. */
const LOADED_ARTICLES = 60_000;

/** Only these depend on a check. Any other release gets one once it is listed. */
const isWorthChecking = ({ entry, check }: Family): boolean =>
  !!entry && (entry.hidden === null || entry.hidden === 'unchecked' || !!check?.gone);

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

/** A check counts only while its lease stands: a repost or a probe's 430 that came meanwhile calls for another. */
async function record(batch: Batch, lease: Lease, round: Checked[]): Promise<void> {
  const ids = round.map(({ family }) => family.id);
  await lockRoots(batch.trx, ids);
  const held = await batch.trx
    .selectFrom('checks')
    .selectAll()
    .where('release_id', '=', anyOf(ids))
    .where('lease', '=', lease.id)
    .forUpdate()
    .execute();
  const byId = new Map(round.map((checked) => [checked.family.id, checked]));
  const changes = held.map((old) => ({ old, now: recordAfter(old, byId.get(old.release_id)!) }));
  await updateRows(
    batch.trx,
    'checks',
    'release_id',
    changes.map(({ now }) => now),
  );
  const telling = changes.filter(
    ({ old, now }) =>
      old.gone !== now.gone ||
      !isDeepStrictEqual(old.dead, now.dead) ||
      byId.get(old.release_id)!.family.entry?.hidden === 'unchecked',
  );
  await refreshReleases(
    batch,
    telling.map(({ old }) => old.release_id),
  );
  // What is back may not have been looked at for encryption.
  const back = changes.filter(({ old, now }) => old.gone && !now.gone);
  const members = back.flatMap(({ old }) => byId.get(old.release_id)!.family.members.map(idOf));
  if (back.length > 0)
    await batch.trx
      .updateTable('missed_probes')
      .set({ retry_at: NOW })
      .where('release_id', '=', anyOf(members))
      .execute();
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
    (some) => inBatch(job, (batch) => record(batch, lease, some)),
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

/** New releases first, then those that have been due longest. Returns the claimed ones that are worth a check. */
async function claimDue(job: Job, lease: Lease, size: number): Promise<Family[] | null> {
  const { db } = job;
  const inTurn = db
    .selectFrom('checks')
    .select('release_id')
    .where(notHeldBack('check', 'checks.release_id'))
    .orderBy('due_at', (order) => order.asc().nullsFirst())
    .forUpdate()
    .skipLocked();
  const rows = await claim(db, lease, 'checks', inTurn.where('due_at', 'is', null).limit(size));
  if (rows.length < size)
    rows.push(...(await claim(db, lease, 'checks', inTurn.where('due_at', '<=', NOW).limit(size - rows.length))));
  if (rows.length === 0) return null;

  const worth: Family[] = [];
  await isolate(
    job,
    'check',
    rows.map(releaseIdOf),
    (id) => id,
    async (ids) => {
      const families = (await loadFamilies(db, ids)).filter(
        (family) => ids.includes(family.id) && isWorthChecking(family),
      );
      const needless = ids.filter((id) => !families.some((family) => family.id === id));
      if (needless.length > 0) await inBatch(job, (batch) => forgetChecks(batch, needless));
      worth.push(...families);
    },
  );
  return worth;
}

/** The refresh gives a check back to any that has been listed meanwhile. */
async function forgetChecks(batch: Batch, ids: number[]): Promise<void> {
  await lockRoots(batch.trx, ids);
  await deleteRows(batch.trx, 'checks', ids);
  await refreshReleases(batch, ids);
}

async function claimWanted({ db }: Job, lease: Lease, ids: number[]): Promise<Family[]> {
  const families = byMember(await loadFamilies(db, ids));
  const wanted = distinct(
    ids.map((id) => {
      const family = families.get(id);
      if (!family) throw noSuchRelease(id);
      if (!hasArticles(family))
        throw new UsageError(`Release ${id} is not in the catalog yet: \`indexer show ${id}\` says why`);
      return family;
    }),
  );
  await db
    .insertInto('checks')
    .values(wanted.map(({ id }) => ({ release_id: id, ...lease.columns })))
    .onConflict((conflict) => conflict.column('release_id').doUpdateSet(lease.columns))
    .execute();
  return wanted;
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

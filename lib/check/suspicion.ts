import { loadGroups } from '../db/groups.ts';
import { forget, recall, remember } from '../db/memos.ts';
import type { Db } from '../db/schema.ts';
import { Job } from '../jobs/job.ts';
import { releaseIdOf, sumOf } from '../lists.ts';
import { hostAndPort, settingOf } from '../nntp/address.ts';
import { type Presence, Providers } from '../provider/providers.ts';
import { loadFamilies } from '../releases/load.ts';
import type { Checked } from './postings.ts';

// A provider that has lost everything says 430 as one does after a takedown. Only other articles tell the two apart.

const NEARLY_ALL = 0.9;
/** One or two releases may well be taken down together. */
const MIN_RELEASES = 3;
const CONTROLS = 8;

function lacksNearlyAll(answers: Presence[]): boolean {
  return answers.filter((answer) => answer !== 'there').length >= NEARLY_ALL * answers.length;
}

/** Articles that ought to be there: the newest of some groups, and the first of some releases that were there before. */
async function controls(db: Db, except: number[]): Promise<{ messageIds: string[]; releases: number }> {
  const groups = (await loadGroups(db)).filter(({ active }) => active).slice(0, CONTROLS);
  const others = await db
    .selectFrom('checks')
    .select(['release_id', 'gone', 'checked_at'])
    .orderBy('release_id', 'desc')
    .limit(except.length + 4 * CONTROLS)
    .execute();
  const ids = others
    .filter(({ release_id, gone, checked_at }) => checked_at && !gone && !except.includes(release_id))
    .slice(0, CONTROLS);
  const ofReleases = (await loadFamilies(db, ids.map(releaseIdOf))).flatMap(
    ({ payload }) => payload[0]?.posted.samples[0]?.messageId ?? [],
  );
  return {
    messageIds: [...groups.flatMap(({ anchor_id }) => anchor_id ?? []), ...ofReleases],
    releases: ofReleases.length,
  };
}

/** Whether nearly everything is missing, so that these checks say more of the provider than of their releases. */
export async function isProviderSuspect(db: Db, providers: Providers, round: Checked[]): Promise<boolean> {
  // What was gone before says nothing new by being gone.
  const telling = round.filter(({ family }) => !family.check?.gone);
  if (!telling.some(({ verdict }) => verdict === 'gone')) return false;
  if (sumOf(telling, ({ missing }) => missing) <= NEARLY_ALL * sumOf(telling, ({ asked }) => asked)) return false;
  const { messageIds, releases } = await controls(
    db,
    round.map(({ family }) => family.id),
  );
  if (telling.length + releases < MIN_RELEASES) return false;
  const answers = await Promise.all(messageIds.map((id) => providers.stat(id)));
  return lacksNearlyAll(answers);
}

/**
 * Says once that a provider lacks nearly all that the others have. Nothing else would show it, since an article is
 * there as long as one of them has it.
 */
export async function warnOfEmptyProviders(job: Job, providers: Providers): Promise<void> {
  if (!providers.hasAskedFurther) return;
  const { messageIds } = await controls(job.db, []);
  const answers = await Promise.all(
    providers.all.map((provider) => Promise.all(messageIds.map((id) => providers.statAt(provider, id)))),
  );
  const isAnywhere = (index: number): boolean => answers.some((own) => own[index] === 'there');
  for (const [place, { settings }] of providers.all.entries()) {
    const telling = answers[place]!.filter((answer, index) => answer !== 'unknown' && isAnywhere(index));
    if (telling.length < MIN_RELEASES) continue;
    const [memo, name] = [`provider ${settings.number} is empty`, settingOf(settings.number, 'NNTP_URL')];
    if (!lacksNearlyAll(telling)) await forget(job.db, memo);
    else if (!(await recall<boolean>(job.db, memo))) {
      await remember(job.db, memo, true);
      job.warn(
        `${hostAndPort(settings.server)} lacks the articles that another provider has: ask the provider behind ${name}`,
      );
    }
  }
}

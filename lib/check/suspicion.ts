import { loadGroups } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { releaseIdOf, sumOf } from '../lists.ts';
import { Providers } from '../provider/providers.ts';
import { loadFamilies } from '../releases/load.ts';
import type { Checked } from './postings.ts';

// A provider that has lost everything says 430 as one does after a takedown. Only other articles tell the two apart.

const NEARLY_ALL = 0.9;
/** One or two releases may well be taken down together. */
const MIN_RELEASES = 3;
const CONTROLS = 8;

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
  return 2 * answers.filter((answer) => answer === 'there').length < Math.max(1, answers.length);
}

// A provider that has lost everything says 430 as one does after a takedown. Only other articles tell the two apart.
import { loadGroupNames, loadGroups } from '../db/groups.ts';
import { forget, recall, remember } from '../db/memos.ts';
import type { Db } from '../db/schema.ts';
import { type Header, parseOverview } from '../formats/overview.ts';
import { decodeHeader } from '../formats/text.ts';
import { LINE_BYTES } from '../headers/overviews.ts';
import type { Job } from '../jobs/job.ts';
import { distinct, idOf, releaseIdOf, sumOf } from '../lists.ts';
import { hostAndPort, settingOf } from '../nntp/address.ts';
import { ReplyError } from '../nntp/errors.ts';
import type { Provider } from '../provider/provider.ts';
import type { Presence, Providers } from '../provider/providers.ts';
import { loadFamilies } from '../releases/load.ts';
import { groupsOf, isSidecarFile, type Release } from '../releases/release.ts';
import type { Checked } from './postings.ts';

const NEARLY_ALL = 0.9;
/** Articles of each kind that ought to be there. */
const CONTROLS = 8;
/** Fewer answers say nothing of a provider. */
const MIN_ANSWERS = 3;
/** The newest articles are looked for in so many groups, and so far back in each. */
const NEWEST = { groups: 2, articles: 200 };

function lacksNearlyAll(answers: Presence[]): boolean {
  return answers.filter((answer) => answer !== 'there').length >= NEARLY_ALL * answers.length;
}

/** The last article that was scanned of some groups. */
async function lastScanned(db: Db): Promise<string[]> {
  return (await loadGroups(db)).flatMap(({ active, anchor_id }) => (active && anchor_id) || []).slice(0, CONTROLS);
}

/** The first article of some releases that were there at their last check. */
async function thereBefore(db: Db, except: number[]): Promise<string[]> {
  const checks = await db
    .selectFrom('checks')
    .select(['release_id', 'gone', 'checked_at'])
    .orderBy('release_id', 'desc')
    .limit(except.length + 4 * CONTROLS)
    .execute();
  const there = checks.filter(
    ({ release_id, gone, checked_at }) => checked_at && !gone && !except.includes(release_id),
  );
  const families = await loadFamilies(db, there.slice(0, CONTROLS).map(releaseIdOf));
  return families.flatMap(({ payload }) => payload[0]?.posted.samples[0]?.messageId ?? []);
}

async function newestHeaders(provider: Provider, group: string): Promise<Header[]> {
  const granted = provider.failure ? 0 : await provider.allowance.grant('finishing', NEWEST.articles, LINE_BYTES);
  if (granted === 0) return [];
  try {
    const client = await provider.client();
    const marks = await client.group(group);
    if (!marks || marks.high < marks.low) return [];
    const from = Math.max(marks.low, marks.high - granted + 1);
    return parseOverview(await client.overview(group, from, marks.high)).headers;
  } catch (error) {
    if (!(error instanceof ReplyError)) provider.fail(error);
    return [];
  } finally {
    provider.allowance.arrived('finishing', granted * LINE_BYTES);
  }
}

/** Some of the newest articles that the provider lists in these releases' groups, and that are not theirs. */
async function newestOfOthers(db: Db, provider: Provider, members: Release[]): Promise<string[]> {
  const isOwn = ({ poster, time }: Header): boolean =>
    members.some((own) => time >= own.first_posted && time <= own.last_posted && own.poster === decodeHeader(poster));
  const names = await loadGroupNames(db);
  const groups = distinct(members.flatMap(groupsOf)).flatMap((id) => names.get(id) ?? []);
  const newest = await Promise.all(groups.slice(0, NEWEST.groups).map((group) => newestHeaders(provider, group)));
  const others = newest.flat().filter((header) => !isOwn(header));
  const step = Math.ceil(others.length / CONTROLS);
  return others.filter((_, index) => index % step === 0).map(({ messageId }) => messageId);
}

/** A takedown often leaves these. */
function ofSidecars(members: Release[]): string[] {
  const sidecars = members.flatMap(({ files }) => files.filter(isSidecarFile)).slice(0, CONTROLS);
  return sidecars.flatMap(({ samples }) => samples[0]?.messageId ?? []);
}

/**
 * Whether the providers lack nearly all the articles that ought to be there, beside the payloads of these releases.
 * Null where no other release or article is known.
 */
export async function lacksControls(db: Db, providers: Providers, lacking: Release[]): Promise<boolean | null> {
  const areMissing = async (messageIds: string[]): Promise<boolean> =>
    lacksNearlyAll(await Promise.all(messageIds.map((id) => providers.stat(id))));
  const ofReleases = await thereBefore(db, lacking.map(idOf));
  if (!(await areMissing([...(await lastScanned(db)), ...ofReleases, ...ofSidecars(lacking)]))) return false;
  // All that the store knows may be gone in truth, if that is little or old.
  const newest = await newestOfOthers(db, providers.first, lacking);
  return ofReleases.length + newest.length > 0 ? areMissing(newest) : null;
}

/** Whether nearly everything is missing, so that these checks say more of the provider than of their releases. */
export async function isProviderSuspect(db: Db, providers: Providers, round: Checked[]): Promise<boolean> {
  // What was gone before says nothing new by being gone.
  const telling = round.filter(({ family }) => !family.check?.gone);
  if (!telling.some(({ verdict }) => verdict === 'gone')) return false;
  if (sumOf(telling, ({ missing }) => missing) <= NEARLY_ALL * sumOf(telling, ({ asked }) => asked)) return false;
  if (!lacksNearlyAll(telling.map(({ verdict }) => (verdict === 'there' ? 'there' : 'missing')))) return false;
  const members = round.flatMap(({ family }) => family.members);
  // With nothing else to ask for, one release is taken down, and two are too much of a chance.
  return (await lacksControls(db, providers, members)) ?? telling.length > 1;
}

/**
 * Says once that a provider lacks nearly all that the others have. Nothing else would show it, since an article is
 * there as long as one of them has it.
 */
export async function warnOfEmptyProviders(job: Job, providers: Providers): Promise<void> {
  if (!providers.hasAskedFurther) return;
  const messageIds = [...(await lastScanned(job.db)), ...(await thereBefore(job.db, []))];
  const answers = await Promise.all(
    providers.all.map((provider) => Promise.all(messageIds.map((id) => providers.statAt(provider, id)))),
  );
  const isAnywhere = (index: number): boolean => answers.some((own) => own[index] === 'there');
  for (const [place, { settings }] of providers.all.entries()) {
    const telling = answers[place]!.filter((answer, index) => answer !== 'unknown' && isAnywhere(index));
    if (telling.length < MIN_ANSWERS) continue;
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

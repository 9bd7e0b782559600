import { anyText, upsertRows } from '../db/bulk.ts';
import { type Group, loadGroups, notScanned } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { UsageError } from '../errors.ts';
import type { Context } from '../jobs/job.ts';
import { distinct, partition } from '../lists.ts';
import type { NewsClient } from '../nntp/client.ts';
import { DAY, nowSeconds, plural } from '../units.ts';
import { isPattern, matcherOf } from './wildcards.ts';

/** RFC 3977 §4.1: anything printable but what patterns use. */
const GROUP_NAME = /^[^\s\p{C}!*,?[\\\]]{1,400}$/u;

/** More than this is a slip such as `*`, which would have every run open a hundred thousand groups. */
const MAX_MATCHES = 5000;

export function checkGroupNames(names: string[]): void {
  const odd = names.find((name) => !GROUP_NAME.test(name.replace(/[*?]/g, 'a')));
  if (odd !== undefined)
    throw new UsageError(
      `${JSON.stringify(odd)} is not a group name: give one such as alt.binaries.example, or "alt.binaries.e*"`,
    );
}

/** The server's groups that these names and patterns stand for. Each must stand for some. */
export async function groupsOnServer(client: NewsClient, wanted: string[]): Promise<string[]> {
  const [patterns, typed] = partition(wanted, isPattern);
  const marks = await Promise.all(typed.map((name) => client.group(name)));
  const unknown = typed.filter((_, index) => !marks[index]);
  if (unknown.length > 0)
    throw new UsageError(
      `The server has no group ${unknown.join(', ')}: look with \`indexer groups:list --remote PATTERN\``,
    );
  const names = new Set(typed);
  for (const pattern of patterns) {
    const matches = (await client.listGroups(pattern)).filter(({ name }) => GROUP_NAME.test(name));
    if (matches.length === 0) throw new UsageError(`The server has no group like ${pattern}`);
    for (const { name } of matches) names.add(name);
    if (names.size > MAX_MATCHES)
      throw new UsageError(`${pattern} makes it more than ${plural(MAX_MATCHES, 'group')}: give a narrower pattern`);
  }
  return [...names];
}

/** The stored groups that these names and patterns stand for. A pattern stands only for groups that are scanned. */
export async function storedGroups(db: Db, wanted: string[]): Promise<Group[]> {
  const known = await loadGroups(db);
  const matches = wanted.map((text) => {
    const isMeant = matcherOf(text);
    return known.filter(({ name, active }) => isMeant(name) && (active || !isPattern(text)));
  });
  const unknown = wanted.filter((_, index) => matches[index]!.length === 0);
  if (unknown.length > 0) throw notScanned(unknown.join(', '));
  return distinct(matches.flat());
}

export type GroupStart = Pick<Group, 'name' | 'since'>;

const scannedSince = (known: Group[]): Map<string, number> =>
  new Map(known.filter(({ active }) => active).map(({ name, since }) => [name, since]));

/** How far back each group is to be scanned: to `since`, else as far as it is already, else a day. */
export function planGroups(known: Group[], names: string[], since?: number): GroupStart[] {
  const [scanned, yesterday] = [scannedSince(known), nowSeconds() - DAY];
  return distinct(names)
    .sort()
    .map((name) => ({ name, since: since ?? scanned.get(name) ?? yesterday }));
}

export async function addGroups({ db }: Context, names: string[], since?: number): Promise<GroupStart[]> {
  const known = await loadGroups(db);
  const [groups, scanned] = [planGroups(known, names, since), scannedSince(known)];
  const changed = groups.filter(({ name }) => since !== undefined || !scanned.has(name));
  const rows = changed.map((group) => ({ ...group, active: true, floor: null }));
  await upsertRows(db, 'newsgroups', ['name'], rows);
  return groups;
}

/** Stops scanning groups, and returns their names. Their releases stay, and so do their cursors, should they be added again. */
export async function removeGroups({ db, dryRun }: Context, wanted: string[]): Promise<string[]> {
  const names = (await storedGroups(db, wanted)).map(({ name }) => name);
  if (!dryRun) await db.updateTable('newsgroups').set({ active: false }).where('name', '=', anyText(names)).execute();
  return names;
}

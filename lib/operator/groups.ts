import { anyText } from '../db/bulk.ts';
import { type Group, loadGroups, notScanned } from '../db/groups.ts';
import { BusyError, UsageError } from '../errors.ts';
import type { Context } from '../jobs/job.ts';
import { distinct } from '../lists.ts';
import { NewsClient } from '../nntp/client.ts';
import { ServerFailure } from '../nntp/errors.ts';
import { askServer } from '../provider/ask.ts';
import { DAY, nowSeconds, plural } from '../units.ts';

/** RFC 3977 §4.1: anything printable but what patterns use. */
const GROUP_NAME = /^[^\s\p{C}!*,?[\\\]]{1,400}$/u;

/** More than this is a slip such as `*`, which would have every run open a hundred thousand groups. */
const MAX_MATCHES = 5000;

/** A typing mistake is caught now if the server can be asked, and by the first scan if not. */
export async function requireOnServer(context: Context, names: string[]): Promise<void> {
  if (context.settings.providers.length === 0 || names.length === 0) return;
  try {
    const marks = await askServer(context, (client) => Promise.all(names.map((name) => client.group(name))));
    const unknown = names.filter((_, index) => !marks[index]);
    if (unknown.length > 0) {
      throw new UsageError(
        `The server has no group ${unknown.join(', ')}: look with \`indexer groups:list --remote PATTERN\``,
      );
    }
  } catch (error) {
    if (!(error instanceof ServerFailure) && !(error instanceof BusyError)) throw error;
    context.warn(`The groups could not be checked. ${error.message}`);
  }
}

export const isPattern = (name: string): boolean => /[*?]/.test(name);

export function checkGroupNames(names: string[]): void {
  const odd = names.find((name) => !GROUP_NAME.test(name.replace(/[*?]/g, 'a')));
  if (odd !== undefined)
    throw new UsageError(
      `${JSON.stringify(odd)} is not a group name: give one such as alt.binaries.example, or "alt.binaries.e*"`,
    );
}

/** The names of the server's groups that match these patterns. */
export async function groupsMatching(client: NewsClient, patterns: string[]): Promise<string[]> {
  const names = new Set<string>();
  for (const pattern of patterns) {
    const matches = (await client.listGroups(pattern)).filter(({ name }) => GROUP_NAME.test(name));
    if (matches.length === 0) throw new UsageError(`The server has no group like ${pattern}`);
    for (const { name } of matches) names.add(name);
    if (names.size > MAX_MATCHES)
      throw new UsageError(`${pattern} makes it more than ${plural(MAX_MATCHES, 'group')}: give a narrower pattern`);
  }
  return [...names];
}

/** How far back a new group is scanned, unless the operator says. */
export const defaultSince = (): number => nowSeconds() - DAY;

/** Starts scanning groups. For one that is scanned already, only a `since` that is given moves how far back. */
export async function addGroups(
  context: Context,
  names: string[],
  since?: number,
): Promise<Pick<Group, 'name' | 'since'>[]> {
  const start = { since: since ?? defaultSince(), active: true, floor: null };
  await context.db
    .insertInto('newsgroups')
    .values([...new Set(names)].map((name) => ({ name, ...start })))
    .onConflict((conflict) =>
      conflict
        .column('name')
        .doUpdateSet(start)
        .where('newsgroups.active', 'in', since === undefined ? [false] : [false, true]),
    )
    .execute();
  return context.db
    .selectFrom('newsgroups')
    .select(['name', 'since'])
    .where('name', 'in', names)
    .orderBy('name')
    .execute();
}

function matcherOf(pattern: string): (name: string) => boolean {
  const source = pattern.replace(/[^\w*?]/gu, (mark) => `\\u{${mark.codePointAt(0)!.toString(16)}}`);
  const wildmat = new RegExp(`^${source.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'u');
  return (name) => wildmat.test(name);
}

/** Stops scanning groups, and returns their names. Their releases stay, and so do their cursors, should they be added again. */
export async function removeGroups({ db, dryRun }: Context, wanted: string[]): Promise<string[]> {
  const known = await loadGroups(db);
  const matches = wanted.map((text) =>
    known
      .filter(({ active }) => active || !isPattern(text))
      .map(({ name }) => name)
      .filter(matcherOf(text)),
  );
  const unknown = wanted.filter((_, index) => matches[index]!.length === 0);
  if (unknown.length > 0) throw notScanned(unknown.join(', '));
  const names = distinct(matches.flat());
  if (!dryRun) await db.updateTable('newsgroups').set({ active: false }).where('name', '=', anyText(names)).execute();
  return names;
}

import { upsertRows } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, groupBy } from '../lists.ts';
import { DAY, HOUR } from '../units.ts';
import { type Release, shortHash } from './release.ts';

/** A late article was posted with the others. The same files an hour later are a repost, and welcome. */
const MARGIN = HOUR;
/** How long after an article its release is taken to have ended, at most. It keeps the look-up on the index. */
const MAX_LENGTH = 30 * DAY;

const fileMarks = ({ files }: Release): number[] => files.map(({ about }) => shortHash(about.fileName ?? ''));

/** Remembers releases that the operator deletes. */
export function noteDeleted(trx: Db, releases: Release[]): Promise<void> {
  const alike = groupBy(releases, ({ key, last_posted }) => `${key.toString('hex')} ${last_posted}`);
  const rows = [...alike.values()].map((some) => ({
    key: some[0]!.key,
    first_posted: Math.min(...some.map(({ first_posted }) => first_posted)),
    last_posted: some[0]!.last_posted,
    files: distinct(some.flatMap(fileMarks)),
  }));
  return upsertRows(trx, 'deleted_releases', ['last_posted', 'key'], rows);
}

/** Those of these new releases that are a deleted one again, or a late part of it. */
export async function deletedAmong(db: Db, releases: Release[]): Promise<Set<Release>> {
  if (releases.length === 0) return new Set();
  const from = releases.reduce((time, { first_posted }) => Math.min(time, first_posted), Infinity);
  const until = releases.reduce((time, { last_posted }) => Math.max(time, last_posted), 0);
  const rows = await db
    .selectFrom('deleted_releases')
    .selectAll()
    .where((eb) => eb.between('last_posted', from - MARGIN, until + MAX_LENGTH))
    .execute();
  if (rows.length === 0) return new Set();
  const byKey = groupBy(rows, ({ key }) => key.toString('hex'));
  const isDeleted = (release: Release): boolean =>
    (byKey.get(release.key.toString('hex')) ?? []).some(
      ({ first_posted, last_posted, files }) =>
        release.first_posted <= last_posted + MARGIN &&
        release.last_posted >= first_posted - MARGIN &&
        fileMarks(release).some((mark) => files.includes(mark)),
    );
  return new Set(releases.filter(isDeleted));
}

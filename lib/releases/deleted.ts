// What the operator has deleted stays out. Headers are known again by key and time, and anything by its Message-IDs.
import { anyOf, insertRows, KEEP_EXISTING, upsertRows } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, groupBy, idOf, sumOf } from '../lists.ts';
import { DAY, HOUR } from '../units.ts';
import { loadArticles } from './chunks.ts';
import { SAME_RELEASE_SHARE } from './claims.ts';
import { markOf, type Release, shortHash } from './release.ts';

/** A late article was posted with the others. The same files an hour later are a repost, and welcome. */
const MARGIN = HOUR;
/** How long after an article its release is taken to have ended, at most. It keeps the look-up on the index. */
const MAX_LENGTH = 30 * DAY;

const fileHashes = ({ files }: Release): number[] => files.map(({ about }) => shortHash(about.fileName ?? ''));

/** Remembers releases that the operator deletes. */
export async function noteDeleted(trx: Db, releases: Release[]): Promise<void> {
  const alike = groupBy(releases, ({ key, last_posted }) => `${key.toString('hex')} ${last_posted}`);
  const rows = [...alike.values()].map((some) => ({
    key: some[0]!.key,
    first_posted: Math.min(...some.map(({ first_posted }) => first_posted)),
    last_posted: some[0]!.last_posted,
    files: distinct(some.flatMap(fileHashes)),
  }));
  await upsertRows(trx, 'deleted_releases', ['last_posted', 'key'], rows);

  const chunked = [...(await loadArticles(trx, releases.map(idOf))).values()].flatMap((files) => [...files.values()]);
  const samples = releases.flatMap(({ files }) => files.map((file) => file.samples));
  const articles = [...chunked, ...samples].flat().map(({ messageId }) => ({ hash: markOf(messageId) }));
  await insertRows(trx, 'deleted_articles', articles, KEEP_EXISTING);
}

/** A file, by one of its articles and its size in articles. */
type SampledFile = [messageId: string, articles: number];

/** Those of these uploads of which half or more is in deleted files. */
export async function withDeletedArticles<T>(
  db: Db,
  uploads: T[],
  filesOf: (upload: T) => SampledFile[],
): Promise<T[]> {
  if (!(await db.selectFrom('deleted_articles').select('hash').limit(1).executeTakeFirst())) return [];
  const hashes = uploads.flatMap(filesOf).map(([messageId]) => markOf(messageId));
  const rows = await db.selectFrom('deleted_articles').select('hash').where('hash', '=', anyOf(hashes)).execute();
  const deleted = new Set(rows.map((row) => row.hash));
  const sizeOf = (files: SampledFile[]): number => sumOf(files, ([, articles]) => articles);
  return uploads.filter((upload) => {
    const files = filesOf(upload);
    const lost = files.filter(([messageId]) => deleted.has(markOf(messageId)));
    return lost.length > 0 && sizeOf(lost) >= SAME_RELEASE_SHARE * sizeOf(files);
  });
}

async function withDeletedKeys(db: Db, releases: Release[]): Promise<Release[]> {
  const from = releases.reduce((time, { first_posted }) => Math.min(time, first_posted), Infinity);
  const until = releases.reduce((time, { last_posted }) => Math.max(time, last_posted), 0);
  const rows = await db
    .selectFrom('deleted_releases')
    .selectAll()
    .where((eb) => eb.between('last_posted', from - MARGIN, until + MAX_LENGTH))
    .execute();
  if (rows.length === 0) return [];
  const byKey = groupBy(rows, ({ key }) => key.toString('hex'));
  return releases.filter((release) =>
    (byKey.get(release.key.toString('hex')) ?? []).some(
      ({ first_posted, last_posted, files }) =>
        release.first_posted <= last_posted + MARGIN &&
        release.last_posted >= first_posted - MARGIN &&
        fileHashes(release).some((file) => files.includes(file)),
    ),
  );
}

const sampledFiles = ({ files }: Release): SampledFile[] =>
  files.flatMap(({ samples: [first], parts }): SampledFile[] => (first ? [[first.messageId, parts]] : []));

/** Those of these new releases that are a deleted one again, or a late part of it. */
export async function deletedAmong(db: Db, releases: Release[]): Promise<Set<Release>> {
  if (releases.length === 0) return new Set();
  const found = await Promise.all([withDeletedKeys(db, releases), withDeletedArticles(db, releases, sampledFiles)]);
  return new Set(found.flat());
}

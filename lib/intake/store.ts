import { sql } from 'kysely';
import { insertRows, KEEP_EXISTING, rowsOf, updateRows } from '../db/bulk.ts';
import { loadGroups } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { enterSection } from '../db/transaction.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { removeFamilies } from '../derive/remove.ts';
import { REPOST_SECONDS } from '../headers/draft.ts';
import type { Context } from '../jobs/job.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { distinct, idOf, partition } from '../lists.ts';
import { type ArticlesByFile, type Chunk, insertChunks, loadArticles, packChunk } from '../releases/chunks.ts';
import { saveClaims } from '../releases/claims.ts';
import { type Family, hasArticles } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { groupsOf, insertReleases, saveReleases } from '../releases/release.ts';
import type { Member } from './member.ts';
import { type Fate, Plan } from './plan.ts';
import type { Upload } from './upload.ts';

/** A chunk is packed, read and dumped whole, so a large upload gets several. */
const CHUNK_ARTICLES = 10_000;

/** The families that a scan of these uploads would come upon, locked. */
async function lockNearby(trx: Db, uploads: Upload[]): Promise<Family[]> {
  const sought = uploads.flatMap(({ pieces }) =>
    pieces.map(({ key, files }) => ({
      key,
      first_posted: files[0]!.date - REPOST_SECONDS,
      last_posted: files.at(-1)!.date + REPOST_SECONDS,
    })),
  );
  const { rows } = await sql<{ id: number }>`
    select distinct releases.id
    from (select distinct key, first_posted, last_posted from ${rowsOf('releases', sought)}) as sought
    join releases on releases.key = sought.key
      and releases.first_posted <= sought.last_posted and releases.last_posted >= sought.first_posted`.execute(trx);
  return lockFamilies(trx, rows.map(idOf));
}

/** The pending families that the uploads make needless. Left to climb, they would be listed a second time. */
function superseded(families: Family[], uploads: Upload[]): Family[] {
  const pending = families.filter((family) => !hasArticles(family));
  if (pending.length === 0) return [];
  const ids = new Set(uploads.flatMap(({ messageIds }) => messageIds));
  return pending.filter(({ files }) =>
    files.every(({ posted }) => posted.samples.every(({ messageId }) => ids.has(messageId))),
  );
}

/** A group that is not known gets a row, but is not scanned. */
async function recordGroups(trx: Db, members: Member[]): Promise<void> {
  const known = new Set((await loadGroups(trx)).map(({ name }) => name));
  const unknown = distinct(members.flatMap(({ groups }) => [...groups])).filter((name) => !known.has(name));
  await insertRows(
    trx,
    'newsgroups',
    unknown.sort().map((name) => ({ name })),
    KEEP_EXISTING,
  );
  const byName = new Map((await loadGroups(trx)).map((group) => [group.name, group]));
  for (const { release, groups } of members) {
    const listed = new Set(groupsOf(release));
    for (const name of groups) {
      const { id, numbering } = byName.get(name)!;
      if (!listed.has(id)) release.ranges.push([id, numbering, []]);
    }
  }
}

function chunksOf({ release, added }: Member): Chunk[] {
  const tables: ArticlesByFile[] = [];
  let room = 0;
  for (const [position, articles] of added) {
    for (let at = 0; at < articles.length; at += CHUNK_ARTICLES) {
      const slice = articles.slice(at, at + CHUNK_ARTICLES);
      if (slice.length > room) {
        tables.push(new Map());
        room = CHUNK_ARTICLES;
      }
      tables.at(-1)!.set(position, slice);
      room -= slice.length;
    }
  }
  return tables.map((table) => ({ releaseId: release.id, data: packChunk(table) }));
}

async function apply(batch: Batch, { families, completed }: Plan): Promise<void> {
  const { trx } = batch;
  const members = distinct([...families.flat(), ...completed]);
  const releases = members.map(({ release }) => release);
  await recordGroups(trx, members);
  const [fresh, stored] = partition(releases, ({ id }) => id === 0);
  await saveReleases(trx, stored);
  await insertReleases(trx, fresh);
  const ties = families.flatMap(([root, ...others]) =>
    others.map(({ release }) => ({ id: release.id, merged_into: root!.release.id })),
  );
  await updateRows(trx, 'releases', 'id', ties);
  await saveClaims(
    trx,
    families.map(([root]) => ({ release_id: root!.release.id, source: 'import', evidence: '', name: root!.name })),
  );
  await insertChunks(trx, members.flatMap(chunksOf));
  await refreshReleases(batch, releases.map(idOf));
}

/** Adds uploads to the catalog in one transaction, and says what became of each. A dry run only says so. */
export function storeUploads(context: Context, uploads: Upload[]): Promise<Fate[]> {
  return inBatch(context, async (batch) => {
    // A scan or another import could otherwise be storing the same upload.
    await enterSection(batch.trx, 'ingest');
    const nearby = await lockNearby(batch.trx, uploads);
    const stored = nearby.flatMap(({ members }) => members);
    const articles = await loadArticles(batch.trx, stored.map(idOf));
    const plan = new Plan();
    for (const release of stored) plan.hold(release, articles.get(release.id)!);
    const fates = uploads.map((upload) => plan.add(upload));
    if (!context.dryRun) {
      await removeFamilies(batch, superseded(nearby, uploads));
      await apply(batch, plan);
    }
    return fates;
  });
}

import { sql } from 'kysely';
import { amongBytes, insertRows, joinedOn, rowsOf } from '../db/bulk.ts';
import type { Group } from '../db/groups.ts';
import type { Db, Row } from '../db/schema.ts';
import { enterSection } from '../db/transaction.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Batch } from '../learning/batch.ts';
import { garbageInBatch } from '../learning/garbage.ts';
import { droppedClasses } from '../learning/rules.ts';
import { groupBy, idOf, partition, releaseIdOf } from '../lists.ts';
import { unfoldGrown } from '../merge/unmerge.ts';
import { blocksRelease, loadBlocks } from '../releases/blocks.ts';
import { insertChunks, packChunk } from '../releases/chunks.ts';
import { loadReleases, lockRoots } from '../releases/load.ts';
import { hashKey, insertReleases, newRelease, type Release, saveReleases } from '../releases/release.ts';
import type { Span } from '../releases/spans.ts';
import { Draft, homeOf, REPOST_SECONDS } from './draft.ts';
import type { Posting } from './gather.ts';

export interface Ingested {
  releases: number;
  garbage: number;
  blocked: number;
}

const releasesOf = (drafts: Draft[]): Release[] => drafts.map(({ release }) => release);

/** The stored releases under these keys that are near enough in time, locked. */
async function lockKnown(trx: Db, keys: Buffer[], [from, until]: Span): Promise<Release[]> {
  // `offset 0` keeps the times from the planner, which could otherwise go by them through another index.
  const { rows } = await sql<{ id: number }>`
    select id from (select id, first_posted, last_posted from releases where ${amongBytes('key', keys)} offset 0) as known
    where first_posted <= ${until + REPOST_SECONDS} and last_posted >= ${from - REPOST_SECONDS}`.execute(trx);
  const ids = rows.map(idOf);
  if (ids.length > 0) await lockRoots(trx, ids);
  return loadReleases(trx, ids);
}

async function draftReleases(trx: Db, group: Group, postings: Posting[], times: Span): Promise<Draft[]> {
  const keyed = [...groupBy(postings, ({ key }) => key)].map(([text, underKey]) => ({ key: hashKey(text), underKey }));
  const keys = keyed.map(({ key }) => key);
  const known = groupBy(await lockKnown(trx, keys, times), ({ key }) => key.toString('hex'));
  const seen = keyed.flatMap(({ key, underKey }) => {
    const drafts = known.get(key.toString('hex'))?.map((release) => new Draft(release)) ?? [];
    for (const posting of underKey) {
      const home = homeOf(posting, drafts);
      const draft =
        home ?? new Draft(newRelease(key, posting.poster, posting.from, posting.list.files[0]!.about.fileTotal));
      if (!home) drafts.push(draft);
      draft.take(posting);
    }
    return drafts.filter(({ isSeen }) => isSeen);
  });
  for (const draft of seen) draft.finish(group);
  return seen;
}

/** Leaves out the new releases that are blocked or garbage, and marks where they were. */
async function admit(batch: Batch, fresh: Draft[], times: Span): Promise<[Draft[], Ingested]> {
  const blocks = await loadBlocks(batch.trx);
  const allowed = fresh.filter(({ release }) => {
    const block = blocks.find((rule) => blocksRelease(rule, release));
    if (block) batch.losses.add(`block ${block.id}`, release);
    return !block;
  });
  const dropped = await droppedClasses(batch.trx);
  const garbage = garbageInBatch(releasesOf(allowed), times, dropped, batch.settings.pending);
  for (const [release, klass] of garbage) batch.losses.add(`class ${klass}`, release);
  const admitted = allowed.filter(({ release }) => !garbage.has(release));
  return [admitted, { releases: admitted.length, garbage: garbage.size, blocked: fresh.length - allowed.length }];
}

/** Returns the ids of those that were still unsettled. */
async function moveQuietTimes(trx: Db, rows: Row<'unsettled'>[]): Promise<Set<number>> {
  if (rows.length === 0) return new Set();
  const moved = await sql<{ release_id: number }>`
    update unsettled as old set first_posted = fresh.first_posted, last_posted = fresh.last_posted
    from ${rowsOf('unsettled', rows)} as fresh where ${joinedOn('release_id', rows)}
    returning fresh.release_id`.execute(trx);
  return new Set(moved.rows.map(releaseIdOf));
}

/**
 * Stores the postings of one batch of headers. Reading them again changes nothing, except that with `revive`
 * discarded releases among them wait for a probe again.
 */
export async function ingest(
  batch: Batch,
  group: Group,
  postings: Posting[],
  { revive = false } = {},
): Promise<Ingested> {
  if (postings.length === 0) return { releases: 0, garbage: 0, blocked: 0 };
  const { trx } = batch;
  const times = postings.reduce<Span>(
    ([from, until], each) => [Math.min(from, each.from), Math.max(until, each.until)],
    [Infinity, 0],
  );
  // Two scanners could otherwise both start a release for one crosspost.
  await enterSection(trx, 'ingest');
  const [fresh, known] = partition(await draftReleases(trx, group, postings, times), ({ isNew }) => isNew);
  const [admitted, ingested] = await admit(batch, fresh, times);
  const changed = releasesOf(known.filter(({ isChanged }) => isChanged));

  await insertReleases(trx, releasesOf(admitted));
  await saveReleases(trx, changed);
  const chunked = [...admitted, ...known].filter(({ release, added }) => release.chunked && added.size > 0);
  await insertChunks(
    trx,
    chunked.map(({ release, added }) => ({ releaseId: release.id, data: packChunk(added) })),
  );

  const quietTimes = ({ id, first_posted, last_posted }: Release): Row<'unsettled'> => ({
    release_id: id,
    group_id: group.id,
    first_posted,
    last_posted,
  });
  await insertRows(trx, 'unsettled', releasesOf(admitted).map(quietTimes));
  const unsettled = await moveQuietTimes(trx, changed.map(quietTimes));

  await unfoldGrown(batch, changed);
  // What has settled is ready for its new candidates at once.
  const touched = revive ? releasesOf(known) : changed;
  const settled = touched.map(idOf).filter((id) => !unsettled.has(id));
  await refreshReleases(batch, settled, { revive });
  return ingested;
}

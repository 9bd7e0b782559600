import { type Expression, type Insertable, sql, type SqlBool } from 'kysely';
import { among, inSeconds, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db, Schema } from '../db/schema.ts';
import { type Assessed, refreshReleases } from '../derive/refresh.ts';
import type { Lease } from '../jobs/lease.ts';
import { queueTask } from '../jobs/tasks.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import { randomStemOf } from '../names/files.ts';
import type { Target } from '../releases/ladder.ts';
import { lockRoots } from '../releases/load.ts';
import { groupsOf, MAX_INTEGER } from '../releases/release.ts';
import { loadSets, MAX_SET_FILES, type Par2Set } from '../releases/sets.ts';
import { HOUR, MINUTE, nowSeconds } from '../units.ts';
import type { Errand } from './claim.ts';
import type { Finding } from './examine.ts';
import { listingOf } from './listing.ts';

export interface Result extends Errand {
  finding: Finding | null;
}

interface Probed extends Result {
  target: Target;
  finding: Finding;
}

/** An article can take this long to reach every machine of a provider. */
const ARRIVAL_SECONDS = HOUR;
const RETRY_SECONDS = 10 * MINUTE;

function isTooEarly({ target, finding }: Result): boolean {
  return finding?.outcome === 'missing' && nowSeconds() - target!.file.posted.postedAt < ARRIVAL_SECONDS;
}

const wasRead = ({ finding }: Result): boolean => finding?.outcome === 'read';

/** Gives the claims back, and returns the results of those that were still this job's own. */
async function handBack(trx: Db, lease: Lease, results: Result[]): Promise<Result[]> {
  const own: Result[] = [];
  for (const queue of ['pending_releases', 'probe_candidates'] as const) {
    const ofQueue = results.filter((result) => result.queue === queue);
    if (ofQueue.length === 0) continue;
    const where = (holds: (result: Result) => boolean): Expression<SqlBool> =>
      among('release_id', ofQueue.filter(holds).map(idOf));
    const changes = [sql`lease = null, due_at = case when ${where(isTooEarly)} then ${inSeconds(RETRY_SECONDS)} end`];
    if (queue === 'pending_releases') changes.push(sql`fetched = fetched or ${where(wasRead)}`);
    const { rows } = await sql<{ release_id: number }>`
      update ${sql.table(queue)} set ${sql.join(changes)}
      where ${among('release_id', ofQueue.map(idOf))} and lease = ${lease.id} returning release_id`.execute(trx);
    const held = new Set(rows.map(releaseIdOf));
    own.push(...ofQueue.filter(({ id }) => held.has(id)));
  }
  return own;
}

/** A row for each group, so that the par2 rule finds what lies in one group and time by index. */
function placesOf({ file: { release } }: Target): { release_id: number; posted_at: number; group_id: number }[] {
  return groupsOf(release).map((group_id) => ({ release_id: release.id, posted_at: release.first_posted, group_id }));
}

async function storeSets(trx: Db, probed: Probed[]): Promise<Map<string, Par2Set>> {
  const held = probed.flatMap(({ target, finding }) =>
    finding.contents?.par2 ? [{ target, finding, set: finding.contents.par2 }] : [],
  );
  const holders = held.flatMap(({ target, finding, set }) =>
    placesOf(target).map((place) => ({
      ...place,
      set_id: set.setId,
      file_count: set.fileCount,
      recovery: finding.recovery ?? false,
    })),
  );
  const once = new Map(holders.map((row) => [`${row.release_id} ${row.group_id} ${row.set_id.toString('hex')}`, row]));
  await insertRows(trx, 'par2_sets', [...once.values()], (conflict) =>
    conflict
      .columns(['release_id', 'set_id', 'group_id'])
      .doUpdateSet((eb) => ({ file_count: eb.fn.coalesce('par2_sets.file_count', 'excluded.file_count') })),
  );
  const described = held
    .flatMap(({ set }) =>
      set.files
        .slice(0, MAX_SET_FILES)
        .map(({ fileId, hash, size, name }) => ({ set_id: set.setId, file_id: fileId, hash, size, name })),
    )
    .sort((a, b) => a.set_id.compare(b.set_id) || a.file_id.compare(b.file_id));
  await insertRows(trx, 'par2_files', described, KEEP_EXISTING);
  const setIds = held.map(({ set }) => set.setId);
  return loadSets(trx, setIds);
}

function inspectionOf({ target, finding }: Probed, sets: Map<string, Par2Set>): Insertable<Schema['inspections']> {
  const { file, article, kind } = target;
  const { outcome, bytes, yenc, hash, contents } = finding;
  const listing = listingOf(contents, sets);
  return {
    release_id: file.release.id,
    file: file.position,
    part: article.part,
    target: kind,
    outcome,
    bytes: Math.min(bytes, MAX_INTEGER),
    yenc_name: yenc?.name ?? null,
    yenc_size: yenc?.size ?? null,
    hash: hash ?? null,
    stem: yenc && file.release.files.length === 1 ? randomStemOf(yenc.name) : null,
    kind: contents?.kind ?? null,
    encrypted: contents?.encrypted ?? null,
    set_id: contents?.par2?.setId ?? null,
    listing: listing && JSON.stringify(listing),
  };
}

function tally({ records, counters }: Batch, { queue, need, klass, finding }: Probed): void {
  counters.daily('probes', 1);
  if (finding.outcome === 'missing') counters.daily('missing', 1);
  if (queue === 'pending_releases') records.addToClass(klass, { bytes: finding.bytes });
  if (need === 'check' && finding.contents) {
    records.addToClass(klass, { checks: 1, locked: finding.contents.encrypted === 'none' ? 0 : 1 });
  }
}

/** Stores what probes found, with the merge work that it calls for, and refreshes their releases. */
export async function recordResults(batch: Batch, lease: Lease, results: Result[]): Promise<Assessed[]> {
  const { trx } = batch;
  await lockRoots(trx, results.map(idOf));
  const own = await handBack(trx, lease, results);
  const probed = own.filter((result): result is Probed => result.finding !== null && !isTooEarly(result));
  for (const result of probed) tally(batch, result);

  const sets = await storeSets(trx, probed);
  const inspections = probed.map((result) => inspectionOf(result, sets));
  await insertRows(trx, 'inspections', inspections, KEEP_EXISTING);
  const hashes = probed.flatMap(({ target, finding: { hash, yenc } }) =>
    hash ? placesOf(target).map((place) => ({ ...place, file: target.file.position, hash, size: yenc!.size! })) : [],
  );
  await insertRows(trx, 'file_hashes', hashes, KEEP_EXISTING);

  const withEvidence = inspections.filter(({ hash, set_id }) => hash ?? set_id).map(releaseIdOf);
  await queueTask(trx, 'par2', withEvidence);
  await queueTask(trx, 'stem', inspections.filter(({ stem }) => stem).map(releaseIdOf));
  await queueTask(trx, 'twin', withEvidence);
  return refreshReleases(batch, own.map(idOf));
}

import { type Expression, type InferResult, type SelectQueryBuilder, sql } from 'kysely';
import { anyOf, daysAgo, deleteRows } from '../db/bulk.ts';
import type { Db, Schema } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { removeFamilies } from '../derive/remove.ts';
import { notHeldBack } from '../jobs/failures.ts';
import type { Batch } from '../learning/batch.ts';
import { isWaiting } from '../learning/climbs.ts';
import { idOf, partition, releaseIdOf } from '../lists.ts';
import { climbOf, type Family } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { MIN_KEEP_DAYS } from '../settings.ts';
import { isAwaitedBy, memberIds } from './prune-evidence.ts';
import { byRelease } from './prune-step.ts';

const STATES: ClimbState[] = ['waiting', 'spared', 'sampled', 'merged', 'named', 'unnamed', 'discarded', 'blocked'];

/** What goes because the providers lacked its targets leaves a mark, so that it can be read again. */
async function markMissed({ trx, losses }: Batch, families: Family[]): Promise<void> {
  const ids = anyOf(memberIds(families));
  const rows = await trx.selectFrom('missed_probes').select('release_id').where('release_id', '=', ids).execute();
  const missed = new Set(rows.map(releaseIdOf));
  for (const { members } of families) {
    if (members.some(({ id }) => missed.has(id))) for (const member of members) losses.add('missing', member);
  }
}

/** A pending release goes whole when its climb has waited or been over for too long. A catalogued one loses only the climb. */
export const prunePending = byRelease(
  async ({ db, settings: { pending } }, limit) => {
    const oldest = STATES.map((state) =>
      db
        .selectFrom('pending_releases')
        .select(['release_id', 'since'])
        .where('state', '=', sql.lit(state))
        .where('since', '<', daysAgo(isWaiting(state) ? pending.waitingDays : pending.finishedDays))
        .where(notHeldBack('prune', 'pending_releases.release_id'))
        .orderBy('since')
        .limit(limit),
    );
    const all = sql<InferResult<(typeof oldest)[0]>[0]>`(${sql.join(oldest, sql` union all `)})`;
    return db.selectFrom(all.as('expired')).selectAll().limit(limit).execute();
  },
  async (batch, rows) => {
    const { trx, settings, counters } = batch;
    const found = new Map(rows.map(({ release_id, since }) => [release_id, +since]));
    const families = await lockFamilies(trx, [...found.keys()]);
    // A climb that has moved on since it was found has a new time.
    const expired = new Set(
      families.flatMap(({ climbs }) => climbs.filter(({ release_id, since }) => found.get(release_id) === +since)),
    );
    const isAwaited = await isAwaitedBy(trx);
    const [kept, gone] = partition(
      families.filter((family) => !family.entry && expired.has(climbOf(family)!)),
      (family) => climbOf(family)!.state === 'unnamed' && isAwaited(family),
    );
    for (const family of kept) expired.delete(climbOf(family)!);
    // They come up again tomorrow.
    const since = daysAgo(settings.pending.finishedDays - 1);
    await trx
      .updateTable('pending_releases')
      .set({ since })
      .where('release_id', '=', anyOf(kept.map(idOf)))
      .execute();

    counters.daily('unprobed', [...expired].filter(({ state, fetched }) => isWaiting(state) && !fetched).length);
    await markMissed(batch, gone);
    await removeFamilies(batch, gone);
    await deleteRows(trx, 'pending_releases', [...expired].map(releaseIdOf));
    return expired.size;
  },
);

function storedBefore(
  db: Db,
  time: Expression<Date>,
  limit: number,
): SelectQueryBuilder<Schema, 'catalog', { release_id: number }> {
  return db
    .selectFrom('catalog')
    .select('release_id')
    .where('stored_at', '<', time)
    .where(notHeldBack('prune', 'catalog.release_id'))
    .orderBy('stored_at')
    .limit(limit);
}

async function removeWhere(
  batch: Batch,
  rows: { release_id: number }[],
  holds: (family: Family) => boolean,
): Promise<number> {
  const ids = new Set(rows.map(releaseIdOf));
  const expired = (await lockFamilies(batch.trx, [...ids])).filter((family) => ids.has(family.id) && holds(family));
  await removeFamilies(batch, expired);
  return expired.length;
}

export const pruneCatalog = byRelease(
  async ({ db, settings: { catalogDays } }, limit) =>
    catalogDays === null ? [] : storedBefore(db, daysAgo(catalogDays), limit).execute(),
  (batch, rows) => removeWhere(batch, rows, () => true),
);

/** A stray par2 or nfo goes once no payload can be waiting for it, unless the operator brought it or spoke of it. */
export const pruneWithoutPayload = byRelease(
  ({ db, settings }, limit) =>
    storedBefore(db, daysAgo(settings.pending.waitingDays + MIN_KEEP_DAYS), limit)
      .where('hidden', '=', sql.lit('no-payload'))
      .where('source', '<>', sql.lit('import'))
      .where((eb) =>
        eb.not(
          eb.exists(
            eb
              .selectFrom('claims')
              .select('source')
              .whereRef('claims.release_id', '=', 'catalog.release_id')
              .where('claims.source', 'in', ['operator', 'import']),
          ),
        ),
      )
      .execute(),
  (batch, rows) => removeWhere(batch, rows, ({ entry }) => entry?.hidden === 'no-payload'),
);

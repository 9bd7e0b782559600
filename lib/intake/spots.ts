import { sql } from 'kysely';
import { anyText, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Group } from '../db/groups.ts';
import type { Db, Row } from '../db/schema.ts';
import { enterSection } from '../db/transaction.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Header } from '../formats/overview.ts';
import { ADULT, MODERATOR, readSpot } from '../formats/spot.ts';
import type { Batch } from '../learning/batch.ts';
import { groupBy, releaseIdOf } from '../lists.ts';
import { saveClaims } from '../releases/claims.ts';
import { lockRoots } from '../releases/load.ts';
import { DAY } from '../units.ts';

const SPOT_GROUP = 'free.pt';
/** For this long a spot's poster can take it back. */
const OWN_REMOVAL_SECONDS = 5 * DAY;

export const isSpotGroup = ({ name }: Pick<Group, 'name'>): boolean => name === SPOT_GROUP;

/** Those of these spots that a moderator has removed, or their own poster in time. */
export async function withdrawnAmong(db: Db, spotIds: string[]): Promise<Set<string>> {
  if (spotIds.length === 0) return new Set();
  const removals = await db.selectFrom('spot_removals').selectAll().where('spot_id', '=', anyText(spotIds)).execute();
  if (removals.length === 0) return new Set();
  const bySpot = groupBy(removals, ({ spot_id }) => spot_id);
  const spots = await db
    .selectFrom('offers')
    .select(['message_id', 'signer', 'posted_at'])
    .where('message_id', '=', anyText([...bySpot.keys()]))
    .execute();
  const withdrawn = spots.filter((spot) =>
    bySpot
      .get(spot.message_id)!
      .some(
        ({ signer, posted_at }) =>
          signer === MODERATOR || (signer === spot.signer && posted_at <= spot.posted_at + OWN_REMOVAL_SECONDS),
      ),
  );
  return new Set(withdrawn.map(({ message_id }) => message_id));
}

async function withdrawClaims(batch: Batch, spotIds: string[]): Promise<void> {
  const { trx } = batch;
  const withdrawn = await withdrawnAmong(trx, spotIds);
  if (withdrawn.size === 0) return;
  const claims = await trx
    .selectFrom('claims')
    .select(['release_id', 'source', 'evidence'])
    .where('evidence', '=', anyText([...withdrawn]))
    .where('evidence', '<>', sql.lit(''))
    .where('source', '=', 'spot')
    .execute();
  const roots = await lockRoots(trx, claims.map(releaseIdOf));
  await saveClaims(
    trx,
    claims.map((claim) => ({ ...claim, listed: false })),
  );
  await refreshReleases(batch, roots);
}

/** Queues the spots among these headers for fetching, and acts on the removals. Reading them again changes nothing. */
export async function takeSpots(
  batch: Batch,
  group: Group,
  headers: Header[],
  { again = false } = {},
): Promise<{ taken: number }> {
  const { trx, settings, counters } = batch;
  const spots: Pick<
    Row<'offers'>,
    'message_id' | 'source' | 'state' | 'posted_at' | 'title' | 'category' | 'signer'
  >[] = [];
  const removals: Row<'spot_removals'>[] = [];
  for (const header of headers) {
    const [read, { messageId, time: posted_at }] = [readSpot(header), header];
    if (read?.kind === 'removal') removals.push({ spot_id: read.spotId, signer: read.signer, posted_at });
    if (read?.kind !== 'spot') continue;
    const { title, category, signer } = read;
    const state = category === ADULT ? 'adult' : 'waiting';
    spots.push({ message_id: messageId, source: 'spot', state, posted_at, title, category, signer });
  }
  // A spot's NZB could otherwise be stored unaware of its removal.
  await enterSection(trx, 'ingest');
  await insertRows(trx, 'offers', spots, KEEP_EXISTING);
  await insertRows(trx, 'spot_removals', removals, KEEP_EXISTING);
  await withdrawClaims(
    batch,
    removals.map(({ spot_id }) => spot_id),
  );

  const taken = spots.filter(({ state }) => state === 'waiting' || settings.adultSpots).length;
  if (!again) counters.daily('spots-refused', headers.length - removals.length - taken, group.id);
  return { taken };
}

// An offer is an NZB that Usenet carries, as a posted file or behind a spot, or the parts that one has for a release.
// This is their queue.
import { sql } from 'kysely';
import { anyFrom, anyText, daysAgo, inSeconds, NOW } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { OfferState } from '../db/tables/intake.ts';
import type { Purpose } from '../db/tables/jobs.ts';
import { ADULT } from '../formats/spot.ts';
import type { Batch } from '../learning/batch.ts';
import { partition } from '../lists.ts';
import { FRESH_SECONDS } from '../releases/fresh.ts';
import { MINUTE, nowSeconds } from '../units.ts';

export type Offer = Row<'offers'>;

/** An offer's articles are not to be had now, which may pass. */
export class Unavailable extends Error {}

/** An offer whose articles are missing is tried again after 10 minutes, 40 minutes, and so on up to four months. */
const FIRST_WAIT_SECONDS = 10 * MINUTE;
const BACKOFF = 4;
const MAX_BACKOFFS = 7;
/** How many are put back into the queue at a time. */
const MAX_WOKEN = 10_000;
/** A posted NZB is remembered this long, which outlasts the probes and merges that would offer it again. */
const REMEMBERED_DAYS = 60;
const MAX_COUNTED = 100_000;

export const purposeOf = ({ posted_at }: Offer): Purpose =>
  posted_at > nowSeconds() - FRESH_SECONDS ? 'climbs' : 'backfill';

const idsOf = (offers: Offer[]) => anyText(offers.map(({ message_id }) => message_id));

const inState = (db: Db, state: Exclude<OfferState, 'done'>) =>
  db.selectFrom('offers').where('state', '=', sql.lit(state));

/** The offers that wait, newest first, from the one after `last`. */
export async function nextOffers(db: Db, withAdult: boolean, limit: number, last?: Offer): Promise<Offer[]> {
  const page = (state: 'waiting' | 'adult'): Promise<Offer[]> =>
    inState(db, state)
      .selectAll()
      .$if(!!last, (query) =>
        query.where((eb) =>
          eb(eb.refTuple('posted_at', 'message_id'), '<', eb.tuple(last!.posted_at, last!.message_id)),
        ),
      )
      .orderBy('posted_at', 'desc')
      .orderBy('message_id', 'desc')
      .limit(limit)
      .execute();
  const offers = [...(await page('waiting')), ...(withAdult ? await page('adult') : [])];
  return offers.sort((a, b) => b.posted_at - a.posted_at || (a.message_id < b.message_id ? 1 : -1)).slice(0, limit);
}

export function findOffer(db: Db, messageId: string): Promise<Pick<Offer, 'source' | 'state' | 'error'> | undefined> {
  return db
    .selectFrom('offers')
    .select(['source', 'state', 'error'])
    .where('message_id', '=', messageId)
    .executeTakeFirst();
}

/** Takes offers off the queue. `error` says why they were refused. An NZB is remembered, so that it is offered once. */
export async function finishOffers(db: Db, offers: Offer[], error: string | null = null): Promise<void> {
  const [parts, nzbs] = partition(offers, ({ source }) => source === 'parts');
  if (parts.length > 0) await db.deleteFrom('offers').where('message_id', '=', idsOf(parts)).execute();
  if (nzbs.length === 0) return;
  await db
    .updateTable('offers')
    .set({ state: 'done', articles: null, error })
    .where('message_id', '=', idsOf(nzbs))
    .execute();
}

export async function putOff(db: Db, { message_id, attempts }: Offer, error: string): Promise<void> {
  const due_at = inSeconds(FIRST_WAIT_SECONDS * BACKOFF ** attempts);
  await db
    .updateTable('offers')
    .set({ state: 'missing', attempts: Math.min(attempts + 1, MAX_BACKOFFS), due_at, error })
    .where('message_id', '=', message_id)
    .execute();
}

/** Puts offers whose time has come back into the queue. */
export async function wakeOffers(db: Db): Promise<void> {
  const due = inState(db, 'missing').select('message_id').where('due_at', '<=', NOW).orderBy('due_at').limit(MAX_WOKEN);
  await db
    .updateTable('offers')
    .set((eb) => ({
      due_at: null,
      state: eb.case().when('category', '=', ADULT).then<OfferState>('adult').else<OfferState>('waiting').end(),
    }))
    .where('message_id', '=', anyFrom(due))
    .execute();
}

/** How many offers are put off, and when the first of them is tried again. */
export function countPutOff(db: Db): Promise<{ count: number; nextAt: Date | null }> {
  return db
    .selectFrom(inState(db, 'missing').select('due_at').orderBy('due_at').limit(MAX_COUNTED).as('some'))
    .select(({ fn }) => [fn.countAll<number>().as('count'), fn.min<Date | null>('due_at').as('nextAt')])
    .executeTakeFirstOrThrow();
}

/** Makes the offers that are put off due at once, and returns how many. */
export async function retryOffers(db: Db): Promise<number> {
  const { numUpdatedRows } = await db
    .updateTable('offers')
    .set({ attempts: 0, due_at: NOW })
    .where('state', '=', sql.lit('missing'))
    .where('due_at', '>', NOW)
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}

/** Forgets old posted NZBs that have been fetched. A spot is kept, since its removal may come at any time. */
export async function pruneOffers({ trx }: Batch, limit: number): Promise<number> {
  const old = trx
    .selectFrom('offers')
    .select('message_id')
    .where('source', '=', sql.lit('nzb'))
    .where('state', '=', sql.lit('done'))
    .where('stored_at', '<', daysAgo(REMEMBERED_DAYS))
    .orderBy('stored_at')
    .limit(limit);
  const { numDeletedRows } = await trx
    .deleteFrom('offers')
    .where('message_id', '=', anyFrom(old))
    .executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}

// An offer is an NZB that Usenet carries, as a posted file or behind a spot. This is their queue.
import { sql } from 'kysely';
import { anyFrom, anyText, daysAgo, inSeconds, NOW } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { OfferState } from '../db/tables/intake.ts';
import { ADULT } from '../formats/spot.ts';
import type { Batch } from '../learning/batch.ts';
import { MINUTE } from '../units.ts';

export type Offer = Row<'offers'>;

/** An offer whose articles are missing is tried again after 10 minutes, then ever later: over 2 days in all. */
const FIRST_WAIT_SECONDS = 10 * MINUTE;
const BACKOFF = 4;
const MAX_ATTEMPTS = 6;
/** A posted NZB is remembered this long, which outlasts the probes and merges that would offer it again. */
const REMEMBERED_DAYS = 60;
const MAX_COUNTED = 1_000_000;

const inState = (db: Db, state: Exclude<OfferState, 'done'>) =>
  db.selectFrom('offers').where('state', '=', sql.lit(state));

/** The offers that are due, newest first, from the one after `last`. */
export async function nextOffers(db: Db, withAdult: boolean, limit: number, last?: Offer): Promise<Offer[]> {
  const due = (state: 'waiting' | 'adult'): Promise<Offer[]> =>
    inState(db, state)
      .selectAll()
      .where((eb) => eb('due_at', 'is', null).or('due_at', '<=', NOW))
      .$if(!!last, (query) =>
        query.where((eb) =>
          eb(eb.refTuple('posted_at', 'message_id'), '<', eb.tuple(last!.posted_at, last!.message_id)),
        ),
      )
      .orderBy('posted_at', 'desc')
      .orderBy('message_id', 'desc')
      .limit(limit)
      .execute();
  const offers = [...(await due('waiting')), ...(withAdult ? await due('adult') : [])];
  return offers.sort((a, b) => b.posted_at - a.posted_at || (a.message_id < b.message_id ? 1 : -1)).slice(0, limit);
}

/** Takes offers off the queue. `error` says why they were refused. */
export async function finishOffers(db: Db, offers: Offer[], error: string | null = null): Promise<void> {
  if (offers.length === 0) return;
  await db
    .updateTable('offers')
    .set({ state: 'done', articles: null, due_at: null, error })
    .where('message_id', '=', anyText(offers.map(({ message_id }) => message_id)))
    .execute();
}

export async function putOff(db: Db, { message_id, attempts, state }: Offer, error: string): Promise<void> {
  await db
    .updateTable('offers')
    .set({
      attempts: attempts + 1,
      due_at: inSeconds(FIRST_WAIT_SECONDS * BACKOFF ** attempts),
      state: attempts + 1 < MAX_ATTEMPTS ? state : 'missing',
      error,
    })
    .where('message_id', '=', message_id)
    .execute();
}

/** How many offers are still to be fetched, and how many were given up. */
export async function countOffers(db: Db): Promise<{ waiting: number; missing: number }> {
  const count = async (state: 'waiting' | 'missing'): Promise<number> => {
    const some = inState(db, state).select('state').limit(MAX_COUNTED).as('some');
    return (await db.selectFrom(some).select(db.fn.countAll<number>().as('count')).executeTakeFirstOrThrow()).count;
  };
  return { waiting: await count('waiting'), missing: await count('missing') };
}

/** Makes the offers that were put off or given up due at once, and returns how many. */
export async function retryOffers(db: Db): Promise<number> {
  const { numUpdatedRows } = await db
    .updateTable('offers')
    .set((eb) => ({
      attempts: 0,
      due_at: null,
      state: eb.case().when('category', '=', ADULT).then<OfferState>('adult').else<OfferState>('waiting').end(),
    }))
    .where('state', '<>', sql.lit('done'))
    .where('attempts', '>', 0)
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}

/** Forgets old posted NZBs. A spot is kept, since its removal may come at any time. */
export async function pruneOffers({ trx }: Batch, limit: number): Promise<number> {
  const old = trx
    .selectFrom('offers')
    .select('message_id')
    .where('source', '=', sql.lit('nzb'))
    .where('stored_at', '<', daysAgo(REMEMBERED_DAYS))
    .orderBy('stored_at')
    .limit(limit);
  const { numDeletedRows } = await trx
    .deleteFrom('offers')
    .where('message_id', '=', anyFrom(old))
    .executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}

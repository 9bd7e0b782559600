import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { isNzbName } from '../releases/posted-file.ts';

/** An NZB that lacks an article cannot be read. One that another NZB lists is not followed, so there is no chain. */
function isPostedNzb({ name, posted, release }: KnownFile): boolean {
  return isNzbName(name) && posted.samples.length === posted.parts && !release.imported;
}

/** Queues the NZB files of these families for fetching, once each. */
export function offerPostedNzbs(trx: Db, families: Family[]): Promise<void> {
  const files = families.flatMap((family) => (family.settled ? family.files.filter(isPostedNzb) : []));
  const offers = files.map(({ name, posted: { samples, postedAt, about } }) => ({
    message_id: samples[0]!.messageId,
    source: 'nzb' as const,
    state: 'waiting' as const,
    posted_at: postedAt,
    title: name!,
    password: about.password,
    articles: { version: 1 as const, parts: samples.map(({ messageId, bytes }) => ({ messageId, bytes })) },
  }));
  return insertRows(trx, 'offers', offers, KEEP_EXISTING);
}

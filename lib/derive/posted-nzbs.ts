import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { stemOf } from '../names/files.ts';
import { isRandom } from '../names/random.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { isNzbName } from '../releases/posted-file.ts';
import { sizeOf } from '../releases/spans.ts';

/** An NZB that lacks an article cannot be read. One that another NZB lists is not followed, so there is no chain. */
function isPostedNzb({ name, start, posted, release }: KnownFile): boolean {
  const isNzb = isNzbName(name) || !!start?.listing?.isNzb;
  return isNzb && sizeOf(posted.seen) === posted.parts && !release.imported;
}

/** Its file name, unless that is random and its yEnc name or its subject's label is not. */
function titleOf({ name, start, posted: { about } }: KnownFile): string {
  const others = [start?.yenc_name, about.name && !about.doubtful ? `${about.name}.nzb` : null];
  return (isRandom(stemOf(name!)) && others.find((other) => other && !isRandom(stemOf(other)))) || name!;
}

/** Queues the NZB files of these families for fetching, once each. */
export function offerPostedNzbs(trx: Db, families: Family[]): Promise<void> {
  const files = families.flatMap((family) => (family.settled ? family.files.filter(isPostedNzb) : []));
  const offers = files.map((file) => {
    const { samples, parts, postedAt, about } = file.posted;
    return {
      message_id: samples[0]!.messageId,
      source: 'nzb' as const,
      state: 'waiting' as const,
      posted_at: postedAt,
      title: titleOf(file),
      password: about.password,
      articles: { version: 1 as const, parts: samples, ...(samples.length < parts && { release: file.release.id }) },
    };
  });
  return insertRows(trx, 'offers', offers, KEEP_EXISTING);
}

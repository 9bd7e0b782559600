import { sql } from 'kysely';
import { insertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { inKeyOrder } from '../lists.ts';
import type { Release } from '../releases/release.ts';

/** What a release was lost to. */
export type Cause = `class ${number}` | `signature ${string}` | `block ${number}`;

/** Losses are marked by stretches of this many articles, so the marks grow with the feed and not with its junk. */
const STRETCH = 20_000;

type Mark = Omit<Row<'lost_ranges'>, 'version' | 'marked_at'>;

/** The article ranges that a transaction's discards have lost, for `sweep` to read again should their cause go. */
export class Losses {
  private readonly marks = new Map<string, Mark>();

  add(cause: Cause, { ranges, first_posted, last_posted }: Release): void {
    for (const [group_id, numbering, spans] of ranges) {
      for (const [from, to] of spans) {
        const stretch = Math.floor(from / STRETCH);
        const key = `${cause} ${group_id} ${numbering} ${stretch}`;
        const old = this.marks.get(key);
        this.marks.set(key, {
          cause,
          group_id,
          numbering,
          stretch,
          first_article: Math.min(from, old?.first_article ?? from),
          last_article: Math.max(to, old?.last_article ?? to),
          first_posted: Math.min(first_posted, old?.first_posted ?? first_posted),
          last_posted: Math.max(last_posted, old?.last_posted ?? last_posted),
        });
      }
    }
  }

  write(trx: Db): Promise<void> {
    const widen = sql`
      on conflict (cause, group_id, numbering, stretch) do update set
        first_article = least(old.first_article, excluded.first_article),
        last_article = greatest(old.last_article, excluded.last_article),
        first_posted = least(old.first_posted, excluded.first_posted),
        last_posted = greatest(old.last_posted, excluded.last_posted),
        version = old.version + 1, marked_at = now()`;
    return insertRows(trx, 'lost_ranges', inKeyOrder(this.marks), widen);
  }
}

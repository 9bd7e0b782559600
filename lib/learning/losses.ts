import { insertRows, NOW } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { inKeyOrder } from '../lists.ts';
import type { Whereabouts } from '../releases/release.ts';

/** What a release was lost to. `missing`: the providers did not have its targets. */
export type Cause = `class ${number}` | `signature ${string}` | `block ${number}` | 'missing';

/** Losses have one mark for each run of this many article numbers, so the marks grow with the feed and not with its junk. */
const ARTICLES_PER_MARK = 20_000;

type Mark = Omit<Row<'lost_ranges'>, 'version' | 'marked_at'>;

/** The article ranges that a transaction's discards have lost, for `sweep` to read again should their cause go. */
export class Losses {
  private readonly marks = new Map<string, Mark>();

  add(cause: Cause, { ranges, first_posted, last_posted }: Whereabouts): void {
    for (const [group_id, numbering, spans] of ranges) {
      for (const [from, to] of spans) {
        const stretch = Math.floor(from / ARTICLES_PER_MARK);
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
    return insertRows(trx, 'lost_ranges', inKeyOrder(this.marks), (conflict) =>
      conflict.columns(['cause', 'group_id', 'numbering', 'stretch']).doUpdateSet((eb) => {
        const outer = (end: 'least' | 'greatest', column: `${'first' | 'last'}_${'article' | 'posted'}`) =>
          eb.fn<number>(end, [`lost_ranges.${column}`, `excluded.${column}`]);
        return {
          first_article: outer('least', 'first_article'),
          last_article: outer('greatest', 'last_article'),
          first_posted: outer('least', 'first_posted'),
          last_posted: outer('greatest', 'last_posted'),
          version: eb('lost_ranges.version', '+', 1),
          marked_at: NOW,
        };
      }),
    );
  }
}

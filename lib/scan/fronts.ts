import type { Group } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import type { Purpose } from '../db/tables/jobs.ts';
import type { Header } from '../formats/overview.ts';
import type { OpenGroup } from '../headers/open-group.ts';
import { timeAtEnd } from '../headers/times.ts';
import type { Span } from '../releases/spans.ts';

export const NO_GAP = { crossed: 0, longestStride: Infinity };

/** Where a scan is eating into a group: upwards through new posts, or downwards through the backfill. */
export class Front {
  readonly open: OpenGroup;
  readonly direction: 'new' | 'backfill';
  /** What has not been asked for yet. */
  readonly left: Span;
  /** How many numbers in a row have turned out to be empty, and the longest stride worth trying from here. */
  gap = NO_GAP;
  /** A span could not be read, so the cursor must not pass those behind it. */
  isCut = false;

  constructor(open: OpenGroup, direction: Front['direction'], left: Span) {
    this.open = open;
    this.direction = direction;
    this.left = left;
  }

  get purpose(): Purpose {
    return this.direction === 'new' ? 'headers' : 'backfill';
  }

  get size(): number {
    return Math.max(0, this.left[1] - this.left[0] + 1);
  }

  /** The next `length` numbers, or as many as are left. */
  peek(length: number): Span {
    const [from, to] = this.left;
    return this.direction === 'new' ? [from, Math.min(to, from + length - 1)] : [Math.max(from, to - length + 1), to];
  }

  take(length: number): Span {
    const span = this.peek(length);
    if (this.direction === 'new') this.left[0] = span[1] + 1;
    else this.left[1] = span[0] - 1;
    return span;
  }

  /** Moves the group's cursor past a span. False if the group has been renumbered meanwhile, and so not moved. */
  async pass(trx: Db, [from, to]: Span, headers: Header[]): Promise<boolean> {
    const { group, askedAt, marks } = this.open;
    const [first, last, newest] = [timeAtEnd(headers, 'first'), timeAtEnd(headers, 'last'), headers.at(-1)];
    const changes: Partial<Group> = this.direction === 'new' ? { high: to } : { low: from };
    if (first !== null && last !== null) {
      changes.low_time = this.direction === 'new' ? (group.low_time ?? first) : first;
      changes.high_time = Math.max(group.high_time ?? 0, Math.min(last, askedAt));
    }
    if (newest && newest.number > (group.anchor_number ?? 0)) {
      Object.assign(changes, { anchor_number: newest.number, anchor_id: newest.messageId });
    }
    if (this.direction === 'new' && to === marks?.[1]) changes.caught_up_at = askedAt;
    return saveCursors(trx, group, changes);
  }
}

async function saveCursors(db: Db, group: Group, changes: Partial<Group>): Promise<boolean> {
  Object.assign(group, changes);
  const { numUpdatedRows } = await db
    .updateTable('newsgroups')
    .set(changes)
    .where('id', '=', group.id)
    .where('numbering', '=', group.numbering)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

/** A group's two fronts. A first scan starts at the newest article, so that all it has to do is backfill. */
export async function frontsOf(db: Db, open: OpenGroup, { save }: { save: boolean }): Promise<Front[]> {
  const { group, marks, askedAt, locator } = open;
  if (!marks) {
    if (save) await saveCursors(db, group, { caught_up_at: askedAt });
    return [];
  }
  const [serverLow, serverHigh] = marks;
  const high = group.high ?? serverHigh;
  const low = group.low ?? high + 1;
  const floor = Math.max(serverLow, group.floor ?? (group.since > 0 ? await locator.firstAt(group.since) : 0));
  const caught_up_at = high >= serverHigh ? askedAt : group.caught_up_at;
  if (save) await saveCursors(db, group, { floor, low, high, server_high: serverHigh, caught_up_at });
  return [
    new Front(open, 'new', [Math.max(high + 1, serverLow), serverHigh]),
    new Front(open, 'backfill', [floor, low - 1]),
  ];
}

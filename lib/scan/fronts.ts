import type { Group } from '../db/groups.ts';
import type { Purpose } from '../db/tables/jobs.ts';
import type { Header } from '../formats/overview.ts';
import { missingIn } from '../headers/gaps.ts';
import type { OpenGroup } from '../headers/open-group.ts';
import { BATCH_ARTICLES } from '../headers/overviews.ts';
import { type Edges, timeAtEnd } from '../headers/times.ts';
import { lengthOf, type Span } from '../releases/spans.ts';
import { HOUR } from '../units.ts';

const NOT_EMPTY = { crossed: 0, longestStride: Infinity };

/** Posts of this age are new, even to a first scan, and rows may still reach the overview between them. */
const NEW_SECONDS = HOUR;
/** A first scan reads this many to see how new a group's posts are. */
const FIRST_LOOK = 200;
/** Rows are taken to be late within the first of these distances from the high mark, and never beyond the second. */
const [ALWAYS_LATE, NEVER_LATE] = [1000, 200_000];

/** Where a scan is eating into a group: upwards through new posts, or downwards through the backfill. */
export class Front {
  readonly open: OpenGroup;
  readonly direction: 'new' | 'backfill';
  /** What has not been asked for yet. */
  readonly left: Span;
  /** How many numbers in a row have turned out to be empty, and the longest stride worth trying from here. */
  empty = NOT_EMPTY;
  private isFirstLook: boolean;

  constructor(open: OpenGroup, direction: Front['direction'], left: Span) {
    this.open = open;
    this.direction = direction;
    this.left = left;
    this.isFirstLook = direction === 'backfill' && left[1] === open.marks?.[1];
  }

  get purpose(): Purpose {
    const { group, askedAt } = this.open;
    const isNew = this.direction === 'new' || this.isFirstLook || (group.low_time ?? 0) > askedAt - NEW_SECONDS;
    return isNew ? 'headers' : 'backfill';
  }

  get size(): number {
    return Math.max(0, lengthOf(this.left));
  }

  /** How many numbers to ask for next. */
  get batch(): number {
    return Math.min(this.size, this.isFirstLook ? FIRST_LOOK : BATCH_ARTICLES);
  }

  /** What is known of the times around the span that is next to be passed. */
  get edges(): Edges {
    const { low_time, high_time } = this.open.group;
    return this.direction === 'new' ? { previous: high_time, next: null } : { previous: null, next: low_time };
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
    this.isFirstLook = false;
    return span;
  }

  /** Moves the group's cursors past a span. They are stored with its headers. */
  pass(span: Span, headers: Header[]): void {
    const { group, askedAt, marks } = this.open;
    const [first, last, newest] = [timeAtEnd(headers, 'first'), timeAtEnd(headers, 'last'), headers.at(-1)];
    const changes: Partial<Group> = this.direction === 'new' ? { high: span[1] } : { low: span[0] };
    if (first !== null && last !== null) {
      changes.low_time = this.direction === 'new' ? (group.low_time ?? first) : first;
      changes.high_time = Math.max(group.high_time ?? 0, Math.min(last, askedAt));
    }
    if (newest && newest.number > (group.anchor_number ?? 0)) {
      Object.assign(changes, { anchor_number: newest.number, anchor_id: newest.messageId });
    }
    if (this.direction === 'new' && span[1] === marks?.[1]) changes.caught_up_at = askedAt;
    Object.assign(group, changes);
    this.empty = newest ? NOT_EMPTY : { ...this.empty, crossed: this.empty.crossed + lengthOf(span) };
  }

  /** The numbers of a span that was passed whose rows may only be late. */
  lateIn([from, to]: Span, headers: Header[]): Span[] {
    const { marks } = this.open;
    if (headers.length > to - from) return [];
    const start = Math.max(from, marks![1] - NEVER_LATE, Math.min(this.newFrom(headers), marks![1] - ALWAYS_LATE));
    return start > to ? [] : missingIn([[start, to]], headers);
  }

  /** The number from which on a span that was passed has new posts. */
  private newFrom(headers: Header[]): number {
    const { low_time, high_time } = this.open.group;
    const since = (high_time ?? 0) - NEW_SECONDS;
    if (this.direction === 'new' || (low_time ?? Infinity) >= since) return 0;
    return headers.findLast(({ time }) => time < since)?.number ?? Infinity;
  }
}

/** Sets a group's cursors for this scan, and gives its fronts. A first scan starts at the newest article. */
export async function frontsOf(open: OpenGroup): Promise<Front[]> {
  const { group, marks, askedAt, locator } = open;
  if (!marks) {
    group.caught_up_at = askedAt;
    return [];
  }
  const [serverLow, serverHigh] = marks;
  // A mark that falls may have been too high before, and then the numbers above the newest article are still to come.
  const high = serverHigh < (group.high ?? 0) ? (group.anchor_number ?? group.high!) : (group.high ?? serverHigh);
  const low = group.low ?? high + 1;
  const floor = Math.max(serverLow, group.since > 0 ? (group.floor ?? (await locator.firstAt(group.since))) : 0);
  const caught_up_at = high >= serverHigh ? askedAt : group.caught_up_at;
  Object.assign(group, { floor, low, high, server_high: serverHigh, caught_up_at });
  const fronts = [
    new Front(open, 'new', [Math.max(high + 1, serverLow), serverHigh]),
    new Front(open, 'backfill', [floor, low - 1]),
  ];
  return fronts.filter(({ size }) => size > 0);
}

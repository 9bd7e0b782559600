import { anyOf, anyText } from '../../db/bulk.ts';
import { type DailyCounter, today } from '../../db/counters.ts';
import { groupProgress, type GroupProgress } from '../../db/groups.ts';
import type { Db } from '../../db/schema.ts';
import { idOf } from '../../lists.ts';
import { HOUR, nowSeconds } from '../../units.ts';
import { historyDays } from './days.ts';

/** A burst of posts puts a group behind for a while; this is more than a burst. */
const MAX_BEHIND = 6 * HOUR;

/** Articles with a name in their subject; with a random one; shreds that can be put in order; and shreds that cannot. */
export const ARTICLE_KINDS = ['plain', 'obfuscated', 'shredded', 'hopeless'] as const;
export type ArticleKind = (typeof ARTICLE_KINDS)[number];

interface GroupLag extends GroupProgress {
  behindSeconds: number | null;
}

export interface GroupStatus extends GroupLag {
  headersToday: number;
  /** Posts that are no binaries, or could not be read. */
  skippedToday: number;
  /** Releases of dropped classes. */
  garbageToday: number;
  listedToday: number;
  /** Its articles of each kind, over the days of the history. */
  articles: Record<ArticleKind, number>;
}

export interface Groups {
  groups: GroupStatus[];
  /** How many are scanned, which can be more than `groups` has. */
  groupCount: number;
  /** How many are far behind. `groups` has the worst of them. */
  laggingCount: number;
}

/** Which groups to tell of, where not all: the furthest behind come first, then the busiest. */
export interface GroupWindow {
  offset: number;
  limit: number;
}

export const isLagging = ({ behindSeconds }: GroupLag): boolean => (behindSeconds ?? 0) > MAX_BEHIND;

async function within(db: Db, groups: GroupLag[], { offset, limit }: GroupWindow): Promise<GroupLag[]> {
  const busiest = await db
    .selectFrom('counters')
    .select(['group_id', 'value'])
    .where('day', '=', today())
    .where('name', '=', 'headers')
    .orderBy('value', 'desc')
    .orderBy('group_id')
    .limit(offset + limit)
    .execute();
  const headers = new Map(busiest.map(({ group_id, value }) => [group_id, value]));
  const lag = (group: GroupLag): number => (isLagging(group) ? group.behindSeconds! : 0);
  return groups
    .toSorted((a, b) => lag(b) - lag(a) || (headers.get(b.id) ?? 0) - (headers.get(a.id) ?? 0))
    .slice(offset, offset + limit);
}

type Sums = (group: GroupLag, name: DailyCounter) => number;

async function sums(db: Db, groups: GroupLag[], days: number[], names: DailyCounter[]): Promise<Sums> {
  const rows = await db
    .selectFrom('counters')
    .select((eb) => ['group_id', 'name', eb.cast<number>(eb.fn.sum('value'), 'bigint').as('sum')])
    .where('day', '=', anyOf(days))
    .where('name', '=', anyText(names))
    .where('group_id', '=', anyOf(groups.map(idOf)))
    .groupBy(['group_id', 'name'])
    .execute();
  const byKey = new Map(rows.map(({ group_id, name, sum }) => [`${group_id} ${name}`, sum]));
  return ({ id }, name) => byKey.get(`${id} ${name}`) ?? 0;
}

export async function loadGroupStatus(db: Db, window?: GroupWindow): Promise<Groups> {
  const now = nowSeconds();
  const all = (await groupProgress(db)).map((group) => ({
    ...group,
    behindSeconds: group.scannedUntil === null ? null : Math.max(0, now - group.scannedUntil),
  }));
  const shown = window ? await within(db, all, window) : all;
  const ofToday = await sums(db, shown, [today()], ['headers', 'skipped', 'garbage', 'listed']);
  const lately = await sums(
    db,
    shown,
    historyDays(),
    ARTICLE_KINDS.map((kind) => `${kind}-articles` as const),
  );
  return {
    groups: shown.map((group) => ({
      ...group,
      headersToday: ofToday(group, 'headers'),
      skippedToday: ofToday(group, 'skipped'),
      garbageToday: ofToday(group, 'garbage'),
      listedToday: ofToday(group, 'listed'),
      articles: {
        plain: lately(group, 'plain-articles'),
        obfuscated: lately(group, 'obfuscated-articles'),
        shredded: lately(group, 'shredded-articles'),
        hopeless: lately(group, 'hopeless-articles'),
      },
    })),
    groupCount: all.length,
    laggingCount: all.filter(isLagging).length,
  };
}

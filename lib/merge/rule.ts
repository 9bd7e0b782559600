import { type Expression, sql, type SqlBool } from 'kysely';
import type { Db } from '../db/schema.ts';
import type { Task } from '../db/tables/jobs.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import { groupBy } from '../lists.ts';
import { REPOST_SECONDS } from '../releases/draft.ts';
import { type Family, postedFrom, postedUntil } from '../releases/family.ts';
import type { Release } from '../releases/release.ts';
import { gapBetween, type Span } from '../releases/spans.ts';
import { isStretch } from '../releases/stretch.ts';
import { HOUR, MINUTE } from '../units.ts';

/** No rule joins what was posted further apart than this. */
export const WINDOW_SECONDS = REPOST_SECONDS;

/** A longer pause ends a posting. */
export const PAUSE_SECONDS = 10 * MINUTE;

export interface Joining {
  /** The families to become one. */
  join: Family[];
  /** The one that the others go into. By default, the one with the most files. */
  into?: Family;
  /** Where it is not the rule's own. */
  via?: MergeRule;
  evidence: string;
}

/** What a rule makes of a lead. Fewer than two families to join is no merge. */
export interface JoinPlan extends Joining {
  /** The releases that a guard keeps out. */
  apart: { id: number; reason: string }[];
  /** Once this merge is made, the lead may hold another. */
  hasMore?: boolean;
}

/** Releases that may belong together. The planner is pure, and is given their families once those are locked. */
export interface Lead {
  /** The queued release that it came from. */
  seed: number;
  ids: number[];
  plan: (families: Map<number, Family>) => JoinPlan;
}

export interface JoinRule {
  /** The queue that it works off. */
  task: Task;
  via: MergeRule;
  /** Looks around queued releases, by index and within limits. */
  leads: (db: Db, seeds: number[]) => Promise<Lead[]>;
}

export const NO_PLAN: JoinPlan = { join: [], evidence: '', apart: [] };

export function leaveApart(id: number, reason: string): JoinPlan {
  return { ...NO_PLAN, apart: [{ id, reason }] };
}

/**
 * A stretch may hold several uploads, and only its files are joined. An NZB is a whole upload already, and a stranger's
 * could bring any articles into a good release.
 */
export const mayJoin = ({ root }: Family): boolean => !root.imported && !isStretch(root);

type Pointing = Pick<Release, 'id' | 'merged_into'>;

export const rootIdOf = ({ id, merged_into }: Pointing): number => merged_into ?? id;

/** Whether these releases are of more than one family, so that there is something to plan. */
export const areSeveral = (releases: Pointing[]): boolean => new Set(releases.map(rootIdOf)).size > 1;

/** The first of each kind. */
export function oneOfEach<T>(items: T[], kindOf: (item: T) => unknown): T[] {
  return [...groupBy(items, kindOf).values()].map(([first]) => first!);
}

/** Seeds that are alike and posted within the same hour lead to the same releases, so only one is followed. */
export const hourOf = (time: number): number => Math.floor(time / HOUR);

export function isWithinWindow(time: Expression<number>, of: Expression<number>): Expression<SqlBool> {
  return sql`${time} between ${of} - ${WINDOW_SECONDS} and ${of} + ${WINDOW_SECONDS}`;
}

export const timesOf = (family: Family): Span => [postedFrom(family), postedUntil(family)];

/** The time between two families' posts. */
export const timeBetween = (a: Family, b: Family): number => gapBetween(timesOf(a), timesOf(b));

export const hasRepeats = <T>(items: T[]): boolean => new Set(items).size < items.length;

/** Puts items in the order of their posting, and splits them wherever nothing was posted for longer than `pause`. */
export function splitAtPauses<T>(items: T[], pause: number, spanOf: (item: T) => Span): T[][] {
  const postings: T[][] = [];
  let until = -Infinity;
  for (const item of items.toSorted((a, b) => spanOf(a)[0] - spanOf(b)[0])) {
    const [first, last] = spanOf(item);
    if (first - until > pause) postings.push([]);
    postings.at(-1)!.push(item);
    until = Math.max(until, last);
  }
  return postings;
}

/** A release as it is under its family's lock. */
export function releaseIn(families: Map<number, Family>, id: number): Release | undefined {
  return families.get(id)?.members.find((member) => member.id === id);
}

/** The families of these releases, each once. */
export function familiesOf(ids: number[], families: Map<number, Family>): Family[] {
  return [...new Set(ids.flatMap((id) => families.get(id) ?? []))];
}

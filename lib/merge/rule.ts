import type { Db } from '../db/schema.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import type { Family } from '../releases/family.ts';
import { HOUR } from '../units.ts';

/** The par2 and stem rules join only what was posted within this time. */
export const WINDOW_SECONDS = 48 * HOUR;

/** Seeds that are alike and posted within the same stretch lead to the same releases, so only one is followed. */
export const SAME_LEAD_SECONDS = HOUR;

export interface Joining {
  /** The families to become one. */
  join: Family[];
  /** The one that the others go into. By default, the one with the most files. */
  into?: Family;
  evidence: string;
}

/** What a rule makes of a lead. Fewer than two families to join is no merge. */
export interface Plan extends Joining {
  /** The releases that a guard keeps out. */
  apart: { id: number; reason: string }[];
}

/** Releases that may belong together. The planner is pure, and is given their families once those are locked. */
export interface Lead {
  /** The queued release that it came from. */
  seed: number;
  ids: number[];
  plan: (families: Map<number, Family>) => Plan;
}

export interface Rule {
  via: MergeRule;
  /** Looks around queued releases, by index and within limits. */
  leads: (db: Db, seeds: number[]) => Promise<Lead[]>;
}

export const NO_PLAN: Plan = { join: [], evidence: '', apart: [] };

export function leaveApart(id: number, reason: string): Plan {
  return { ...NO_PLAN, apart: [{ id, reason }] };
}

/** The families of these releases, each once. */
export function familiesOf(ids: number[], families: Map<number, Family>): Family[] {
  return [...new Set(ids.flatMap((id) => families.get(id) ?? []))];
}

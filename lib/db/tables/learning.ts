import type { Generated } from 'kysely';
import type { Leased } from './jobs.ts';

/**
 * `spared` (a named file's neighbour) and `sampled` wait whatever the verdicts say. `merged` has handed its climb to
 * the release that it went into.
 */
export type ClimbState = 'waiting' | 'spared' | 'sampled' | 'merged' | 'named' | 'unnamed' | 'discarded' | 'blocked';
export type Verdict = 'unexplored' | 'open' | 'dropped';

/** A rule set without `format` has format 1, the only one so far. */
export interface RuleSet {
  format?: 1;
  droppedClasses: number[];
}

interface RecordColumns {
  climbs: Generated<number>;
  names: Generated<number>;
  recent_climbs: Generated<number>;
  recent_names: Generated<number>;
  verdict: Generated<Verdict>;
}

export interface LearningTables {
  pending_releases: Leased & {
    release_id: number;
    since: Generated<Date>;
    posted_at: number | null;
    state: ClimbState;
    target_bytes: number;
    neighbourhood: number | null;
    klass: number | null;
    class_version: number | null;
    fetched: Generated<boolean>;
    counted: Generated<number>;
  };
  pending_classes: RecordColumns & {
    klass: number;
    waiting: Generated<number>;
    bytes: Generated<number>;
  };
  pending_signatures: RecordColumns & { signature: string; seen_at: Generated<Date> };
  rule_sets: { version: number; published_at: Generated<Date>; rules: RuleSet };
  lost_ranges: {
    cause: string;
    group_id: number;
    numbering: number;
    stretch: number;
    first_article: number;
    last_article: number;
    first_posted: number;
    last_posted: number;
    version: Generated<number>;
    marked_at: Generated<Date>;
  };
}

import type { Generated } from 'kysely';

export type MergeRule = 'counter' | 'par2' | 'stem' | 'sidecar' | 'volumes' | 'repost' | 'bridge' | 'nzb' | 'operator';

export interface MergeTables {
  fold_candidates: {
    release_id: number;
    posted_at: number;
    stored_at: Generated<Date>;
    poster_hash: number;
  };
  volume_sets: { release_id: number; posted_at: number; stored_at: Generated<Date>; title_hash: number };
  release_merges: {
    id: Generated<number>;
    target_id: number;
    merged_at: Generated<Date>;
    undone_at: Date | null;
    via: MergeRule;
    evidence: string;
    /** For each family that went in, the ids of its members, the root first. */
    moved: { version: 2; families: number[][] };
  };
}

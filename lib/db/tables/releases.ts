import type { Generated } from 'kysely';
import type { MergeRule } from './merges.ts';

export interface ReleaseTables {
  releases: {
    id: Generated<number>;
    first_posted: number;
    last_posted: number;
    merged_into: number | null;
    poster_hash: number;
    file_total: number;
    chunked: boolean;
    imported: Generated<boolean>;
    key: Buffer;
    poster: string;
    files: string;
    ranges: string;
    subject_name: string | null;
    merged_via: MergeRule | null;
    kept_apart: number[] | null;
    rejected_names: string[] | null;
  };
  chunks: { release_id: number; id: Generated<number>; data: Buffer };
  unsettled: { release_id: number; first_posted: number; last_posted: number; group_id: number };
}

import type { Generated } from 'kysely';
import type { ShredTarget } from '../../shreds/targets.ts';
import type { MergeRule } from './merges.ts';

/** What a stretch of shreds has beyond a release's columns. Its release has a file for each target. */
export interface Stretch {
  version: 1;
  stream: string;
  articles: number;
  bytes: number;
  targets: ShredTarget[];
  /** How many files `assemble` has made of it. Null until then, and again once more of it has been read. */
  files: number | null;
}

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
    stretch: Stretch | null;
  };
  assembled_files: { release_id: number; message_id: string };
  shred_answers: { release_id: number; message_id: string; answer: string };
  chunks: { release_id: number; id: Generated<number>; data: Buffer };
  unsettled: { release_id: number; first_posted: number; last_posted: number; group_id: number };
}

import type { Generated } from 'kysely';
import type { Encryption, Kind } from '../../formats/contents.ts';
import type { Leased } from './jobs.ts';

export type TargetKind = 'par2' | 'archive' | 'lone' | '7z-tail';

export type ProbeOutcome = 'read' | 'missing' | 'corrupt';

export interface ProbeTables {
  probe_candidates: Leased & {
    release_id: number;
    bytes: number;
    readable: boolean;
    urgent: Generated<boolean>;
    posted_at: Generated<number>;
    message_id: string;
  };
  missed_probes: { release_id: number; retry_at: Date; retries: Generated<number> };
  inspections: {
    release_id: number;
    file: number;
    part: number;
    probed_at: Generated<Date>;
    bytes: number;
    target: TargetKind;
    outcome: ProbeOutcome;
    yenc_name: string | null;
    yenc_size: number | null;
    hash: Buffer | null;
    stem: string | null;
    kind: Kind | null;
    encrypted: Encryption | null;
    set_id: Buffer | null;
    listing: string | null;
  };
  file_hashes: {
    release_id: number;
    size: number;
    posted_at: number;
    stored_at: Generated<Date | null>;
    file: number;
    group_id: number;
    hash: Buffer;
  };
  par2_sets: {
    release_id: number;
    posted_at: number;
    stored_at: Generated<Date>;
    file_count: number | null;
    group_id: number;
    recovery: boolean;
    set_id: Buffer;
  };
  par2_files: { size: number; set_id: Buffer; file_id: Buffer; hash: Buffer; name: string };
}

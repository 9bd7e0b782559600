import type { Generated, Kysely, Selectable } from 'kysely';
import type { Encryption, Kind } from '../formats/listing.ts';

export type MergeRule = 'counter' | 'par2' | 'stem' | 'sidecar';
export type TargetKind = 'par2' | 'archive' | 'lone' | '7z-tail';
/** Strongest first. */
export type NameSource = 'operator' | 'subject' | 'par2' | 'listing' | 'yenc' | 'twin';
export type Hidden = 'blocked' | 'unsettled' | 'unnamed' | 'unread' | 'no-payload' | 'encrypted' | 'incomplete';
/** `spared` waits whatever the verdicts say. `merged` has handed its climb to the release it went into. */
export type ClimbState = 'waiting' | 'spared' | 'merged' | 'named' | 'unnamed' | 'discarded' | 'blocked';
export type Verdict = 'unexplored' | 'open' | 'dropped';
export type Task = 'counter' | 'par2' | 'stem' | 'twin' | 'name';

interface Leased {
  due_at: Date | null;
  lease: number | null;
}

interface TrackRecord {
  climbs: Generated<number>;
  names: Generated<number>;
  recent_climbs: Generated<number>;
  recent_names: Generated<number>;
  verdict: Generated<Verdict>;
}

/** The tables of `sql/`, which has the comments. A test holds the two in step. */
export interface Schema {
  newsgroups: {
    id: Generated<number>;
    name: string;
    active: Generated<boolean>;
    since: Generated<number>;
    floor: number | null;
    low: number | null;
    high: number | null;
    low_time: number | null;
    high_time: number | null;
    server_high: number | null;
    caught_up_at: number | null;
    numbering: Generated<number>;
    server: string | null;
    anchor_number: number | null;
    anchor_id: string | null;
  };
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
    given_name: string | null;
    rejected_names: string[] | null;
    twin_name: string | null;
    twin_hash: Buffer | null;
  };
  chunks: { release_id: number; id: Generated<number>; data: Buffer };
  catalog: {
    release_id: number;
    posted_at: number;
    bytes: number;
    payload_bytes: number;
    stored_at: Generated<Date>;
    listed_at: Date | null;
    files: number;
    completeness: number;
    category: number;
    encrypted: boolean;
    source: 'subject' | 'weak-stem' | 'import';
    name: string | null;
    name_source: NameSource | null;
    inner_name: string | null;
    hidden: Hidden | null;
  };
  search_terms: { release_id: number; since: Date; term: string };
  unsettled: { release_id: number; first_posted: number; last_posted: number; group_id: number };
  pending_releases: Leased & {
    release_id: number;
    since: Generated<Date>;
    posted_at: number | null;
    state: ClimbState;
    target_bytes: number;
    crowd: number | null;
    klass: number | null;
    class_version: number | null;
    fetched: Generated<boolean>;
    counted: Generated<number>;
  };
  probe_candidates: Leased & { release_id: number; bytes: number; readable: boolean; message_id: string };
  inspections: {
    release_id: number;
    file: number;
    part: number;
    probed_at: Generated<Date>;
    bytes: number;
    target: TargetKind;
    outcome: 'read' | 'missing' | 'corrupt';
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
  tasks: Leased & { release_id: number; version: Generated<number>; task: Task };
  fold_candidates: {
    release_id: number;
    posted_at: number;
    stored_at: Generated<Date>;
    poster_hash: number;
    version: Generated<number>;
    due: Generated<boolean>;
  };
  release_merges: {
    id: Generated<number>;
    target_id: number;
    merged_at: Generated<Date>;
    undone_at: Date | null;
    via: MergeRule;
    evidence: string;
    moved: string;
  };
  pending_classes: TrackRecord & {
    klass: number;
    waiting: Generated<number>;
    bytes: Generated<number>;
    checks: Generated<number>;
    locked: Generated<number>;
  };
  pending_signatures: TrackRecord & { signature: string; seen_at: Generated<Date> };
  rule_sets: { version: number; published_at: Generated<Date>; rules: { droppedClasses: number[] } };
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
  blocks: { id: Generated<number>; kind: 'poster' | 'subject' | 'release'; pattern: string; added_at: Generated<Date> };
  troubles: {
    task: string;
    release_id: number;
    attempts: number;
    retry_at: Date | null;
    failed_at: Generated<Date>;
    error: string;
  };
  counters: { day: number; name: string; group_id: number; value: number };
  job_runs: { verb: string; ended_at: Date; seconds: number; done: number; stopped: string; message: string | null };
  connection_slots: { lease: number; held: number; joined_at: Generated<Date>; expires_at: Date };
  memos: { name: string; value: string };
}

export type Db = Kysely<Schema>;
export type Table = keyof Schema;
export type Row<T extends Table> = Selectable<Schema[T]>;

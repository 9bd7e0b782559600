import type { Generated } from 'kysely';
import type { Leased } from './jobs.ts';

/** Who says something of a release: the operator, an imported NZB, a posted NZB, a spot, or a hash twin. */
export type ClaimSource = 'operator' | 'import' | 'nzb' | 'spot' | 'twin';
export type NameSource = ClaimSource | 'subject' | 'par2' | 'listing' | 'yenc' | 'video-title' | 'label';

/** Why a release is not listed. */
export const HIDDEN_REASONS = [
  'blocked',
  'by-hand',
  'withdrawn',
  'unsettled',
  'unnamed',
  'unread',
  'no-payload',
  'program',
  'encrypted',
  'incomplete',
  'gone',
  'unchecked',
  'unopened',
] as const;
export type Hidden = (typeof HIDDEN_REASONS)[number];

export interface FactTables {
  claims: {
    release_id: number;
    made_at: Generated<Date>;
    category: number | null;
    articles: number | null;
    listed: boolean | null;
    source: ClaimSource;
    evidence: string;
    name: string | null;
    password: string | null;
  };
  checks: Leased & {
    release_id: number;
    checked_at: Date | null;
    rounds: Generated<number>;
    asked: Generated<number>;
    missing: Generated<number>;
    gone: Generated<boolean>;
    dead: Generated<number[]>;
  };
  deleted_releases: { first_posted: number; last_posted: number; key: Buffer; files: number[] };
  deleted_articles: { hash: number };
  blocks: { id: Generated<number>; kind: 'poster' | 'subject' | 'release'; pattern: string; added_at: Generated<Date> };
}

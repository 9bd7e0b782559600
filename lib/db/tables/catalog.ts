import type { Generated } from 'kysely';
import type { Hidden, NameSource } from './facts.ts';

export interface CatalogTables {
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
    feed_at: Date;
    poster: string;
    needs_password: boolean | null;
    terms: string[];
    new_terms: string[] | null;
    terms_version: number;
  };
  search_terms: { release_id: number; since: Date; term: string };
}

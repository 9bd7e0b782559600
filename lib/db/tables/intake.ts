import type { Generated } from 'kysely';

/** `adult` waits for SPOTNET_ADULT. `missing` is put off until `due_at`, since no provider had its articles. */
export type OfferState = 'waiting' | 'adult' | 'missing' | 'done';

export interface IntakeTables {
  marks: { mark: number; release_id: number };
  former_ids: { id: number; release_id: number };
  offers: {
    posted_at: number;
    stored_at: Generated<Date>;
    due_at: Date | null;
    attempts: Generated<number>;
    message_id: string;
    source: 'nzb' | 'spot' | 'parts';
    state: OfferState;
    title: string;
    category: string | null;
    password: string | null;
    signer: string | null;
    /** `release` is the one that the parts are for, or that has the posted file's further articles. */
    articles: { version: 1; parts: { part: number; messageId: string; bytes: number }[]; release?: number } | null;
    error: string | null;
  };
  spot_removals: { posted_at: number; spot_id: string; signer: string };
}

import type { Generated } from 'kysely';

/** `late`: missing near the high mark. `vanished`: seen once, and missing when read again. `refused`: met with an error. */
export type GapCause = 'late' | 'vanished' | 'refused';

export interface GroupTables {
  overview_gaps: {
    first_article: number;
    last_article: number;
    posted_at: number;
    found_at: Generated<Date>;
    due_at: Generated<Date>;
    group_id: number;
    numbering: number;
    attempts: Generated<number>;
    cause: GapCause;
    holes: number[];
    error: string | null;
  };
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
}

import type { Generated } from 'kysely';

export interface GroupTables {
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

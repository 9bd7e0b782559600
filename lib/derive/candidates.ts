import { deleteRows, upsertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import type { Leased } from '../db/tables/jobs.ts';
import type { Assessed, Assessment } from '../releases/assess.ts';
import { type Family, postedUntil } from '../releases/family.ts';
import { nextTarget } from '../releases/ladder.ts';

type Candidate = Omit<Row<'probe_candidates'>, keyof Leased>;

/** Listed, or about to be. */
const OFFERED: (Hidden | null)[] = [null, 'unread', 'unopened', 'unchecked'];

function candidateFor(family: Family, { catalogued, target, need, hidden }: Assessment): Candidate | undefined {
  if (!family.settled || !catalogued || !target) return undefined;
  return {
    release_id: family.id,
    message_id: target.article.messageId,
    bytes: target.article.bytes,
    readable: need !== 'name',
    urgent: OFFERED.includes(hidden) && nextTarget(family, 'check') !== null,
    posted_at: postedUntil(family),
  };
}

/** Keeps the next target of each settled family in the catalog in the queue of candidates. */
export async function updateCandidates(trx: Db, assessed: Assessed[]): Promise<void> {
  const gone: number[] = [];
  const changed: Candidate[] = [];
  for (const { family, assessment } of assessed) {
    const [before, after] = [family.candidate, candidateFor(family, assessment)];
    if (before && !after) gone.push(family.id);
    if (after && (Object.keys(after) as (keyof Candidate)[]).some((key) => before?.[key] !== after[key]))
      changed.push(after);
  }
  await deleteRows(trx, 'probe_candidates', gone);
  await upsertRows(trx, 'probe_candidates', ['release_id'], changed);
}

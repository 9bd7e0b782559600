// An archive is not listed until `probe` has looked into it. Where nothing ever probes, there is no look to wait for.
import { recall, remember } from '../db/memos.ts';
import type { Db } from '../db/schema.ts';
import type { Job } from '../jobs/job.ts';
import type { Assessed } from './assess.ts';

const PROBED = 'probed';

/** Says that `probe` works on this store. */
export async function expectProbes({ db, dryRun }: Job): Promise<void> {
  if (!dryRun && !(await recall(db, PROBED))) await remember(db, PROBED, true);
}

const isUnopened = ({ assessment }: Assessed): boolean => assessment.hidden === 'unopened';

/** These assessments, with the unopened archives listed if `probe` has never worked on this store. */
export async function listUnlessProbing(trx: Db, assessed: Assessed[]): Promise<Assessed[]> {
  if (!assessed.some(isUnopened) || (await recall(trx, PROBED))) return assessed;
  return assessed.map((each) =>
    isUnopened(each) ? { ...each, assessment: { ...each.assessment, hidden: null } } : each,
  );
}

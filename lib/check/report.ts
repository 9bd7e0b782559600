import type { Job } from '../jobs/job.ts';
import type { Family } from '../releases/family.ts';
import { formatCount, formatTime, plural } from '../units.ts';
import type { Checked } from './postings.ts';

/** Counts what a check has changed, and tells of that, or `onRequest` of what it found. */
export function reportCheck(
  job: Job,
  { family, verdict, asked, missing, dead }: Checked,
  { onRequest }: { onRequest: boolean },
): void {
  const wasGone = family.check?.gone ?? false;
  const change = { there: wasGone ? 'back' : null, gone: wasGone ? null : 'gone', unknown: 'not judged' }[verdict];
  if (change) job.count(change);
  if (!onRequest && (!change || verdict === 'unknown')) return;
  const meaning = {
    there: missing > 0 ? 'par2 can repair it' : 'it is there',
    gone: 'it is gone',
    unknown: 'it is not judged, since a provider is in doubt',
  }[verdict];
  const repost = dead.length > 0 && verdict === 'there' ? '; a repost is served' : '';
  const name = family.entry?.name ?? null;
  job.note({
    text: `${family.id}  ${name ?? '(unnamed)'}  ${formatCount(missing)} of ${plural(asked, 'article')} missing: ${meaning}${repost}`,
    release: family.id,
    name,
    verdict,
    asked,
    missing,
  });
}

export function reportPlan(job: Job, families: Family[]): void {
  for (const { id, entry, check } of families) {
    const last = check?.checked_at ? `last checked ${formatTime(+check.checked_at / 1000)} UTC` : 'never checked';
    job.note({ text: `${id}  ${entry?.name ?? '(unnamed)'}  ${last}`, release: id, name: entry?.name ?? null });
  }
}

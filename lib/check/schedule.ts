import type { CheckRecord } from '../releases/checks.ts';
import { DAY, HOUR, MINUTE } from '../units.ts';
import type { Checked } from './postings.ts';

/** The waits after each check in a row with the same verdict. The last holds from then on. */
const WAITS = {
  /** Many takedowns come within the hour, and most within days. */
  there: [HOUR, DAY, 6 * DAY, 30 * DAY],
  /** A 430 may pass. */
  gone: [HOUR, 4 * HOUR, DAY, 4 * DAY, 16 * DAY, 64 * DAY],
};
/** After a check that could not judge. */
const UNJUDGED_SECONDS = 15 * MINUTE;

/** The first check is quick, to keep up with a backfill, and so are the monthly ones, which a catalog has many of. */
export const isThorough = (last: CheckRecord | undefined): boolean =>
  !!last?.rounds && last.rounds < WAITS.there.length;

const after = (seconds: number): Date => new Date(Date.now() + 1000 * seconds);

/** A release's record after a check. One that could not judge leaves the last verdict standing. */
export function recordAfter(old: CheckRecord, { verdict, asked, missing, dead }: Checked): CheckRecord {
  if (verdict === 'unknown') return { ...old, lease: null, due_at: after(UNJUDGED_SECONDS) };
  const gone = verdict === 'gone';
  const rounds = gone === old.gone ? old.rounds + 1 : 1;
  const due_at = after(WAITS[verdict][rounds - 1] ?? WAITS[verdict].at(-1)!);
  return { ...old, lease: null, due_at, checked_at: new Date(), rounds, asked, missing, gone, dead };
}

import type { Purpose } from '../db/tables/jobs.ts';
import { sumOf } from '../lists.ts';
import type { Usage } from './usage.ts';

// How a day's allowance is shared out: each purpose leaves what those before it will need until midnight.

export interface Spending {
  dailyBytes: number;
  /** The share of the day that is still to come. */
  dayLeft: number;
  today: Pick<Usage, 'purpose' | 'bytes'>[];
  yesterday: Pick<Usage, 'purpose' | 'bytes'>[];
}

/** A purpose is expected to need what it took yesterday, within these shares of the allowance. */
const NEEDS = { headers: [0.1, 0.7], finishing: [0.1, 0.2] } as const;
/** Posts come in bursts, so this much of a day's need is kept until the day's very end. */
const LAST_RESERVE = 0.25;
/** Unnamed releases would take it all by morning, so this share of what they may have comes free only hour by hour. */
const PACED = 0.5;
/** Backfill and the sample stop this share short of the climbs, so that a new upload always finds room. */
const HEADROOM = 0.1;
/** Of what probes may have. */
const SAMPLE_SHARE = 0.1;

const bytesFor = (usage: Spending['today'], wanted: Purpose): number =>
  sumOf(usage, ({ purpose, bytes }) => (purpose === wanted ? bytes : 0));

/** How many bytes may be fetched for a purpose now. */
export function bytesLeft(purpose: Purpose, { dailyBytes, dayLeft, today, yesterday }: Spending): number {
  const needOf = (first: keyof typeof NEEDS): number => {
    const [least, most] = NEEDS[first];
    return Math.min(most * dailyBytes, Math.max(least * dailyBytes, bytesFor(yesterday, first)));
  };
  const ahead = Math.max(dayLeft, LAST_RESERVE);
  const spare = dailyBytes - needOf('headers') - needOf('finishing');

  const headers = dailyBytes - sumOf(today, ({ bytes }) => bytes);
  const finishing = headers - ahead * needOf('headers');
  const climbs = finishing - ahead * needOf('finishing') - PACED * dayLeft * spare;
  const backfill = climbs - HEADROOM * spare;
  const sample = Math.min(backfill, SAMPLE_SHARE * (dailyBytes - needOf('headers')) - bytesFor(today, 'sample'));
  return Math.max(0, Math.floor({ headers, finishing, climbs, backfill, sample }[purpose]));
}

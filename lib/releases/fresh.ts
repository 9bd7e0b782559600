import { DAY } from '../units.ts';

/** What is older than this when it is found is backfill: it is no news, and leaves the allowance to what is. */
export const FRESH_SECONDS = 3 * DAY;

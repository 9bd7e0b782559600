// What is set aside or put off, beside the items that have failed.
import type { Db } from '../db/schema.ts';
import { countOffers } from '../intake/offers.ts';
import { loadMissed } from '../probe/missed.ts';
import { plural } from '../units.ts';
import { formatDate } from './layout.ts';

export interface Held {
  kind: string;
  count: number;
  words: string;
  /** Otherwise a job comes back to it by itself, or it is the everyday loss of Usenet. */
  needsPerson: boolean;
}

export async function loadHeld(db: Db): Promise<Held[]> {
  const { releases, nextAt, lostRanges } = await loadMissed(db);
  const { missing } = await countOffers(db);
  const held: Held[] = [
    {
      kind: 'missing-nzbs',
      count: missing,
      words: `${plural(missing, 'posted NZB')} or ${missing === 1 ? 'spot' : 'spots'} could not be fetched from any provider`,
      needsPerson: false,
    },
    {
      kind: 'missed-probes',
      count: releases,
      words: `${plural(releases, 'release')} had an article missing or damaged when probed; the next try is at ${nextAt && formatDate(nextAt)} UTC`,
      needsPerson: false,
    },
    {
      kind: 'missed-ranges',
      count: lostRanges,
      words: `unnamed releases were given up in ${plural(lostRanges, 'range')} of articles, which the provider lacked`,
      needsPerson: true,
    },
  ];
  return held.filter(({ count }) => count > 0);
}

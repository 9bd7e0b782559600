// What is set aside or put off, beside the items that have failed.
import type { Db } from '../../db/schema.ts';
import { refusedRanges, type RefusedRanges } from '../../headers/gaps.ts';
import { countPutOff } from '../../intake/offers.ts';
import { sumOf } from '../../lists.ts';
import { loadMissed } from '../../probe/missed.ts';
import { DAY, plural } from '../../units.ts';
import { formatDate } from '../layout.ts';

export interface HeldWork {
  kind: string;
  count: number;
  words: string;
  /** Otherwise a job comes back to it by itself, or it is the everyday loss of Usenet. */
  needsPerson: boolean;
}

/** A range that the server has refused for this long is beyond what a person can do, and must not keep the alarm on. */
const REFUSAL_ALARM_SECONDS = 7 * DAY;
const MAX_GROUPS_NAMED = 3;

function refusedHeaders(refused: RefusedRanges[]): HeldWork {
  const count = sumOf(refused, ({ ranges }) => ranges);
  const places = refused
    .slice(0, MAX_GROUPS_NAMED)
    .map(({ group, from, to }) => `${group} ${from === to ? from : `${from}–${to}`}`);
  const where = `${places.join(', ')}${refused.length > places.length ? ' and more' : ''}`;
  return {
    kind: 'refused-ranges',
    count,
    words: `${plural(count, 'range')} of headers set aside, which the server refuses (${where}): ${refused[0]?.error}`,
    needsPerson: refused.some(({ since }) => Date.now() - +since < REFUSAL_ALARM_SECONDS * 1000),
  };
}

const nextTry = (at: Date | null): string =>
  at && +at > Date.now() ? `the next try is at ${formatDate(at)} UTC` : 'the next try is due';

export async function loadHeld(db: Db): Promise<HeldWork[]> {
  const { releases, nextAt, lostRanges } = await loadMissed(db);
  const offers = await countPutOff(db);
  const held: HeldWork[] = [
    refusedHeaders(await refusedRanges(db)),
    {
      kind: 'missing-nzbs',
      count: offers.count,
      words: `${plural(offers.count, 'NZB')} from posts or spots could not be fetched; ${nextTry(offers.nextAt)}`,
      needsPerson: false,
    },
    {
      kind: 'missed-probes',
      count: releases,
      words: `${plural(releases, 'release')} had an article missing or damaged when probed; ${nextTry(nextAt)}`,
      needsPerson: false,
    },
    {
      kind: 'missed-ranges',
      count: lostRanges,
      words: `unnamed releases were given up in ${plural(lostRanges, 'range')} of articles, which the provider lacked`,
      needsPerson: false,
    },
  ];
  return held.filter(({ count }) => count > 0);
}

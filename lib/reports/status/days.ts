import { anyOf, anyText } from '../../db/bulk.ts';
import { type DailyCounter, overAllGroups, today } from '../../db/counters.ts';
import type { Db, Row } from '../../db/schema.ts';
import { partition, sumOf } from '../../lists.ts';
import type { Usage } from '../../provider/usage.ts';
import { DAY, formatTime } from '../../units.ts';

export const HISTORY_DAYS = 14;

/** What happened on one day, in UTC. */
export interface Day {
  /** Such as `2026-03-14`. */
  date: string;
  headers: number;
  headerBytes: number;
  probes: number;
  probeBytes: number;
  missing: number;
  climbs: number;
  names: number;
  /** Unnamed releases that were given up without a probe, or not even stored. */
  unprobed: number;
  listed: number;
  spotsTaken: number;
  spotsRefused: number;
  pendingChange: number;
  /** The unnamed releases that were waiting at its end. */
  waiting: number;
}

/** Oldest first, ending with today. */
export function historyDays(): number[] {
  const first = today() - HISTORY_DAYS + 1;
  return Array.from({ length: HISTORY_DAYS }, (_, index) => first + index);
}

export function bytesOf(usage: Usage[]): Pick<Day, 'headerBytes' | 'probeBytes'> {
  const [headers, probes] = partition(usage, ({ purpose }) => purpose === 'headers' || purpose === 'backfill');
  return { headerBytes: sumOf(headers, ({ bytes }) => bytes), probeBytes: sumOf(probes, ({ bytes }) => bytes) };
}

const SHOWN = [
  'headers',
  'probes',
  'missing',
  'climbs',
  'names',
  'unprobed',
  'garbage',
  'listed',
  'spots-taken',
  'spots-refused',
  'pending',
] as const satisfies DailyCounter[];

function total(counters: Row<'counters'>[], name: (typeof SHOWN)[number]): number {
  return sumOf(counters, (row) => (row.name === name || row.name === overAllGroups(name) ? row.value : 0));
}

/** Reads no group's own counters, so the number of groups makes no difference. */
export async function loadDays(db: Db, usage: Usage[], waitingNow: number): Promise<Day[]> {
  const days = historyDays();
  const counters = await db
    .selectFrom('counters')
    .selectAll()
    .where('day', '=', anyOf(days))
    .where('name', '=', anyText([...SHOWN, ...SHOWN.map(overAllGroups)]))
    .where('group_id', '=', 0)
    .execute();
  return days.map((day) => {
    const [own, later] = [counters.filter((row) => row.day === day), counters.filter((row) => row.day > day)];
    return {
      date: formatTime(day * DAY).slice(0, 10),
      ...bytesOf(usage.filter((row) => row.day === day)),
      headers: total(own, 'headers'),
      probes: total(own, 'probes'),
      missing: total(own, 'missing'),
      climbs: total(own, 'climbs'),
      names: total(own, 'names'),
      unprobed: total(own, 'unprobed') + total(own, 'garbage'),
      listed: total(own, 'listed'),
      spotsTaken: total(own, 'spots-taken'),
      spotsRefused: total(own, 'spots-refused'),
      pendingChange: total(own, 'pending'),
      waiting: Math.max(0, waitingNow - total(later, 'pending')),
    };
  });
}

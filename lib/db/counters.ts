import { inKeyOrder } from '../lists.ts';
import { DAY, nowSeconds } from '../units.ts';
import { insertRows } from './bulk.ts';
import type { Db, Row } from './schema.ts';
import type { Hidden } from './tables/facts.ts';

/** What is counted by the day. */
export type DailyCounter =
  | 'headers'
  | 'skipped'
  | 'garbage'
  | 'listed'
  | 'pending'
  | 'probes'
  | 'missing'
  | 'climbs'
  | 'names'
  | 'unprobed'
  | 'plain-articles'
  | 'obfuscated-articles'
  | 'shredded-articles'
  | 'hopeless-articles'
  | 'spots-taken'
  | 'spots-refused';
/** What is kept as a running total, under day 0. */
export type TotalCounter = `catalog:${Hidden | 'listed'}`;

/** The name under which a group's counter is summed with those of the other groups. */
export const overAllGroups = (name: DailyCounter): string => `all:${name}`;

export const today = (): number => Math.floor(nowSeconds() / DAY);

export const isToday = (time: Date | null | undefined): boolean => !!time && +time >= today() * DAY * 1000;

/** Changes to the counters, gathered during a transaction and written once at its end, in a fixed order. */
export class Counters {
  private readonly changes = new Map<string, Row<'counters'>>();

  daily(name: DailyCounter, value: number, groupId = 0): void {
    this.add({ day: today(), name, group_id: groupId, value });
    if (groupId !== 0) this.add({ day: today(), name: overAllGroups(name), group_id: 0, value });
  }

  total(name: TotalCounter, value: number): void {
    this.add({ day: 0, name, group_id: 0, value });
  }

  write(trx: Db): Promise<void> {
    const rows = inKeyOrder(this.changes).filter((row) => row.value !== 0);
    return insertRows(trx, 'counters', rows, (conflict) =>
      conflict
        .columns(['day', 'name', 'group_id'])
        .doUpdateSet((eb) => ({ value: eb('counters.value', '+', eb.ref('excluded.value')) })),
    );
  }

  private add(row: Row<'counters'>): void {
    const key = `${row.day} ${row.name} ${row.group_id}`;
    this.changes.set(key, { ...row, value: row.value + (this.changes.get(key)?.value ?? 0) });
  }
}

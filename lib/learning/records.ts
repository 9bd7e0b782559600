import { anyOf, anyText, upsertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Verdict } from '../db/tables/learning.ts';
import { enterSection } from '../db/transaction.ts';
import { getOrSet } from '../lists.ts';
import type { PendingSettings } from '../settings.ts';

export type ClassRecord = Row<'pending_classes'>;
type TrackRecord = Pick<ClassRecord, 'climbs' | 'names' | 'recent_climbs' | 'recent_names' | 'verdict'>;
type ClassChange = Pick<ClassRecord, 'climbs' | 'names' | 'waiting' | 'bytes' | 'checks' | 'locked'>;
type Change = Pick<TrackRecord, 'climbs' | 'names'>;

/**
 * A record remembers this many times the climbs that a verdict needs; older ones fade as new ones come. So however
 * long a class has failed, a handful of names lifts its drop.
 */
const MEMORY = 10;

const NO_RECORD: TrackRecord = { climbs: 0, names: 0, recent_climbs: 0, recent_names: 0, verdict: 'unexplored' };
const NO_CLASS_CHANGE: ClassChange = { climbs: 0, names: 0, waiting: 0, bytes: 0, checks: 0, locked: 0 };

export function verdictOn(tries: number, hits: number, { dropClimbs, dropYield }: PendingSettings): Verdict {
  if (tries < dropClimbs) return 'unexplored';
  return hits / tries <= dropYield ? 'dropped' : 'open';
}

function updated(record: TrackRecord, change: Change, settings: PendingSettings): TrackRecord {
  const climbs = Math.max(0, record.recent_climbs + change.climbs);
  const names = Math.max(0, record.recent_names + change.names);
  const fade = Math.min(1, (MEMORY * settings.dropClimbs) / climbs);
  return {
    climbs: Math.max(0, record.climbs + change.climbs),
    names: Math.max(0, record.names + change.names),
    recent_climbs: climbs * fade,
    recent_names: names * fade,
    verdict: verdictOn(climbs * fade, names * fade, settings),
  };
}

export function loadClasses(db: Db): Promise<ClassRecord[]> {
  return db.selectFrom('pending_classes').selectAll().orderBy('klass').execute();
}

/** The classes whose own record drops them, published or not. */
export function droppedAmong(classes: Pick<ClassRecord, 'klass' | 'verdict'>[]): number[] {
  return classes.filter(({ verdict }) => verdict === 'dropped').map(({ klass }) => klass);
}

export function loadSignatures(db: Db, signatures: string[]): Promise<Row<'pending_signatures'>[]> {
  return db.selectFrom('pending_signatures').selectAll().where('signature', '=', anyText(signatures)).execute();
}

/** Changes to the records of classes and signatures. Their rows are hot, so a transaction writes them once, last. */
export class Records {
  private readonly classes = new Map<number, ClassChange>();
  private readonly signatures = new Map<string, Change>();

  addToClass(klass: number | null, change: Partial<ClassChange>): void {
    if (klass === null) return;
    const sum = getOrSet(this.classes, klass, { ...NO_CLASS_CHANGE });
    for (const [name, amount] of Object.entries(change)) sum[name as keyof ClassChange] += amount;
  }

  addToSignature(signature: string, { climbs, names }: Change): void {
    const sum = this.signatures.get(signature) ?? { climbs: 0, names: 0 };
    this.signatures.set(signature, { climbs: sum.climbs + climbs, names: sum.names + names });
  }

  async write(trx: Db, settings: PendingSettings): Promise<void> {
    if (this.classes.size + this.signatures.size === 0) return;
    await enterSection(trx, 'records');
    await this.writeClasses(trx, settings);
    if (this.signatures.size > 0) await this.writeSignatures(trx, settings);
  }

  private async writeClasses(trx: Db, settings: PendingSettings): Promise<void> {
    const stored = await trx
      .selectFrom('pending_classes')
      .selectAll()
      .where('klass', '=', anyOf([...this.classes.keys()]))
      .execute();
    const rows = [...this.classes].map(([klass, change]) => {
      const old = stored.find((row) => row.klass === klass) ?? { ...NO_CLASS_CHANGE, ...NO_RECORD };
      return {
        klass,
        ...updated(old, change, settings),
        waiting: Math.max(0, old.waiting + change.waiting),
        bytes: old.bytes + change.bytes,
        checks: old.checks + change.checks,
        locked: old.locked + change.locked,
      };
    });
    await upsertRows(trx, 'pending_classes', ['klass'], rows);
  }

  private async writeSignatures(trx: Db, settings: PendingSettings): Promise<void> {
    const stored = new Map((await loadSignatures(trx, [...this.signatures.keys()])).map((row) => [row.signature, row]));
    const rows = [...this.signatures].map(([signature, change]) => ({
      signature,
      seen_at: new Date(),
      ...updated(stored.get(signature) ?? NO_RECORD, change, settings),
    }));
    await upsertRows(trx, 'pending_signatures', ['signature'], rows);
  }
}

import { anyText, upsertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Verdict } from '../db/tables/learning.ts';
import { enterSection } from '../db/transaction.ts';
import type { Job } from '../jobs/job.ts';
import { distinct, getOrSet } from '../lists.ts';
import type { PendingSettings } from '../settings.ts';

export type ClassRecord = Row<'pending_classes'>;
type TrackRecord = Pick<ClassRecord, 'climbs' | 'names' | 'recent_climbs' | 'recent_names' | 'verdict'>;
type Recent = Pick<TrackRecord, 'recent_climbs' | 'recent_names'>;
type ClassChange = Pick<ClassRecord, 'climbs' | 'names' | 'waiting' | 'bytes'>;
type RecordChange = Pick<TrackRecord, 'climbs' | 'names'>;

/**
 * A record remembers this many times the climbs that a verdict needs; older ones fade as new ones come. So however
 * long a class has failed, a handful of names lifts its drop.
 */
const MEMORY = 10;

const NO_RECORD: TrackRecord = { climbs: 0, names: 0, recent_climbs: 0, recent_names: 0, verdict: 'unexplored' };
const NO_CLASS_CHANGE: ClassChange = { climbs: 0, names: 0, waiting: 0, bytes: 0 };

/** A name for every twenty climbs is worth having, whatever else comes from the same tool and group. */
const GOOD_YIELD = 0.05;

export function verdictOn(
  { recent_climbs, recent_names }: Recent,
  { dropClimbs, dropYield }: PendingSettings,
): Verdict {
  if (recent_climbs < dropClimbs) return 'unexplored';
  return recent_names / recent_climbs <= dropYield ? 'dropped' : 'open';
}

export const isGood = ({ recent_climbs, recent_names }: Recent): boolean => recent_names >= GOOD_YIELD * recent_climbs;

function updated(record: TrackRecord, change: RecordChange, settings: PendingSettings): TrackRecord {
  const climbs = Math.max(0, record.recent_climbs + change.climbs);
  const names = Math.max(0, record.recent_names + change.names);
  const fade = Math.min(1, (MEMORY * settings.dropClimbs) / climbs);
  const recent = { recent_climbs: climbs * fade, recent_names: names * fade };
  return {
    climbs: Math.max(0, record.climbs + change.climbs),
    names: Math.max(0, record.names + change.names),
    ...recent,
    verdict: verdictOn(recent, settings),
  };
}

export function loadClasses(db: Db): Promise<ClassRecord[]> {
  return db.selectFrom('pending_classes').selectAll().orderBy('klass').execute();
}

/** The classes whose own record drops them, published or not. */
export function droppedAmong(classes: Pick<ClassRecord, 'klass' | 'verdict'>[]): number[] {
  return classes.filter(({ verdict }) => verdict === 'dropped').map(({ klass }) => klass);
}

function loadSignatures(db: Db, signatures: string[]): Promise<Row<'pending_signatures'>[]> {
  return db.selectFrom('pending_signatures').selectAll().where('signature', '=', anyText(signatures)).execute();
}

/** Those of these signatures that are dropped, by today's thresholds. */
export async function droppedSignatures({ db, settings }: Job, signatures: string[]): Promise<string[]> {
  const records = signatures.length > 0 ? await loadSignatures(db, distinct(signatures)) : [];
  return records
    .filter((record) => verdictOn(record, settings.pending) === 'dropped')
    .map(({ signature }) => signature);
}

/** Changes to the records of classes and signatures. Their rows are hot, so a transaction writes them once, last. */
export class Records {
  private readonly classes = new Map<number, ClassChange>();
  private readonly signed: { signatures: string[]; klass: number | null; change: RecordChange }[] = [];

  addToClass(klass: number | null, { climbs = 0, names = 0, waiting = 0, bytes = 0 }: Partial<ClassChange>): void {
    if (klass === null) return;
    const sum = getOrSet(this.classes, klass, { ...NO_CLASS_CHANGE });
    sum.climbs += climbs;
    sum.names += names;
    sum.waiting += waiting;
    sum.bytes += bytes;
  }

  addToSignatures(signatures: string[], klass: number | null, change: RecordChange): void {
    this.signed.push({ signatures, klass, change });
  }

  async write(trx: Db, settings: PendingSettings): Promise<void> {
    for (const [klass, change] of this.classes) if (!Object.values(change).some(Boolean)) this.classes.delete(klass);
    if (this.classes.size + this.signed.length === 0) return;
    await enterSection(trx, 'records');
    const stored = await loadClasses(trx);
    await this.writeClasses(trx, stored, settings);
    await this.writeSignatures(trx, droppedAmong(stored), settings);
  }

  private async writeClasses(trx: Db, stored: ClassRecord[], settings: PendingSettings): Promise<void> {
    const rows = [...this.classes].map(([klass, change]) => {
      const old = stored.find((row) => row.klass === klass) ?? { ...NO_CLASS_CHANGE, ...NO_RECORD };
      return {
        klass,
        ...updated(old, change, settings),
        waiting: Math.max(0, old.waiting + change.waiting),
        bytes: old.bytes + change.bytes,
      };
    });
    await upsertRows(trx, 'pending_classes', ['klass'], rows);
  }

  /** A dropped class's sample is known to be junk, so it says nothing of the tool or the poster that it came from. */
  private async writeSignatures(trx: Db, dropped: number[], settings: PendingSettings): Promise<void> {
    const sums = new Map<string, RecordChange>();
    for (const { signatures, klass, change } of this.signed) {
      for (const signature of dropped.includes(klass!) ? [] : signatures) {
        const sum = getOrSet(sums, signature, { climbs: 0, names: 0 });
        sum.climbs += change.climbs;
        sum.names += change.names;
      }
    }
    if (sums.size === 0) return;
    const stored = new Map((await loadSignatures(trx, [...sums.keys()])).map((row) => [row.signature, row]));
    const rows = [...sums].map(([signature, change]) => ({
      signature,
      seen_at: new Date(),
      ...updated(stored.get(signature) ?? NO_RECORD, change, settings),
    }));
    await upsertRows(trx, 'pending_signatures', ['signature'], rows);
  }
}

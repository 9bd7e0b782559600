import { describeClass } from '../db/pending-class.ts';
import type { Db } from '../db/schema.ts';
import type { Verdict } from '../db/tables/learning.ts';
import { loadClasses } from './records.ts';

export interface ClassSummary {
  klass: number;
  description: string;
  climbs: number;
  names: number;
  waiting: number;
  bytesPerName: number | null;
  verdict: Verdict;
}

/** The classes that have had any releases, those with the best yield first. */
export async function summariseClasses(db: Db): Promise<ClassSummary[]> {
  return (await loadClasses(db))
    .filter(({ climbs, waiting }) => climbs + waiting > 0)
    .sort((a, b) => b.names / (b.climbs || 1) - a.names / (a.climbs || 1))
    .map(({ klass, climbs, names, waiting, bytes, verdict }) => ({
      klass,
      description: describeClass(klass),
      climbs,
      names,
      waiting,
      bytesPerName: names > 0 ? Math.round(bytes / names) : null,
      verdict,
    }));
}

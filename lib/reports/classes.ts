import { table } from '../cli/table.ts';
import type { Verdict } from '../db/tables/learning.ts';
import type { ClassSummary } from '../learning/class-table.ts';
import { formatBytes, formatCount } from '../units.ts';

export const VERDICTS: Record<Verdict, string> = {
  open: 'worth probing',
  unexplored: 'too few to tell',
  dropped: 'dropped, but for a sample',
};

export function describeClasses(classes: ClassSummary[]): string {
  const rows = classes.map(({ klass, description, climbs, names, waiting, bytesPerName, verdict }) => [
    String(klass),
    description,
    ...[climbs, names, waiting].map(formatCount),
    bytesPerName === null ? '–' : formatBytes(bytesPerName),
    VERDICTS[verdict],
  ]);
  const headings = ['>#', 'UNNAMED RELEASES', '>PROBED', '>NAMED', '>WAITING', '>BYTES A NAME', 'VERDICT'];
  return rows.length > 0 ? table(headings, rows) : '';
}

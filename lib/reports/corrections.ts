// What `edit` and `rename` say.
import type { Hidden } from '../db/tables/facts.ts';
import type { Correction } from '../operator/edit.ts';
import type { Renaming } from '../operator/rename.ts';
import type { Naming } from '../releases/naming.ts';
import { categoryName } from '../titles/categories.ts';
import { plural } from '../units.ts';
import { awaitsJob, hiddenLabel } from './hidden.ts';
import { columns } from './layout.ts';

interface Deleting {
  id: number;
  name: string | null;
  files: number;
}

/** How a release stands after an edit. */
interface Editing extends Deleting {
  joined: number[];
  hasPassword: boolean;
  category: string | null;
  hidden: Hidden | null;
}

/** The last line of a report on a change to one release. */
function standing(id: number, hidden: Hidden | null): string {
  if (!hidden) return 'Listed.';
  return `Not listed (${hiddenLabel(hidden)}). ${awaitsJob(hidden) ? 'Next: indexer run' : `More: indexer show ${id}`}`;
}

export function describeEditing(editing: Editing, { password, category, listed }: Correction, dryRun: boolean): string {
  const { id, name, joined, files, hasPassword, hidden } = editing;
  const changes: [field: string, applies: boolean, words: string][] = [
    ['joined', joined.length > 0, `${joined.join(', ')}, which makes ${plural(files, 'file')}`],
    ['password', !!password, 'set'],
    ['password', password === null, `taken back${hasPassword ? '; another is known from its posts' : ''}`],
    ['category', !!category, editing.category ?? categoryName(category ?? 0)],
    ['category', category === null, `by the rules${editing.category ? `: ${editing.category}` : ''}`],
    ['listing', listed !== undefined, listed === null ? 'by the rules' : `${listed ? 'listed' : 'hidden'} by hand`],
  ];
  const lines = columns(changes.filter(([, applies]) => applies).map(([field, , words]) => [`  ${field}`, words]));
  return [
    ...(dryRun ? ['Dry run: nothing changed.'] : []),
    `Release ${id}  ${name ?? '(unnamed)'}`,
    ...(lines.length > 0 ? lines : ['  They are one release already.']),
    standing(id, hidden),
  ].join('\n');
}

const withSource = (naming: Naming | null): string => (naming ? `${naming.name}  (${naming.source})` : '(unnamed)');

export function describeRenaming({ id, before, after, hasPassword, hidden }: Renaming, dryRun: boolean): string {
  return [
    ...(dryRun ? ['Dry run: nothing changed.'] : []),
    `Release ${id}`,
    `  was  ${withSource(before)}`,
    `  now  ${withSource(after)}`,
    ...(hasPassword ? [`It has a password that you gave. To take that back: indexer edit ${id} --no-password`] : []),
    standing(id, hidden),
  ].join('\n');
}

export function describeDeleting({ id, name, files }: Deleting, dryRun: boolean): string {
  const release = `release ${id}, ${name ?? '(unnamed)'}, with ${plural(files, 'file')}`;
  return dryRun
    ? `Would delete ${release}, for good. Nothing changed.\nTo keep it and not list it: indexer edit ${id} --hide`
    : `Deleted ${release}. A scan or a sweep will not bring it back; only an import of its NZB will.`;
}

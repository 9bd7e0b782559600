import type { Db, Row } from '../db/schema.ts';
import type { Family } from './family.ts';
import type { Release } from './release.ts';

export type Block = Pick<Row<'blocks'>, 'id' | 'kind' | 'pattern'>;

export function loadBlocks(db: Db): Promise<Block[]> {
  return db.selectFrom('blocks').select(['id', 'kind', 'pattern']).orderBy('id').execute();
}

/** Whether `pattern` occurs in `text`, in any letter case. `*` stands for anything. */
function occursIn(text: string, pattern: string): boolean {
  const lower = text.toLowerCase();
  let at = 0;
  for (const piece of pattern.toLowerCase().split('*')) {
    at = lower.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return true;
}

export function blocksRelease({ kind, pattern }: Omit<Block, 'id'>, release: Release): boolean {
  if (kind === 'release') return pattern === String(release.id);
  if (kind === 'poster') return occursIn(release.poster, pattern);
  return release.files.some(({ subject }) => occursIn(subject, pattern));
}

/** A block on subjects also matches the name in use, since most subjects are random. */
export function blocksFamily(rule: Omit<Block, 'id'>, { members }: Family, name: string | null | undefined): boolean {
  if (rule.kind === 'subject' && name && occursIn(name, rule.pattern)) return true;
  return members.some((member) => blocksRelease(rule, member));
}

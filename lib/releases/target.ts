import type { TargetKind } from '../db/tables/probes.ts';
import type { KnownFile } from './family.ts';
import type { Article } from './posted-file.ts';

/** An article worth probing. */
export interface Target {
  kind: TargetKind;
  file: KnownFile;
  article: Article;
  /** The articles before it, nearest first, for a 7z listing that spans several. */
  before: Article[];
  /** That 7z is stored inside the archive which ends here. */
  isInner?: boolean;
}

export function* startOf(kind: TargetKind, file: KnownFile | undefined): Iterable<Target> {
  if (file?.posted.samples[0]) yield { kind, file, article: file.posted.samples[0], before: [] };
}

export const hasFirstArticle = ({ posted }: KnownFile): boolean => posted.samples[0]?.part === 1;

export function isTried({ kind, file, article }: Target): boolean {
  return file.inspections.some(
    ({ part, target }) => part === article.part && (target === '7z-tail') === (kind === '7z-tail'),
  );
}

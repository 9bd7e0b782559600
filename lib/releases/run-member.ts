import type { PostedFile } from './posted-file.ts';
import type { Release } from './release.ts';

/** Longer runs are left to the par2 and stem rules. */
const MAX_RUN = 5000;

/** A file with its number in the counter. */
export interface Counted {
  release: Release;
  file: PostedFile;
  number: number;
}

/** The files of a release that has some of its counter's numbers, and not all. */
export function countedIn(release: Release): Counted[] {
  const { files, file_total: total } = release;
  const counted = files
    .map((file) => ({ release, file, number: file.echoes ? 0 : (file.about.fileIndex ?? 0) }))
    .filter(({ number }) => number >= 1 && number <= total);
  return counted.length < total && total <= MAX_RUN ? counted : [];
}

/** A one-file release whose counter says that it is one of several. */
export const isRunMember = (release: Release): boolean => release.files.length === 1 && countedIn(release).length > 0;

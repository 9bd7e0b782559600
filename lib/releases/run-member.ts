import type { Release } from './release.ts';

/** Longer runs are left to the par2 and stem rules. */
const MAX_RUN = 5000;

/** The number that the file counter gives a one-file release. */
export const counterNumber = ({ files }: Release): number => files[0]!.about.fileIndex ?? 0;

/** A one-file release whose counter says that it is one of several. */
export function isRunMember(release: Release): boolean {
  const { files, file_total: total } = release;
  const number = counterNumber(release);
  return files.length === 1 && !files[0]!.echoes && total > 1 && total <= MAX_RUN && number >= 1 && number <= total;
}

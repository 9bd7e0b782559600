// Some tools change From with every file, or with every article. The subjects then agree in all but the poster.
import { groupBy, sumOf } from '../lists.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { hasNzb, isOfAnyPoster, mainSubject, type Release } from '../releases/release.ts';
import { joinSpans, sizeOf } from '../releases/spans.ts';
import { subjectTitleOf } from './fills-plan.ts';
import { hasRepeats, type JoinPlan, PAUSE_SECONDS, splitAtPauses, timesOf } from './rule.ts';
import { volumesOf } from './volume-sets.ts';

const identityOf = ({ name, posted }: KnownFile): string => `${posted.about.fileIndex} ${posted.parts} ${name}`;

const isOneArticle = ({ files }: Release): boolean => sumOf(files, ({ seen }) => sizeOf(seen)) === 1;

const haveNoPartTwice = (pieces: KnownFile[]): boolean =>
  sizeOf(joinSpans(pieces.flatMap(({ seen }) => seen))) === sumOf(pieces, ({ seen }) => sizeOf(seen));

/** Whether files have no name or number twice, and over half of their counter's numbers. */
function areOneUpload(files: KnownFile[], total: number): boolean {
  if (hasRepeats(files.map(({ name }) => name))) return false;
  return total === 0 || (!hasRepeats(files.map(({ posted }) => posted.about.fileIndex)) && 2 * files.length > total);
}

/** Only their title ties them, so volumes are left to their own rule. Without a counter, a lone file takes sidecars. */
function areFilesOfOne(posting: Family[]): boolean {
  const uploads = posting.filter(({ payload }) => payload.length > 0);
  if (uploads.length === 0 || subjectTitleOf(uploads[0]!) === null) return false;
  if (posting[0]!.root.file_total > 0) return uploads.filter((upload) => volumesOf(upload).length > 0).length <= 1;
  return (
    uploads.length === 1 &&
    posting.every(({ root }) => !hasNzb(root) && (root.files.length === 1 || isOfAnyPoster(root)))
  );
}

function planPosting(posting: Family[]): JoinPlan[] {
  const { root } = posting[0]!;
  const all = posting.flatMap(({ files }) => files);
  const byFile = [...groupBy(all, identityOf).values()];
  const files = byFile.map(([first]) => first!);
  if (posting.length < 2 || !byFile.every(haveNoPartTwice) || !areOneUpload(files, root.file_total)) return [];
  const plan = { join: posting, evidence: `${files.length} files of ${mainSubject(root).key}, each once`, apart: [] };
  if (files.length === all.length) return areFilesOfOne(posting) ? [plan] : [];
  // `scan` puts such articles together, but for those that it has read apart from the rest.
  const members = posting.flatMap((family) => family.members);
  const sharingAFile = new Set(
    byFile.filter(({ length }) => length > 1).flatMap((pieces) => pieces.map(({ release }) => release)),
  );
  const postersRotate = members.some(isOfAnyPoster);
  const areStrays = members.every(
    (member) => isOneArticle(member) || isOfAnyPoster(member) || (postersRotate && sharingAFile.has(member)),
  );
  return areStrays ? [{ ...plan, via: 'bridge' }] : [];
}

/** Plans the merges among settled families under one subject that were posted without a pause. */
export function planPosters(families: Family[]): JoinPlan[] {
  return [...groupBy(families, ({ root }) => `${root.file_total} ${mainSubject(root).key}`).values()]
    .flatMap((alike) => splitAtPauses(alike, PAUSE_SECONDS, timesOf))
    .flatMap(planPosting);
}

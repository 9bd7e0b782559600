import { groupBy, sumOf } from '../lists.ts';
import { extensionOf } from '../names/extensions.ts';
import { namesAWork } from '../names/release-title.ts';
import { fold } from '../names/words.ts';
import { type Family, type KnownFile, postedFrom, postedUntil } from '../releases/family.ts';
import { mainSubject } from '../releases/release.ts';
import { gapBetween, hasRepeats, type JoinPlan, PAUSE_SECONDS, splitAtPauses, WINDOW_SECONDS } from './rule.ts';

// Tracks and episodes have no volume numbers. Under one title, their file counter tells whether they fit together.

const numberOf = ({ posted }: KnownFile): number => posted.about.fileIndex ?? 0;
const nameOf = ({ name }: KnownFile): string => name ?? '';
const inNameOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The title of a family's subjects, if they count files and it is written as a work's. */
export function countedTitleOf({ root }: Family): string | null {
  const { labelTitle, name, doubtful, fileTotal } = mainSubject(root);
  const title = labelTitle ?? (fileTotal === null ? null : name);
  return title !== null && !doubtful && namesAWork(title) ? fold(title) : null;
}

/** Families whose subjects agree in all but the poster, posted without a pause, with most of the numbers and none twice. */
function findPostings(families: Family[]): Family[][] {
  const counted = families.filter(({ root }) => root.file_total > 1).sort((a, b) => postedFrom(a) - postedFrom(b));
  return [...groupBy(counted, ({ root }) => `${root.file_total} ${mainSubject(root).key}`).values()]
    .flatMap((alike) => splitAtPauses(alike, PAUSE_SECONDS, (family) => [postedFrom(family), postedUntil(family)]))
    .filter((posting) => {
      const files = posting.flatMap((family) => family.files);
      const isEach = !hasRepeats(files.map(numberOf)) && !hasRepeats(files.map(nameOf));
      const isMost = 2 * files.length > posting[0]!.root.file_total;
      return posting.length > 1 && isEach && isMost && files.some(({ sidecar }) => !sidecar);
    });
}

/** Whether a file's name sorts in between two of the host's files of its kind where their numbers leave a gap. */
function fitsGap(file: KnownFile, { root, files }: Family): boolean {
  const counted = files.filter(({ release }) => release.file_total === root.file_total);
  const peers = counted.filter((other) => extensionOf(nameOf(other)) === extensionOf(nameOf(file)));
  if (peers.length < 2 || files.some((other) => nameOf(other) === nameOf(file))) return false;
  const numbers = (side: number): number[] =>
    peers.filter((peer) => Math.sign(inNameOrder(nameOf(peer), nameOf(file))) === side).map(numberOf);
  const [after, before] = [Math.max(0, ...numbers(-1)), Math.min(root.file_total + 1, ...numbers(1))];
  const between = counted.filter((other) => numberOf(other) > after && numberOf(other) < before);
  return between.length < before - after - 1;
}

/** Whether the poster of `host` has later posted some of the files that it lacks, under another counter. */
function isFill(host: Family, fill: Family): boolean {
  return (
    fill.root.poster === host.root.poster &&
    fill.root.file_total !== host.root.file_total &&
    postedFrom(fill) > postedFrom(host) &&
    gapBetween(host, fill) <= WINDOW_SECONDS &&
    fill.payload.length > 0 &&
    host.files.length + fill.payload.length <= host.root.file_total &&
    fill.payload.every((file) => fitsGap(file, host))
  );
}

/** Each fill with the one upload that it fits. */
function findFills(families: Family[]): Family[][] {
  const lacking = families.filter(({ root, files, payload }) => payload.length > 1 && files.length < root.file_total);
  return families.flatMap((fill) => {
    const [host, another] = lacking.filter((each) => isFill(each, fill));
    return host && !another ? [[host, fill]] : [];
  });
}

/** Plans the merges among settled families that have no volumes: a poster for each file, or a fill. */
export function planCounted(families: Family[]): JoinPlan[] {
  return [...groupBy(families, countedTitleOf)].flatMap(([title, some]) => {
    if (title === null) return [];
    const postings = findPostings(some);
    const joined = new Set(postings.flat());
    return [...postings, ...findFills(some.filter((family) => !joined.has(family)))].map((join) => ({
      join,
      evidence: `${sumOf(join, ({ files }) => files.length)} files of ${title}, each once`,
      apart: [],
    }));
  });
}

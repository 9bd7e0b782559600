import { distinct, groupBy, sumOf } from '../lists.ts';
import { fold } from '../names/compare-words.ts';
import { extensionOf } from '../names/extensions.ts';
import { namesAWork } from '../names/judge-title.ts';
import { isOneOfASet } from '../names/own-title.ts';
import { episodeIn } from '../names/tags.ts';
import { type Family, type KnownFile, postedFrom } from '../releases/family.ts';
import { mainSubject } from '../releases/release.ts';
import { timeBetween, type JoinPlan, WINDOW_SECONDS } from './rule.ts';

// Tracks and episodes have no volume numbers. Under one title, their counter or their own numbers tell what fits.

const numberOf = ({ posted }: KnownFile): number => posted.about.fileIndex ?? 0;
const nameOf = ({ name }: KnownFile): string => name ?? '';
const inNameOrder = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** The title of a family's subjects, if it is written as a work's. */
export function subjectTitleOf({ root }: Family): string | null {
  const { labelTitle, name, doubtful } = mainSubject(root);
  const title = labelTitle ?? name;
  return title !== null && !doubtful && namesAWork(title) ? fold(title) : null;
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

/** Whether `fill` has some of the files that `host` lacks, under another counter. */
function isFill(host: Family, fill: Family): boolean {
  return (
    fill.root.file_total !== host.root.file_total &&
    fill.payload.length > 0 &&
    host.files.length + fill.payload.length <= host.root.file_total &&
    fill.payload.every((file) => fitsGap(file, host))
  );
}

/** The numbers of a family's tracks, or of its episodes under a season's title, in order. NaN for any other file. */
function ownNumbers({ payload }: Family): number[] {
  const numbers = payload.map(({ name, posted: { about } }) => {
    const episode = about.name === about.labelTitle ? episodeIn(name ?? '') : undefined;
    return isOneOfASet(name ?? '') ? parseInt(name!, 10) : Number(episode?.match(/\d+$/)?.[0]);
  });
  return distinct(numbers).sort((a, b) => a - b);
}

const kindsIn = ({ payload }: Family): string => distinct(payload.map((file) => extensionOf(nameOf(file)))).join();

/** Whether `sequel` goes on with several tracks or episodes where `host`, which starts at the first, has stopped. */
function goesOn(host: Family, sequel: Family): boolean {
  const [earlier, later] = [ownNumbers(host), ownNumbers(sequel)];
  return (
    earlier.length > 1 &&
    later.length > 0 &&
    [...earlier, ...later].every((number, index) => number === index + 1) &&
    kindsIn(host) === kindsIn(sequel)
  );
}

/** Each later posting of a poster's with the one upload that it fills or continues. */
function findFills(families: Family[]): Family[][] {
  const hosts = families.filter(({ payload }) => payload.length > 1);
  return families.flatMap((later) => {
    const [host, another] = hosts.filter(
      (each) =>
        later.root.poster === each.root.poster &&
        postedFrom(later) > postedFrom(each) &&
        timeBetween(each, later) <= WINDOW_SECONDS &&
        (isFill(each, later) || goesOn(each, later)),
    );
    return host && !another ? [[host, later]] : [];
  });
}

/** Plans the merges among settled families that have no volumes. */
export function planFills(families: Family[]): JoinPlan[] {
  return [...groupBy(families, subjectTitleOf)].flatMap(([title, some]) =>
    (title === null ? [] : findFills(some)).map((join) => ({
      join,
      evidence: `${sumOf(join, ({ files }) => files.length)} files of ${title}, each once`,
      apart: [],
    })),
  );
}

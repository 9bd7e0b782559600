// The mode in which each subject keeps a true `(part/total)`. Articles of one total are one file, or files in a row.
import { groupBy, maxBy, minBy } from '../lists.ts';
import { type Answers, isSameShape, type WalkedFile } from './answers.ts';
import { unlikeOthers } from './looks.ts';
import { claimOf, DISORDER, inOrder, orderOf, type Shred } from './shred.ts';

interface Placed {
  shred: Shred;
  /** Its place among all the articles of the walk. */
  place: number;
  /** Its place among those of its total, less its part: about the same for all of one file. */
  offset: number;
}

/** Files of fewer parts can be probed whole where their headers leave a doubt. */
const FEW_PARTS = 12;
/** Disorder may be somewhat greater than any that shows. */
const MARGIN = 1.2;
const SLACK = 4;
/** As shares of the total: how far one file's offsets may differ, and how far apart two claims of a part must be. */
const MAX_SPREAD = 0.75;
const MIN_APART = 1 / 6;
/** A small file has too few articles to show the disorder, so this much is assumed. Stamps leave none. */
const USUAL_DISORDER = 32;
/** This share of a file's articles may have been sent again, long after their turn. */
const LATE_SHARE = 0.05;

function spreadOf(file: Placed[]): number {
  const offsets = file.map(({ offset }) => offset).sort((a, b) => a - b);
  return offsets.at(-1)! - offsets[0]!;
}

/** Without the few that are furthest behind. The start of a next file would look the same, but comes after no lower part. */
function inTime(file: Placed[]): Placed[] {
  const early = file.toSorted((a, b) => a.offset - b.offset).slice(0, Math.ceil((1 - LATE_SHARE) * file.length));
  const lowest = minBy(file, ({ shred }) => shred.part)!;
  return early.includes(lowest) ? early : [...early, lowest];
}

/** The most parts by which an article is behind one that arrived before it. */
function disorderOf(file: Placed[]): number {
  let [highest, most] = [0, 0];
  for (const { shred } of file.toSorted((a, b) => a.place - b.place)) {
    highest = Math.max(highest, shred.part);
    most = Math.max(most, highest - shred.part);
  }
  return most;
}

/** One poster's files overlap only as far as the articles of each are out of order. Two posters' overlap further. */
function areInARow(files: Placed[][]): boolean {
  const disorder = files.reduce((most, file) => Math.max(most, disorderOf(file)), 0);
  return files.slice(1).every((file, at) => {
    const end = maxBy(files[at]!, ({ place }) => place)!.place;
    return file.every(({ place, shred }) => place > end || shred.part <= MARGIN * disorder + SLACK);
  });
}

/**
 * The nth article that claims a part is the nth file's. Null unless every part is claimed equally often, and the
 * files follow each other so clearly that no two claims can have changed places.
 */
function byTurns(placed: Placed[], total: number): Placed[][] | null {
  const claims = [...groupBy(placed, ({ shred }) => shred.part).values()];
  if (claims.some(({ length }) => length !== claims[0]!.length)) return null;
  const files = claims[0]!.map((_, turn) => claims.map((ofPart) => ofPart[turn]!));
  const spread = files.reduce((most, file) => Math.max(most, spreadOf(files.length > 1 ? file : inTime(file))), 0);
  // The end of one file and the start of the next can pass for a whole one, but for their offsets.
  if (spread > Math.max(DISORDER, MAX_SPREAD * total)) return null;
  const usual = placed[0]!.shred.stamp === null ? USUAL_DISORDER : 0;
  const apart = Math.max(MIN_APART * total, Math.max(MARGIN * spread, usual) - total);
  const isClear = claims.every((ofPart) =>
    ofPart
      .slice(1)
      .every(
        ({ place, shred }, at) => place - ofPart[at]!.place >= apart && orderOf(shred) > orderOf(ofPart[at]!.shred),
      ),
  );
  return isClear && areInARow(files) ? files : null;
}

/** Where articles are missing, turns say nothing. The files of one total then stand apart by their offsets. */
function byOffsets(placed: Placed[], total: number): Placed[][] | null {
  if (total < 2 * FEW_PARTS) return null;
  const runs: Placed[][] = [];
  for (const each of placed.toSorted((a, b) => a.offset - b.offset)) {
    if (each.offset - (runs.at(-1)?.at(-1)?.offset ?? -Infinity) > total / 3) runs.push([]);
    runs.at(-1)!.push(each);
  }
  return areInARow(runs)
    ? runs.flatMap(
        (run) =>
          byTurns(
            run.sort((a, b) => a.place - b.place),
            total,
          ) ?? [],
      )
    : null;
}

/** Parts a few articles by what each says of itself: the size of its file or, where files have names, its name. */
async function byProbes(placed: Placed[], total: number, answers: Answers): Promise<Placed[][]> {
  if (total > FEW_PARTS) return [];
  const labels = new Map<Placed, [size: string, name: string]>();
  for (const each of placed) {
    const answer = await answers.of(each.shred);
    if (!answer) return [];
    labels.set(each, [`${answer.size}`, answer.name]);
  }
  return [...groupBy(placed, (each) => labels.get(each)![0]).values()].flatMap((ofSize) => {
    const named = [...groupBy(ofSize, (each) => labels.get(each)![1]).values()];
    const files = named.length < ofSize.length ? named : [ofSize];
    return files.filter((file) => new Set(file.map(({ shred }) => shred.part)).size === file.length);
  });
}

/** The first and the last article, and any that looks unlike the others, have to bear out their subjects and each other. */
async function prove(placed: Placed[], answers: Answers): Promise<WalkedFile | null> {
  const parts = placed.map(({ shred }) => ({ part: shred.part, shred })).sort((a, b) => a.part - b.part);
  const [first, last] = [parts[0]!, parts.at(-1)!];
  if (2 * parts.length <= first.shred.total) return null;
  const answer = await answers.of(first.shred);
  if (answer?.part !== first.part || answer.total !== first.shred.total) return null;
  for (const shred of [last.shred, ...unlikeOthers(placed.map(({ shred }) => shred))]) {
    const other = await answers.of(shred);
    if (other?.part !== shred.part || !isSameShape(answer, other)) return null;
  }
  return { answer, parts };
}

/**
 * The start of one volume and the end of another can pass for one file, but for their names. Some tools name each
 * article anew, which a third probe shows. Where no file has one name at both ends, one such proof serves for all.
 */
async function withoutSpliced(files: WalkedFile[], answers: Answers): Promise<WalkedFile[]> {
  const nameAt = async ({ parts }: WalkedFile, place: number): Promise<string | undefined> =>
    (await answers.of(parts.at(place)!.shred))?.name;
  const long = files.filter(({ parts }) => parts.length > 1);
  const twoNamed: WalkedFile[] = [];
  for (const file of long) if ((await nameAt(file, -1)) !== file.answer.name) twoNamed.push(file);
  const isOneTool = twoNamed.length === long.length;
  const spliced = new Set<WalkedFile>();
  for (const file of twoNamed) {
    if (isOneTool && file.parts.length === 2) continue;
    const third = await nameAt(file, 1);
    // Without an answer, it is only the likeness of the other files that speaks for it.
    const isSpliced =
      third === undefined
        ? !isOneTool || long.length === 1
        : [file.answer.name, await nameAt(file, -1)].includes(third);
    if (isSpliced) spliced.add(file);
    else if (isOneTool) break;
  }
  return files.filter((file) => !spliced.has(file));
}

export async function walkCounted(shreds: Shred[], answers: Answers): Promise<WalkedFile[]> {
  const places = shreds.toSorted(inOrder).map((shred, place) => ({ shred, place }));
  const proven: WalkedFile[] = [];
  for (const ofTotal of groupBy(places, ({ shred }) => claimOf(shred)).values()) {
    const { total } = ofTotal[0]!.shred;
    const placed = ofTotal.map(({ shred, place }, at) => ({ shred, place, offset: at - shred.part }));
    const files =
      total === 1
        ? placed.map((each) => [each])
        : (byTurns(placed, total) ?? byOffsets(placed, total) ?? (await byProbes(placed, total, answers)));
    for (const file of files) {
      const proof = await prove(file, answers);
      if (!proof) continue;
      proven.push(proof);
      answers.earn(proof);
    }
  }
  return withoutSpliced(proven, answers);
}

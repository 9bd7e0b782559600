// Which of a release's files are, or may be, the volumes of an archive, and where such a set starts and ends.
import { isArchive } from '../formats/listing.ts';
import { distinct, groupBy, largestOf, maxBy, minBy, smallestOf } from '../lists.ts';
import { type FileRole, roleOf, stemOf, volumeNumber } from '../names/files.ts';
import { isExtra } from '../names/own-title.ts';
import { isRandom } from '../names/random.ts';
import { exactSize, type Family, isAboutSize, type KnownFile } from './family.ts';
import { bytesOf, protectionOf } from './own-par2.ts';
import type { Article } from './posted-file.ts';

/** An archive with less than this share of the payload does not speak for it. */
export const WEIGHTY_SHARE = 1 / 4;
/** An archive with less than this share of the payload is an extra, whatever its name. The rest opens without it. */
const EXTRA_SHARE = 1 / 20;
/** Volumes differ in their posted size by no more than this share. */
export const VOLUME_TOLERANCE = 0.005;

export const isSevenZipName = (name: string | null | undefined): boolean => /\.7z(?:\.\d+)?$/i.test(name ?? '');
export const isRarName = (name: string | null): boolean => /\.(?:rar|[r-y]\d\d)$/i.test(name ?? '');
/** Of a rar, a 7z or a zip. A file that is merely split is none. */
export const isArchiveName = (name: string): boolean =>
  isRarName(name) || isSevenZipName(name) || /\.(?:zip(?:\.\d+)?|z\d\d)$/i.test(name);
/** The name of one volume of several. */
export const isVolumeName = (name: string): boolean =>
  roleOf(name) === 'volume' || /\.(?:part0*1\.rar|0*1)$/i.test(name);
/** Extensions that are as often an archive's as not. */
const isNoncommittal = (name: string | null): boolean => /\.(?:exe|bin|dat)$/i.test(name ?? '');
export const isPacked = (role: FileRole): boolean => role === 'archive' || role === 'volume';

export const counterOf = ({ posted }: KnownFile): number => posted.about.fileIndex ?? Infinity;
export const numberOf = ({ name }: KnownFile): number => (name && volumeNumber(name)) || 0;
export const isSameSize = (a: KnownFile, b: KnownFile): boolean =>
  Math.abs(a.size - b.size) <= VOLUME_TOLERANCE * a.size;

/**
 * What tells the sets of these volumes apart: their stem. Some posters give each volume a random stem of its own, so
 * random stems are one set as long as no number comes twice among them.
 */
export function setNamer(volumeNames: string[]): (name: string) => string {
  const setOf = (name: string): string => stemOf(name).toLowerCase();
  if (distinct(volumeNames.map(setOf)).length < 2) return setOf;
  const random = new Set(volumeNames.filter((name) => isRandom(stemOf(name))));
  if (distinct([...random].map(volumeNumber)).length < random.size) return setOf;
  const [first = ''] = random;
  return (name) => setOf(random.has(name) ? first : name);
}

/** What a par2 set says that the payload is, whatever it was posted as. */
function describedAs({ inspections }: Family): 'packed' | 'plain' | undefined {
  const largest = largestOf(inspections.flatMap(({ kind, listing }) => (kind === 'par2' && listing?.largest[0]) || []));
  if (!largest || isNoncommittal(largest.name)) return undefined;
  const role = roleOf(largest.name);
  if (isPacked(role)) return 'packed';
  return role === 'unknown' ? undefined : 'plain';
}

/** The largest file, and those of its size. */
export function largestAlike(files: KnownFile[]): KnownFile[] {
  const largest = largestOf(files);
  return files.filter((file) => isSameSize(largest!, file));
}

/**
 * The sets of files that are or may be an archive, largest first. Those whose subjects do not name them as volumes make
 * one set, so that what a probe shows moves no file to another.
 */
function allArchiveSets(family: Family): KnownFile[][] {
  const described = describedAs(family);
  const names = family.payload.flatMap(({ posted }) => posted.about.fileName ?? []);
  const setOf = setNamer(names.filter((name) => isPacked(roleOf(name))));
  const setByName = ({ posted: { about } }: KnownFile): string | null => {
    const role = roleOf(about.fileName);
    if (isPacked(role)) return setOf(about.fileName!);
    const isInDoubt = described === undefined && (role === 'unknown' || isNoncommittal(about.fileName));
    return isInDoubt || described === 'packed' ? '' : null;
  };
  const isDisguised = (file: KnownFile): boolean => isArchive(file.start?.kind) && setByName(file) === null;
  const areDisguised = largestAlike(family.payload).some(isDisguised);
  const sets = groupBy(family.payload, (file) => setByName(file) ?? (areDisguised || isDisguised(file) ? '' : null));
  sets.delete(null);
  return [...sets.values()].sort((a, b) => bytesOf(b) - bytesOf(a));
}

/** Those that much of the payload is in. Of many small ones, such as one for each episode, the largest stands for all. */
export function archiveSets(family: Family, all = allArchiveSets(family)): KnownFile[][] {
  const least = WEIGHTY_SHARE * bytesOf(family.payload);
  return all.filter((set, index) => bytesOf(index === 0 ? all.flat() : set) >= least);
}

/** The sets that a release is of no use without: all but small extras, such as subtitles. */
export function neededSets(family: Family): KnownFile[][] {
  const all = allArchiveSets(family);
  const weighty = archiveSets(family, all);
  const isNeeded = (files: KnownFile[]): boolean =>
    bytesOf(files) >= EXTRA_SHARE * bytesOf(family.payload) &&
    files.every(({ name, role }) => isPacked(role) && !isExtra(name ?? ''));
  // Under random names, recovery volumes pass for an archive's.
  const recovery = new Set(protectionOf(family).par2);
  return all
    .filter((files) => weighty.includes(files) || isNeeded(files))
    .map((files) => files.filter((file) => !recovery.has(file)))
    .filter(({ length }) => length > 0);
}

export const medianSize = (files: KnownFile[]): number =>
  files.toSorted((a, b) => a.size - b.size)[files.length >> 1]?.size ?? 0;

/** The files that are not much smaller than most. */
export function fullSized(files: KnownFile[]): KnownFile[] {
  const median = medianSize(files);
  return files.filter(({ size }) => size >= median / 2);
}

/** Where names tell nothing, file 1 stands for the first volume. */
export const firstByCounter = (files: KnownFile[]): KnownFile | undefined => minBy(files, counterOf);

/** A 7z set's volumes, last first, as far as they can be told: by name, else by counter, else by size. */
function lastVolumes(files: KnownFile[], first: KnownFile): (KnownFile | undefined)[] {
  const volumeSize = exactSize(first) ?? 0;
  const archiveSize = first.start?.listing?.archiveSize ?? 0;
  const isKnown = volumeSize > 0 && archiveSize > 0;
  const count = isKnown ? Math.ceil(archiveSize / volumeSize) : numberOf(maxBy(files, numberOf)!) || files.length;
  const others = files.filter((file) => file !== first);
  const named = (number: number): KnownFile | undefined =>
    number === 1 ? first : others.find((file) => numberOf(file) === number);
  const unnamed = others.filter((file) => numberOf(file) === 0);
  const counted = (number: number, among: KnownFile[]): KnownFile | undefined =>
    among.find((file) => counterOf(file) < Infinity && counterOf(file) === counterOf(first) + number - 1);
  const rest = archiveSize - (count - 1) * volumeSize;
  const fitting = isKnown ? unnamed.filter((file) => isAboutSize(file, rest)) : unnamed;
  const last =
    named(count) ??
    fitting.find(({ start }) => start?.yenc_size === rest) ??
    counted(count, fitting) ??
    smallestOf(fitting);
  return [last, named(count - 1) ?? counted(count - 1, unnamed)];
}

/** The articles at a file's end, last first, as far as they follow each other. */
function tailOf(file: KnownFile | undefined): Article[] {
  return file?.posted.samples.toReversed().filter(({ part }, back) => part === file.posted.parts - back) ?? [];
}

/** A set's last volume, and its last articles, last first. Without `first`, the smallest file stands for the last. */
export function endOf(files: KnownFile[], first?: KnownFile): { file: KnownFile; articles: Article[] } | null {
  const [file, previous] = first ? lastVolumes(files, first) : [smallestOf(files)];
  if (!file) return null;
  const articles = tailOf(file);
  return { file, articles: articles.length === file.posted.parts ? [...articles, ...tailOf(previous)] : articles };
}

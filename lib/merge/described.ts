import type { Row } from '../db/schema.ts';
import { getOrSet, minBy } from '../lists.ts';
import { isPar2 } from '../names/files.ts';
import { baseName } from '../names/paths.ts';
import { exactSize, type Family, isAboutSize, type KnownFile } from '../releases/family.ts';

export type Described = Row<'par2_files'>;

/** Whether a probed file has a described one's hash and size. Where its stated size is false, its articles tell. */
export function isDescribedBy(file: KnownFile, { hash, size }: Described): boolean {
  if (!file.start?.hash?.equals(hash)) return false;
  return file.start.yenc_size === size || (exactSize(file) === null && isAboutSize(file, size));
}
const nameOf = (path: string | null | undefined): string => baseName(path ?? '').toLowerCase();

/** Which of a set's files a merge would hold, so that it never holds one twice. */
export class DescribedFiles {
  private readonly byHash = new Map<string, Described[]>();
  private readonly byName = new Map<string, Described[]>();
  private readonly taken = new Set<Described>();
  /** Volumes share a size, so unhashed files count against sizes, one for one. */
  private free = new Map<number, number>();
  private readonly all: Map<number, number>;

  constructor(files: Described[]) {
    for (const file of files) {
      getOrSet(this.byHash, file.hash.toString('hex'), []).push(file);
      getOrSet(this.byName, nameOf(file.name), []).push(file);
      this.free.set(file.size, (this.free.get(file.size) ?? 0) + 1);
    }
    this.all = new Map(this.free);
  }

  /** Takes a family in and returns how many described files it brings; null, and nothing taken, if one is held already. */
  admit({ files }: Family): number | null {
    const free = new Map(this.free);
    const own = new Set<Described>();
    // Too many files of one size are a repeat only if another family has taken some: one may be a recovery volume.
    const isOthers = (size: number): boolean => this.free.get(size)! < this.all.get(size)!;
    let count = 0;
    const identified = files
      .map((file) => ({ file, exact: this.identify(file) }))
      .sort((a, b) => +!a.exact - +!b.exact);
    for (const { file, exact } of identified) {
      const match = exact?.find((described) => !this.taken.has(described) && !own.has(described));
      if (exact && !match && exact.some((described) => this.taken.has(described))) return null;
      if (exact && !match) continue;
      const sizes = match ? [match.size] : this.sizesLike(file);
      const size = minBy(
        sizes.filter((each) => free.get(each)! > 0),
        (each) => Math.abs(each - file.size),
      );
      if (size === undefined && sizes.some(isOthers)) return null;
      if (size === undefined) continue;
      free.set(size, free.get(size)! - 1);
      if (match) own.add(match);
      count++;
    }
    this.free = free;
    for (const described of own) this.taken.add(described);
    return count;
  }

  private identify(file: KnownFile): Described[] | undefined {
    const { start, posted } = file;
    const byHash = this.byHash.get(start?.hash?.toString('hex') ?? '')?.filter((each) => isDescribedBy(file, each));
    if (byHash?.[0]) return byHash;
    return this.byName.get(nameOf(posted.about.fileName)) ?? this.byName.get(nameOf(start?.yenc_name));
  }

  private sizesLike(file: KnownFile): number[] {
    if (file.start?.hash || isPar2(file.role)) return [];
    return [...this.all.keys()].filter((size) => isAboutSize(file, size));
  }
}

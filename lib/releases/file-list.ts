import { getOrSet } from '../lists.ts';
import { stemOf } from '../names/files.ts';
import { isRandom } from '../names/random.ts';
import type { Subject } from '../names/subject.ts';

interface NamedFile {
  about: Subject;
  parts: number;
  echoes: boolean;
}

/** Volumes of these kinds are posted in the order of their numbers. `x.rar` may come before or after `x.r00`. */
const ORDERED_VOLUME = /\.part(\d+)\.rar$|\.(?:7z|zip|rar)\.(\d{3})$/i;

/** A file counter whose total is the part total may only be repeating the part counter. */
export const mayEcho = ({ about, parts }: Omit<NamedFile, 'echoes'>): boolean =>
  about.fileName !== null && about.fileTotal === parts;

/** A file's number in its upload's counter, if it has one that says anything. */
export function placeOf({ about: { fileIndex, fileTotal }, echoes }: NamedFile): number | null {
  return fileIndex && fileTotal !== 1 && !echoes ? fileIndex : null;
}

/** Where in the counter the set of volumes that a file belongs to begins. */
function startOfSet(file: NamedFile): number | null {
  const [place, volume] = [placeOf(file), ORDERED_VOLUME.exec(file.about.fileName ?? '')];
  return place && volume && place - Number(volume[1] ?? volume[2]);
}

/** Some posters give each volume a random name of its own, so only names that mean something tell two sets apart. */
function areOtherSets(a: string, b: string): boolean {
  const [one, other] = [stemOf(a), stemOf(b)];
  return one.toLowerCase() !== other.toLowerCase() && !isRandom(one) && !isRandom(other);
}

/** The files under one key, with the rules for when another is one of them, and when it cannot be among them. */
export class FileList<T extends NamedFile> {
  readonly files: T[];
  private readonly byName = new Map<string | null, number[]>();
  private readonly places = new Set<number | null>();
  /** A volume's name for each place at which a set begins. */
  private readonly sets = new Map<number | null, string>();

  /** Adding to the list adds to `files`. */
  constructor(files: T[]) {
    this.files = files;
    files.forEach((file, position) => this.index(file, position));
  }

  /** Two files may share a name, as the covers of two discs do, if their numbers differ. */
  positionOf(file: NamedFile): number | undefined {
    return this.byName.get(file.about.fileName)?.find((position) => {
      const known = this.files[position]!;
      return known.about.fileIndex === file.about.fileIndex || mayEcho(known) || mayEcho(file);
    });
  }

  hasName({ about }: NamedFile): boolean {
    return this.byName.has(about.fileName);
  }

  /** The same file under another part total, or another file or set of volumes under the same numbers, is of another upload. */
  clashesWith(file: NamedFile): boolean {
    const position = this.positionOf(file);
    if (position !== undefined) return this.files[position]!.parts !== file.parts;
    if (this.places.has(placeOf(file))) return true;
    const rival = this.sets.get(startOfSet(file));
    return rival !== undefined && areOtherSets(rival, file.about.fileName!);
  }

  add(file: T): void {
    this.index(file, this.files.push(file) - 1);
  }

  private index(file: NamedFile, position: number): void {
    const [place, start] = [placeOf(file), startOfSet(file)];
    getOrSet(this.byName, file.about.fileName, []).push(position);
    if (place !== null) this.places.add(place);
    if (start !== null) this.sets.set(start, file.about.fileName!);
  }
}

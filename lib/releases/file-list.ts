import { getOrSet } from '../lists.ts';
import type { Subject } from '../names/subject.ts';

interface NamedFile {
  about: Subject;
  parts: number;
}

/** A file counter whose total is the part total may only be repeating the part counter. */
const mayEcho = ({ about, parts }: NamedFile): boolean => about.fileName !== null && about.fileTotal === parts;
const isNumbered = (file: NamedFile): boolean => !!file.about.fileIndex && file.about.fileTotal !== 1 && !mayEcho(file);

/** The files under one key, with the rules for when another is one of them, and when it cannot be among them. */
export class FileList<T extends NamedFile> {
  readonly files: T[];
  private readonly byName = new Map<string | null, number[]>();
  private readonly numbers = new Set<number | null>();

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

  /** The same file under another part total, or another file under the same number, is of another upload. */
  clashesWith(file: NamedFile): boolean {
    const position = this.positionOf(file);
    if (position !== undefined) return this.files[position]!.parts !== file.parts;
    return isNumbered(file) && this.numbers.has(file.about.fileIndex);
  }

  add(file: T): number {
    const position = this.files.push(file) - 1;
    this.index(file, position);
    return position;
  }

  private index(file: NamedFile, position: number): void {
    const { fileName, fileIndex } = file.about;
    getOrSet(this.byName, fileName, []).push(position);
    if (isNumbered(file)) this.numbers.add(fileIndex);
  }
}

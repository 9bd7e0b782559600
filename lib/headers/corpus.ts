import { statSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Group } from '../db/groups.ts';
import { isDiskFull } from '../db/outage.ts';
import { codeOf, Failure, messageOf, UsageError } from '../errors.ts';
import { sumOf } from '../lists.ts';
import { gapBetween, type Span, without } from '../releases/spans.ts';
import { writeWhole } from '../whole-file.ts';

/** `numbering-from-to.gz`, with a further suffix while it is being written. */
const FILE_NAME = /^(\d+)-(\d+)-(\d+)\.gz(\.[\w-]+)?$/;
/** Trimming looks at every file, and live scanning makes many small ones, so their number is capped too. */
const MAX_FILES = 100_000;

interface CorpusFile {
  path: string;
  span: Span;
}

/** Nothing for what is gone, is no folder, or is somebody else's, such as `lost+found`. */
function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: unknown) => {
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes(codeOf(error))) return [];
    throw error;
  });
}

/** The whole files of one numbering, in order of their spans. */
async function filesIn(folder: string, wanted: number): Promise<CorpusFile[]> {
  const files = (await namesIn(folder)).flatMap((name): CorpusFile[] => {
    const [, numbering, from, to, draft] = FILE_NAME.exec(name) ?? [];
    const isWanted = Number(numbering) === wanted && !draft;
    return isWanted ? [{ path: join(folder, name), span: [Number(from), Number(to)] }] : [];
  });
  return files.sort((a, b) => a.span[0] - b.span[0]);
}

/** The files that have any of a span, if together they have all of it. Rows that came late are in files of their own. */
function pathsCovering(files: CorpusFile[], wanted: Span): string[] | null {
  const touching = files.filter(({ span }) => gapBetween(span, wanted) === 0);
  return without(
    wanted,
    touching.map(({ span }) => span),
  ).length === 0
    ? touching.map(({ path }) => path)
    : null;
}

/** Raw overview on disk, a file for each range that was scanned, so that reading it again costs no download. */
export class Corpus {
  private readonly root: string;
  private readonly listings = new Map<string, Promise<CorpusFile[]>>();
  /** Neighbouring ranges are asked for in turn, and mostly lie in one file. */
  private last: { path: string; lines: Promise<Buffer> } | undefined;

  constructor(root: string) {
    this.root = root;
  }

  /** Returns the size of the file. */
  async save(group: Group, [from, to]: Span, lines: Buffer): Promise<number> {
    const folder = this.folderOf(group);
    const packed = await promisify(gzip)(lines, { level: 1 });
    try {
      await mkdir(folder, { recursive: true });
      await writeWhole(join(folder, `${group.numbering}-${from}-${to}.gz`), packed);
    } catch (error) {
      if (isDiskFull(error))
        throw new Failure(`The disk of ${this.root} is full: free some space, or lower CORPUS_MAX_BYTES`);
      throw new UsageError(`Cannot write to ${this.root} (${messageOf(error)}): mend that, or change CORPUS_DIR`);
    }
    this.listings.delete(`${folder} ${group.numbering}`);
    this.last = undefined;
    return packed.length;
  }

  async holds(group: Group, spans: Span[]): Promise<boolean> {
    const files = await this.list(group);
    return spans.every((span) => pathsCovering(files, span) !== null);
  }

  /** Overview lines that include the whole span; null if any of it is not on disk, or is damaged. */
  async read(group: Group, span: Span): Promise<Buffer | null> {
    const paths = pathsCovering(await this.list(group), span);
    if (!paths) return null;
    const pieces = await Promise.all(paths.map((path) => this.load(path))).catch(() => null);
    return pieces && Buffer.concat(pieces);
  }

  /** The oldest files, as many as must go for the rest to fit in `maxBytes`. Only our own are looked at. */
  async surplus(maxBytes: number): Promise<string[]> {
    const files: { path: string; size: number; mtimeMs: number }[] = [];
    for (const folder of await namesIn(this.root)) {
      for (const name of await namesIn(join(this.root, folder))) {
        const path = join(this.root, folder, name);
        const facts = FILE_NAME.test(name) && statSync(path, { throwIfNoEntry: false });
        if (facts) files.push({ path, size: Math.max(facts.size, maxBytes / MAX_FILES), mtimeMs: facts.mtimeMs });
      }
    }
    let excess = sumOf(files, ({ size }) => size) - maxBytes;
    const paths: string[] = [];
    for (const { path, size } of files.sort((a, b) => a.mtimeMs - b.mtimeMs)) {
      if (excess <= 0) break;
      paths.push(path);
      excess -= size;
    }
    return paths;
  }

  /** Returns how many files it deleted. */
  async trim(maxBytes: number): Promise<number> {
    const paths = await this.surplus(maxBytes);
    for (const path of paths) await rm(path, { force: true });
    return paths.length;
  }

  /** The server is in the name because a corpus can outlive its store, whose successor counts numberings anew. */
  private folderOf({ name, server }: Group): string {
    return join(this.root, encodeURIComponent(`${name}_${server}`));
  }

  private load(path: string): Promise<Buffer> {
    if (this.last?.path !== path)
      this.last = { path, lines: readFile(path).then((packed) => promisify(gunzip)(packed)) };
    return this.last.lines;
  }

  private list(group: Group): Promise<CorpusFile[]> {
    const folder = this.folderOf(group);
    const key = `${folder} ${group.numbering}`;
    const listing = this.listings.get(key) ?? filesIn(folder, group.numbering);
    this.listings.set(key, listing);
    return listing;
  }
}

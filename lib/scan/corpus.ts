import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { codeOf } from '../errors.ts';
import { sumOf } from '../lists.ts';
import type { Span } from '../releases/spans.ts';
import type { Group } from './groups.ts';

/** `numbering-from-to.gz`, with a further suffix while it is being written. */
const FILE_NAME = /^(\d+)-(\d+)-(\d+)\.gz(\.[\w-]+)?$/;

interface CorpusFile {
  path: string;
  span: Span;
}

function ifMissing<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return fallback;
    throw error;
  };
}

function pathsCovering(files: CorpusFile[], [from, to]: Span): string[] | null {
  const paths: string[] = [];
  let next = from;
  for (const { path, span } of files) {
    if (next > to || span[0] > next) break;
    if (span[1] < next) continue;
    paths.push(path);
    next = span[1] + 1;
  }
  return next > to ? paths : null;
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

  async save(group: Group, [from, to]: Span, lines: Buffer): Promise<void> {
    const folder = this.folderOf(group);
    const path = join(folder, `${group.numbering}-${from}-${to}.gz`);
    const draft = `${path}.${randomUUID()}`;
    await mkdir(folder, { recursive: true });
    await writeFile(draft, await promisify(gzip)(lines, { level: 1 }));
    await rename(draft, path);
  }

  async holds(group: Group, spans: Span[]): Promise<boolean> {
    const files = await this.list(group);
    return spans.every((span) => pathsCovering(files, span) !== null);
  }

  /** Overview lines that include the whole span; null if any of it is not on disk, or is damaged. */
  async read(group: Group, span: Span): Promise<Buffer | null> {
    const paths = pathsCovering(await this.list(group), span);
    return (
      paths &&
      Promise.all(paths.map((path) => this.load(path))).then(
        (pieces) => Buffer.concat(pieces),
        () => null,
      )
    );
  }

  /** The oldest files, as many as must go for the rest to fit in `maxBytes`. Only our own are looked at. */
  async surplus(maxBytes: number): Promise<string[]> {
    const files: { path: string; size: number; mtimeMs: number }[] = [];
    for (const folder of await readdir(this.root).catch(ifMissing([]))) {
      for (const name of await readdir(join(this.root, folder)).catch(ifMissing([]))) {
        const path = join(this.root, folder, name);
        const facts = FILE_NAME.test(name) && (await stat(path).catch(ifMissing(null)));
        if (facts) files.push({ path, size: facts.size, mtimeMs: facts.mtimeMs });
      }
    }
    let excess = sumOf(files, ({ size }) => size) - maxBytes;
    return files
      .sort((a, b) => a.mtimeMs - b.mtimeMs)
      .flatMap(({ path, size }) => ((excess -= size) + size > 0 ? [path] : []));
  }

  /** Returns how many files it deleted. */
  async trim(maxBytes: number): Promise<number> {
    const paths = await this.surplus(maxBytes);
    for (const path of paths) await rm(path, { force: true });
    return paths.length;
  }

  private folderOf({ name }: Group): string {
    return join(this.root, encodeURIComponent(name));
  }

  private load(path: string): Promise<Buffer> {
    if (this.last?.path !== path)
      this.last = { path, lines: readFile(path).then((packed) => promisify(gunzip)(packed)) };
    return this.last.lines;
  }

  private list(group: Group): Promise<CorpusFile[]> {
    const folder = this.folderOf(group);
    const key = `${folder} ${group.numbering}`;
    const listing =
      this.listings.get(key) ??
      readdir(folder)
        .catch(ifMissing([]))
        .then((names) =>
          names
            .flatMap((name): CorpusFile[] => {
              const [, numbering, from, to, draft] = FILE_NAME.exec(name) ?? [];
              const isWanted = Number(numbering) === group.numbering && !draft;
              return isWanted ? [{ path: join(folder, name), span: [Number(from), Number(to)] }] : [];
            })
            .sort((a, b) => a.span[0] - b.span[0]),
        );
    this.listings.set(key, listing);
    return listing;
  }
}

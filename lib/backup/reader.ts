import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, Failure, messageOf } from '../errors.ts';
import { MB } from '../units.ts';
import { FORMAT, FORMAT_VERSION, type Manifest, NEWLINE, type Page } from './format.ts';

/** A manifest or a page's heading. These are parsed, at many times their size. */
const MAX_HEADING_BYTES = MB;
/** A page is a few megabytes, or one row that is larger. The largest row holds the subjects of a whole NZB. */
const MAX_PAGE_BYTES = 256 * MB;
const READ_BYTES = 2 ** 18;
const SQL_NAME = /^\w{1,63}$/;

/** Its message reads on from the file's name. */
export class BadDump extends Error {}

const damaged = (sign: string): BadDump => new BadDump(`is damaged or cut off (${sign})`);

type JsonObject = Record<string, unknown>;

const isObject = (value: unknown): value is JsonObject => typeof value === 'object' && value !== null;
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const isCounts = (value: unknown): boolean =>
  isObject(value) && Object.entries(value).every(([name, count]) => SQL_NAME.test(name) && isCount(count));

/** None for a line that is no JSON object. */
function fieldsOf(line: Buffer): JsonObject {
  try {
    const value: unknown = JSON.parse(line.toString());
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

function manifestOf(fields: JsonObject): Manifest {
  const { format, version, schema, created, tables, sequences } = fields;
  if (format !== FORMAT) throw new BadDump('is not a dump that `indexer db:dump` wrote');
  if (isCount(version) && version > FORMAT_VERSION) throw new BadDump('is from a newer indexer: upgrade this one');
  const hasVersions = version === FORMAT_VERSION && isCount(schema) && schema > 0;
  const hasDate = typeof created === 'string' && Date.parse(created) > 0;
  if (!hasVersions || !hasDate || !isCounts(tables) || !isCounts(sequences) || !isObject(fields.migrations ?? {}))
    throw damaged('its manifest is wrong');
  return fields as unknown as Manifest;
}

class Lines {
  private readonly source: AsyncIterator<Buffer>;
  private rest: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.source = source[Symbol.asyncIterator]();
  }

  /** The next line, without its end. */
  async read(limit: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for (let length = 0; !(await this.isAtEnd());) {
      const end = this.rest.indexOf(NEWLINE);
      const piece = end < 0 ? this.rest : this.rest.subarray(0, end);
      this.rest = this.rest.subarray(piece.length + 1);
      pieces.push(piece);
      length += piece.length;
      if (length > limit) throw damaged('a line is too long');
      if (end >= 0) return Buffer.concat(pieces);
    }
    throw damaged('it ends early');
  }

  async isAtEnd(): Promise<boolean> {
    while (this.rest.length === 0) {
      const next = await this.source.next();
      if (next.done) return true;
      this.rest = next.value;
    }
    return false;
  }
}

/** Hands each page of an unpacked dump to `onPage`. The dump is known to be sound only once this has returned. */
export async function decodeDump(
  source: AsyncIterable<Buffer>,
  onPage: (page: Page) => Promise<void> | void,
): Promise<Manifest> {
  const [lines, checksum] = [new Lines(source), createHash('sha256')];
  const summed = (line: Buffer): Buffer => {
    checksum.update(line).update(NEWLINE);
    return line;
  };
  const manifest = manifestOf(fieldsOf(summed(await lines.read(MAX_HEADING_BYTES))));
  const due = new Map(Object.entries(manifest.tables).filter(([, rows]) => rows > 0));
  while (due.size > 0) {
    const { table, rows } = fieldsOf(summed(await lines.read(MAX_HEADING_BYTES)));
    if (typeof table !== 'string' || !isCount(rows) || rows === 0 || rows > (due.get(table) ?? 0)) {
      throw damaged('its rows are not those that its manifest counts');
    }
    due.set(table, due.get(table)! - rows);
    if (due.get(table) === 0) due.delete(table);
    await onPage({ table, rows, json: summed(await lines.read(MAX_PAGE_BYTES)) });
  }
  const { sha256 } = fieldsOf(await lines.read(MAX_HEADING_BYTES));
  if (sha256 !== checksum.digest('hex')) throw damaged('its checksum is wrong');
  if (!(await lines.isAtEnd())) throw damaged('something follows its end');
  return manifest;
}

/** As `decodeDump`, for a file. */
export async function readDump(path: string, onPage: Parameters<typeof decodeDump>[1]): Promise<Manifest> {
  if (!(await stat(path)).isFile()) throw new Failure(`${path} is not a regular file`);
  // An error of either stream reaches whoever reads the last.
  const unpacked = pipeline(createReadStream(path), createGunzip({ chunkSize: READ_BYTES }), () => {});
  try {
    return await decodeDump(unpacked, onPage);
  } catch (error) {
    if (error instanceof BadDump) throw new Failure(`${path} ${error.message}`);
    if (!codeOf(error).startsWith('Z_')) throw error;
    throw new Failure(`${path} is damaged, cut off or no dump (gzip: ${messageOf(error)})`);
  } finally {
    unpacked.destroy();
  }
}

/** Reads a dump through, only to know that it is sound. */
export function verifyDump(path: string, signal: AbortSignal): Promise<Manifest> {
  return readDump(path, () => signal.throwIfAborted());
}

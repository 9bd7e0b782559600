import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync, inflateRawSync } from 'node:zlib';
import { sql } from 'kysely';
import { anyOf, recordsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { isInReply } from '../formats/overview.ts';
import { KIB } from '../units.ts';
import type { Article } from './posted-file.ts';

/** Articles by the position of their file in its release, in order of part. */
export type ArticlesByFile = Map<number, Article[]>;

/*
 * A chunk is a table with a row for each article: file, step from the previous part, and bytes, each in four bytes,
 * then the message-id, padded with zeros in front. It is laid out column by column and deflated. What the ids of a
 * posting tool have in common then forms runs, which cost nothing, and little is left but the ids' random bits.
 * Before the table come the number of rows (4 bytes) and the format (1 byte).
 */
const FORMAT = 1;
const HEADER_BYTES = 5;
const ID_COLUMN = 12;
/** A chunk is packed, read and dumped whole, so a large upload gets several. */
const CHUNK_ARTICLES = 10_000;
const DEFLATE = { strategy: constants.Z_RLE, level: 1, memLevel: 6 };
/** A table of this size is worth deflating on another thread. */
const LARGE_TABLE = 32 * KIB;

const idLengthOf = (article: Article): number =>
  isInReply(article) ? article.idEnd - article.idAt : article.messageId.length;

/** Writes a message-id's bytes from `at` on, `step` apart. */
function putId(table: Uint8Array, at: number, step: number, article: Article): void {
  if (isInReply(article)) {
    const { reply, idAt, idEnd } = article;
    for (let index = idAt; index < idEnd; index++, at += step) table[at] = reply[index]!;
  } else {
    const { messageId } = article;
    for (let index = 0; index < messageId.length; index++, at += step) table[at] = messageId.charCodeAt(index);
  }
}

function putNumber(table: Uint8Array, at: number, step: number, value: number): void {
  for (; value > 0; value >>>= 8, at += step) table[at] = value;
}

/** It is done with the articles when it returns. */
export async function packChunk(files: ArticlesByFile): Promise<Buffer> {
  let [count, idWidth] = [0, 0];
  for (const articles of files.values()) {
    count += articles.length;
    idWidth = articles.reduce((widest, article) => Math.max(widest, idLengthOf(article)), idWidth);
  }
  const table = new Uint8Array(count * (ID_COLUMN + idWidth));
  let row = 0;
  for (const [file, articles] of files) {
    articles.forEach((article, index) => {
      putNumber(table, row, count, file);
      putNumber(table, row + 4 * count, count, article.part - (index > 0 ? articles[index - 1]!.part : 0));
      putNumber(table, row + 8 * count, count, article.bytes);
      putId(table, row++ + (ID_COLUMN + idWidth - idLengthOf(article)) * count, count, article);
    });
  }
  const header = Buffer.alloc(HEADER_BYTES, FORMAT);
  header.writeUInt32LE(count);
  const options = { ...DEFLATE, chunkSize: Math.max(KIB, table.length) };
  const packed =
    table.length < LARGE_TABLE ? deflateRawSync(table, options) : await promisify(deflateRaw)(table, options);
  return Buffer.concat([header, packed]);
}

/** As few chunks as hold these articles. */
export function packChunks(files: ArticlesByFile): Promise<Buffer>[] {
  const tables: ArticlesByFile[] = [];
  let room = 0;
  for (const [position, articles] of files) {
    for (let at = 0; at < articles.length; at += CHUNK_ARTICLES) {
      const slice = articles.slice(at, at + CHUNK_ARTICLES);
      if (slice.length > room) {
        tables.push(new Map());
        room = CHUNK_ARTICLES;
      }
      tables.at(-1)!.set(position, slice);
      room -= slice.length;
    }
  }
  return tables.map(packChunk);
}

/** Parts by the position of their file. */
export type WantedParts = Map<number, Set<number>>;

export function unpackChunk(chunk: Buffer, wanted?: WantedParts): ArticlesByFile {
  const format = chunk[HEADER_BYTES - 1];
  if (format !== FORMAT) throw new Error(`A chunk has format ${format}, and this program reads only format ${FORMAT}`);
  const count = chunk.readUInt32LE();
  const table = inflateRawSync(chunk.subarray(HEADER_BYTES));
  const numberAt = (at: number): number =>
    (table[at]! | (table[at + count]! << 8) | (table[at + 2 * count]! << 16) | (table[at + 3 * count]! << 24)) >>> 0;
  const id = Buffer.allocUnsafe(table.length / count - ID_COLUMN);
  const files: ArticlesByFile = new Map();
  for (let row = 0, file = -1, part = 0; row < count; row++) {
    if (numberAt(row) !== file) [file, part] = [numberAt(row), 0];
    part += numberAt(row + 4 * count);
    if (wanted && !wanted.get(file)?.has(part)) continue;
    for (let column = 0; column < id.length; column++) id[column] = table[row + (ID_COLUMN + column) * count]!;
    let start = 0;
    while (id[start] === 0) start++;
    const articles = files.get(file) ?? files.set(file, []).get(file)!;
    articles.push({ part, bytes: numberAt(row + 8 * count), messageId: id.toString('latin1', start) });
  }
  return files;
}

export interface Chunk {
  releaseId: number;
  data: Buffer;
}

/** The chunks travel as one value, which both engines take fastest. */
export async function insertChunks(trx: Db, chunks: Chunk[]): Promise<void> {
  if (chunks.length === 0) return;
  let end = 1;
  const places = chunks.map(({ releaseId, data: { length } }) => ({
    id: releaseId,
    start: (end += length) - length,
    length,
  }));
  const all = Buffer.concat(chunks.map(({ data }) => data));
  const pieces = trx
    .selectFrom(recordsOf('places', { id: 'bigint', start: 'int', length: 'int' }, places))
    .select((eb) => ['id', eb.fn<Buffer>('substr', [sql`${all}::bytea`, 'start', 'length']).as('data')]);
  await trx.insertInto('chunks').columns(['release_id', 'data']).expression(pieces).execute();
}

/** Each release's chunks, oldest first. */
export async function loadChunks(db: Db, releaseIds: number[]): Promise<Map<number, Buffer[]>> {
  const chunks = await db
    .selectFrom('chunks')
    .select(['release_id', 'data'])
    .where('release_id', '=', anyOf(releaseIds))
    .orderBy('release_id')
    .orderBy('id')
    .execute();
  const releases = new Map(releaseIds.map((id): [number, Buffer[]] => [id, []]));
  for (const { release_id, data } of chunks) releases.get(release_id)!.push(data);
  return releases;
}

/** The articles in one release's chunks, or some of them. Where a part was stored twice, the later chunk's is kept. */
export function unpackChunks(chunks: Buffer[], wanted?: WantedParts): ArticlesByFile {
  const files: ArticlesByFile = new Map();
  for (const chunk of chunks)
    for (const [file, articles] of unpackChunk(chunk, wanted))
      files.set(file, files.get(file)?.concat(articles) ?? articles);
  for (const [file, articles] of files) {
    articles.sort((a, b) => a.part - b.part);
    files.set(
      file,
      articles.filter(({ part }, index) => part !== articles[index + 1]?.part),
    );
  }
  return files;
}

/** The articles of each release. */
export async function loadArticles(db: Db, releaseIds: number[]): Promise<Map<number, ArticlesByFile>> {
  return new Map([...(await loadChunks(db, releaseIds))].map(([id, chunks]) => [id, unpackChunks(chunks)]));
}

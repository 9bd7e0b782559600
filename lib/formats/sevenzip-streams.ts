// "Streams Info" in 7zFormat.txt: where packed data lies, how it is coded, and what it unpacks to.
import { type Cursor, ensure } from './bytes.ts';
import { MAX_7Z_CODERS, MAX_7Z_TOTAL_CODERS, MAX_ENTRIES } from './limits.ts';
import { accept, expect, expectInline, ID, readCount, readCrcs, readNumber, repeat } from './sevenzip-fields.ts';

const CODER = { idLength: 0x0f, isComplex: 0x10, hasProperties: 0x20 };

/** Methods.txt in the LZMA SDK: the ids of all ciphers, 7zAES (06f10701) among them, start so. */
const CIPHER_PREFIX = '06';

export interface Coder {
  /** The method's id, in hex. */
  method: string;
  properties: Buffer;
}

/** 7z's word for a chain of coders and the data that comes out of it. It has nothing to do with directories. */
export interface Folder {
  coders: Coder[];
  size: number;
  crc: number | null;
}

export interface Streams {
  /** Counted from the end of the start header. */
  packOffset: number;
  packSize: number;
  folders: Folder[];
  /** The sizes of the files that have data, in order. */
  fileSizes: number[];
}

interface Wiring {
  coders: Coder[];
  outputCount: number;
  /** The one output that feeds no other coder. */
  finalOutput: number;
}

export function readStreams(cursor: Cursor): Streams {
  const pack = accept(cursor, ID.packInfo) ? readPackInfo(cursor) : { packOffset: 0, packSize: 0 };
  const folders = accept(cursor, ID.unpackInfo) ? readFolders(cursor) : [];
  const fileSizes = accept(cursor, ID.substreams) ? readFileSizes(cursor, folders) : folders.map(({ size }) => size);
  expect(cursor, ID.end);
  return { ...pack, folders, fileSizes };
}

export function isEncrypted({ folders }: Streams): boolean {
  return folders.some(({ coders }) => coders.some(({ method }) => method.startsWith(CIPHER_PREFIX)));
}

function readPackInfo(cursor: Cursor): Pick<Streams, 'packOffset' | 'packSize'> {
  const packOffset = readNumber(cursor);
  const count = readCount(cursor);
  const sizes = accept(cursor, ID.size) ? repeat(count, () => readNumber(cursor)) : [];
  if (accept(cursor, ID.crc)) readCrcs(cursor, count);
  expect(cursor, ID.end);
  return { packOffset, packSize: sum(sizes) };
}

function readFolders(cursor: Cursor): Folder[] {
  expect(cursor, ID.folder);
  const count = readCount(cursor);
  expectInline(cursor);
  let coderCount = 0;
  const wirings = repeat(count, () => {
    const wiring = readWiring(cursor);
    coderCount += wiring.coders.length;
    ensure(coderCount <= MAX_7Z_TOTAL_CODERS, 'fewer coders');
    return wiring;
  });
  expect(cursor, ID.unpackSize);
  const folders = wirings.map(({ coders, outputCount, finalOutput }) => {
    const outputSizes = repeat(outputCount, () => readNumber(cursor));
    return { coders, size: outputSizes[finalOutput] ?? 0 };
  });
  const crcs = accept(cursor, ID.crc) ? readCrcs(cursor, count) : [];
  expect(cursor, ID.end);
  return folders.map((folder, index) => ({ ...folder, crc: crcs[index] ?? null }));
}

function readWiring(cursor: Cursor): Wiring {
  let inputCount = 0;
  let outputCount = 0;
  const coders = repeat(readCount(cursor, MAX_7Z_CODERS), () => {
    const flags = cursor.u8();
    const method = cursor.take(flags & CODER.idLength).toString('hex');
    inputCount += flags & CODER.isComplex ? readNumber(cursor) : 1;
    outputCount += flags & CODER.isComplex ? readNumber(cursor) : 1;
    return { method, properties: cursor.take(flags & CODER.hasProperties ? readNumber(cursor) : 0) };
  });
  ensure(outputCount > 0 && outputCount <= inputCount && inputCount <= MAX_7Z_CODERS, 'coders that form a chain');
  const boundOutputs = repeat(outputCount - 1, () => {
    readNumber(cursor); // the input that it feeds
    return readNumber(cursor);
  });
  const packedInputs = inputCount - boundOutputs.length;
  if (packedInputs > 1) repeat(packedInputs, () => readNumber(cursor));
  let finalOutput = 0;
  while (boundOutputs.includes(finalOutput)) finalOutput++;
  return { coders, outputCount, finalOutput };
}

/** "SubStreams Info": a solid folder holds several files, and the last one's size is what the others leave. */
function readFileSizes(cursor: Cursor, folders: Folder[]): number[] {
  const hasCounts = accept(cursor, ID.streamCount);
  const counted = folders.map((folder) => ({ ...folder, count: hasCounts ? readCount(cursor) : 1 }));
  ensure(sum(counted.map(({ count }) => count)) <= MAX_ENTRIES, 'fewer files');
  const hasSizes = accept(cursor, ID.size);
  const fileSizes = counted.flatMap(({ count, size }) => {
    if (count === 0) return [];
    ensure(count === 1 || hasSizes, 'the sizes of the files in a solid folder');
    const sizes = repeat(count - 1, () => readNumber(cursor));
    ensure(sum(sizes) <= size, 'files that fit their folder');
    return [...sizes, size - sum(sizes)];
  });
  const coveredByFolderCrc = counted.filter(({ count, crc }) => count === 1 && crc !== null).length;
  if (accept(cursor, ID.crc)) readCrcs(cursor, fileSizes.length - coveredByFolderCrc);
  expect(cursor, ID.end);
  return fileSizes;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

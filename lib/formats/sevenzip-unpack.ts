// Unpacks a 7z's header, and the start of its data. 7-Zip packs headers with LZMA, and py7zr with LZMA2.
import { createRequire } from 'node:module';
import { crc32 } from 'node:zlib';
import { messageOf } from '../errors.ts';
import { Cursor, ensure, Unreadable } from './bytes.ts';
import { MAX_7Z_HEADER_BYTES, MAX_PEEK_BYTES } from './limits.ts';
import type { Coder, Streams } from './sevenzip-streams.ts';

/** Declared here because the package's own types are its sources, which fail our compiler settings. */
interface Lzma1 {
  decompress(file: Uint8Array): Uint8Array;
}

const require = createRequire(import.meta.url);

/** Methods.txt in the LZMA SDK. */
const METHOD = { copy: '00', lzma: '030101', lzma2: '21' };

/** lzma-specification.txt: a byte for lc, lp and pb, the dictionary's size in 4, the unpacked size in 8. */
const LZMA_FILE_HEADER_BYTES = 13;

/** lc + lp, which sets the size of the decoder's tables. This is LZMA2's limit; headers use 3. */
const MAX_LITERAL_BITS = 4;

/** The control byte that opens an LZMA2 stream. From `packed` up, its low five bits are the top of the size. */
const FIRST_CHUNK = { stored: 0x01, packed: 0xe0 };

/** Where the data begins in a stored chunk, and where a packed one has its model. */
const STORED_CHUNK_HEADER_BYTES = 3;
const MODEL_IN_CHUNK = 5;

/** The model that 7-Zip packs with unless it is told otherwise: lc 3, lp 0, pb 2. */
const USUAL_MODEL = 0x5d;

export function unpackHeader({ folders: [folder] }: Streams, packed: Buffer): Buffer {
  const coder = folder?.coders[0];
  ensure(coder && folder.coders.length === 1, 'a header packed by one coder');
  ensure(folder.size <= MAX_7Z_HEADER_BYTES, 'a smaller header');
  const header = unpack(coder, packed, folder.size);
  ensure(header.length === folder.size && (folder.crc === null || folder.crc === crc32(header)), 'a matching CRC');
  return header;
}

function unpack({ method, properties }: Coder, packed: Buffer, size: number): Buffer {
  if (method === METHOD.lzma) return unpackLzma(new Cursor(properties).u8(), packed, size);
  if (method === METHOD.lzma2) return unpackFirstLzma2Chunk(new Cursor(packed));
  ensure(method === METHOD.copy, 'a known method');
  return packed;
}

/** lzma1 believes all it is told and reads on past the end of its input, so it is told only what has been checked. */
function unpackLzma(model: number, packed: Buffer, size: number): Buffer {
  const literalBits = (model % 9) + (Math.floor(model / 9) % 5);
  // It takes this byte as signed, and would size its tables by a negative shift.
  ensure(model < 0x80 && literalBits <= MAX_LITERAL_BITS, 'ordinary LZMA settings');
  const fileHeader = Buffer.alloc(LZMA_FILE_HEADER_BYTES);
  fileHeader.writeUInt8(model, 0);
  fileHeader.writeUInt32LE(size, 1); // No match reaches back further, whatever dictionary the archive asks for.
  fileHeader.writeUInt32LE(size, 5);
  const lzma1 = require('lzma1') as Lzma1;
  try {
    return Buffer.from(lzma1.decompress(Buffer.concat([fileHeader, packed])).subarray(0, size));
  } catch (error) {
    throw new Unreadable(messageOf(error));
  }
}

/**
 * LZMA2 wraps LZMA in chunks of up to 64 KiB packed, enough for a few thousand names. lzma1 cannot carry its state
 * from one chunk to the next, so a longer header comes out short and is refused.
 */
function unpackFirstLzma2Chunk(chunk: Cursor): Buffer {
  const readSize = (): number => chunk.take(2).readUInt16BE() + 1;
  const control = chunk.u8();
  if (control === FIRST_CHUNK.stored) return chunk.take(readSize());
  ensure(control >= FIRST_CHUNK.packed, 'an LZMA2 chunk');
  const size = (control - FIRST_CHUNK.packed) * 0x10000 + readSize();
  const packedSize = readSize();
  return unpackLzma(chunk.u8(), chunk.take(packedSize), size);
}

/** How a 7z's data is packed, going by its first bytes: only the listing at its end says so. LZMA opens with a zero. */
export function packingOf(data: Buffer): 'lzma' | 'stored chunk' | 'packed chunk' | null {
  if (data[0] === 0) return 'lzma';
  if (data[0] === FIRST_CHUNK.stored) return 'stored chunk';
  return data[0]! >= FIRST_CHUNK.packed && data[MODEL_IN_CHUNK + 1] === 0 ? 'packed chunk' : null;
}

/** The first bytes of a 7z's first entry, if it is stored as it is or packed in a usual way. */
export function unpackStart(data: Buffer): Buffer {
  const peek = (model: number, from: number): Buffer =>
    unpackLzma(model, data.subarray(from, 2 * MAX_PEEK_BYTES), MAX_PEEK_BYTES);
  switch (packingOf(data)) {
    case 'lzma':
      return peek(USUAL_MODEL, 0);
    case 'packed chunk':
      return peek(data[MODEL_IN_CHUNK]!, MODEL_IN_CHUNK + 1);
    case 'stored chunk':
      return data.subarray(STORED_CHUNK_HEADER_BYTES);
    case null:
      return data;
  }
}

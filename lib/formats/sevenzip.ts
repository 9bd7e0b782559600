// A 7z from its first byte on: "SignatureHeader" in 7zFormat.txt.
import { constants, crc32, inflateRawSync } from 'node:zlib';
import { attempt, Cursor, ensure, hasAt } from './bytes.ts';
import { type Contents, emptyContents, type EntryWatcher } from './listing.ts';
import { ID } from './sevenzip-fields.ts';
import { readEncodedHeader, readPackedHeader, readPlainHeader } from './sevenzip-header.ts';
import { packingOf, unpackStart } from './sevenzip-unpack.ts';

export const SEVEN_ZIP_SIGNATURE = Buffer.from('377abcaf271c', 'hex');

const VERSION_BYTES = 2;
const START_HEADER_BYTES = 32;

/** So many random bytes have about 162 different values, give or take 5. The header of any file has far fewer. */
const SAMPLE = { bytes: 256, randomValues: 140 };
const AES_BLOCK_BYTES = 16;
/** An end header that describes a cipher is longer than one that describes a packed listing, and shorter than a plain one. */
const LOCKED_HEADER_BYTES = { least: 41, most: 72 };
const DEFLATE_SAMPLE_BYTES = 4096;
/** These may open with a few bytes of header only: bzip2, gzip, xz, zstd; rar, zip, 7z; Matroska, AVI, MP3, FLAC, JPEG. */
const SIGNATURES = '425a68 1f8b fd377a 28b52ffd 52617221 504b 377abcaf 1a45dfa3 52494646 494433 fffb 664c6143 ffd8ff'
  .split(' ')
  .map((hex) => Buffer.from(hex, 'hex'));
/** Most formats soon have a small number in a wide field. Of random samples this long, one in 16,000 has. */
const ZEROS = { run: Buffer.alloc(3), withinBytes: 1024 };
/** A transport stream has no header, but each packet opens with this byte. M2TS puts a time ahead of it. */
const PACKET = { sync: 0x47, bytes: 188, timeBytes: 4 };

/** Where the header at the end of the archive lies. */
interface StartHeader {
  offset: number;
  size: number;
  crc: number;
}

export function readSevenZip(head: Buffer, watch: EntryWatcher): Contents {
  const start = attempt(() => readStartHeader(head));
  if (!start) return emptyContents('7z');
  const data = head.subarray(START_HEADER_BYTES, start.offset);
  const contents = attempt(() => readEndHeader(head, start)) ?? {
    ...emptyContents('7z'),
    looksEncrypted: looksEncrypted(data),
    hasCipherLengths: hasCipherLengths(start),
  };
  // Without the listing, the first entry is taken to be all there is.
  const first = contents.files.find(({ size }) => size > 0) ?? { name: '', size: start.offset };
  watch({ ...first, data, unpackStart });
  return { ...contents, archiveSize: start.offset + start.size };
}

/** Deflate has no signature. Random bytes soon break its rules, or end it. */
function isDeflate(data: Buffer): boolean {
  const sample = data.subarray(0, DEFLATE_SAMPLE_BYTES);
  try {
    const { length } = inflateRawSync(sample, { finishFlush: constants.Z_SYNC_FLUSH });
    return length > sample.length / 2;
  } catch {
    return false;
  }
}

function isTransportStream(data: Buffer): boolean {
  return [0, PACKET.timeBytes].some((lead) =>
    [0, 1, 2].every((packet) => data[packet * (PACKET.bytes + lead) + lead] === PACKET.sync),
  );
}

/** Video and packed data look as random as a cipher's output, so any trace of a format counts against one. */
function looksEncrypted(packed: Buffer): boolean {
  const packing = packingOf(packed);
  if (packing && packing !== 'stored chunk') return false;
  // One byte is all that marks a stored chunk, so what it holds decides.
  const data = unpackStart(packed);
  if (isDeflate(data) || isTransportStream(data)) return false;
  if (SIGNATURES.some((signature) => hasAt(data, 0, signature))) return false;
  if (data.subarray(0, ZEROS.withinBytes).includes(ZEROS.run)) return false;
  return new Set(data.subarray(0, SAMPLE.bytes)).size >= SAMPLE.randomValues;
}

function hasCipherLengths({ offset, size }: StartHeader): boolean {
  const fillsBlocks = (offset - START_HEADER_BYTES) % AES_BLOCK_BYTES === 0;
  return fillsBlocks || (size >= LOCKED_HEADER_BYTES.least && size <= LOCKED_HEADER_BYTES.most);
}

function readStartHeader(head: Buffer): StartHeader {
  const cursor = new Cursor(head, SEVEN_ZIP_SIGNATURE.length + VERSION_BYTES);
  const ownCrc = cursor.u32();
  ensure(crc32(head.subarray(cursor.offset, START_HEADER_BYTES)) === ownCrc, 'a matching CRC');
  const start = { offset: START_HEADER_BYTES + cursor.u64(), size: cursor.u64(), crc: cursor.u32() };
  ensure(Number.isSafeInteger(start.offset + start.size), 'a possible size');
  return start;
}

function readEndHeader(archive: Buffer, { offset, size, crc }: StartHeader): Contents {
  if (size === 0) return { ...emptyContents('7z'), complete: true };
  const header = new Cursor(archive, offset).take(size);
  ensure(crc32(header) === crc, 'a matching CRC');
  if (header[0] !== ID.encodedHeader) return readPlainHeader(header);
  const streams = readEncodedHeader(header);
  return readPackedHeader(streams, new Cursor(archive, START_HEADER_BYTES + streams.packOffset).take(streams.packSize));
}

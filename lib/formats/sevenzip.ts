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
const DEFLATE_SAMPLE_BYTES = 4096;
/** These open with a few bytes of header only: bzip2, gzip, xz, zstd. */
const COMPRESSED = ['425a68', '1f8b', 'fd377a', '28b52ffd'].map((hex) => Buffer.from(hex, 'hex'));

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

function looksEncrypted(data: Buffer): boolean {
  if (packingOf(data) || isDeflate(data) || COMPRESSED.some((signature) => hasAt(data, 0, signature))) return false;
  return new Set(data.subarray(0, SAMPLE.bytes)).size >= SAMPLE.randomValues;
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

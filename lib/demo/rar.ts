import { crc32 } from 'node:zlib';
import { noise, totalSize, uint32, zeroPad, type SampleFile } from './sample-file.ts';

// Names and numbers are those of RARLAB's "RAR 5.0 archive format".
const SIGNATURE = Buffer.from('Rar!\x1a\x07\x01\x00');
const TYPE = { main: 1, file: 2, encryption: 4, end: 5 };
const HEADER_FLAG = { hasData: 0x02, fromPreviousVolume: 0x08, toNextVolume: 0x10 };
const ARCHIVE_FLAG = { volume: 0x01, hasVolumeNumber: 0x02 };
const FILE_HAS_CRC = 0x04;
const REGULAR_FILE_MODE = 0o100644;
const STORED = 0;
const UNIX = 1;

/** A RAR 5 archive that stores `entries` uncompressed. With `encryptedHeaders` it only looks the part. */
export function rarSet(
  stem: string,
  entries: SampleFile[],
  volumes: number,
  { encryptedHeaders = false }: { encryptedHeaders?: boolean } = {},
): SampleFile[] {
  const share = Math.ceil(totalSize(entries) / volumes);
  return Array.from({ length: volumes }, (_, index) => {
    const name = volumes === 1 ? `${stem}.rar` : `${stem}.part${zeroPad(index + 1, 2)}.rar`;
    const isLast = index === volumes - 1;
    const blocks = Buffer.concat([
      mainHeader(index, volumes),
      ...fileBlocks(entries, index * share, isLast ? Infinity : (index + 1) * share),
      header(TYPE.end, 0, isLast ? 0 : 1),
    ]);
    const content = encryptedHeaders ? [encryptionHeader(stem), noise(name, blocks.length)] : [blocks];
    return { name, data: Buffer.concat([SIGNATURE, ...content]) };
  });
}

function mainHeader(index: number, volumes: number): Buffer {
  if (index === 0) return header(TYPE.main, 0, volumes > 1 ? ARCHIVE_FLAG.volume : 0);
  return header(TYPE.main, 0, ARCHIVE_FLAG.volume | ARCHIVE_FLAG.hasVolumeNumber, index);
}

function encryptionHeader(stem: string): Buffer {
  const [version, flags, keyRoundsLog2] = [0, 0, 15];
  return header(TYPE.encryption, 0, version, flags, keyRoundsLog2, noise(`${stem} salt`, 16));
}

/** Headers and data for bytes `from` to `to` of the entries laid end to end. */
function* fileBlocks(entries: SampleFile[], from: number, to: number): Generator<Buffer> {
  let end = 0;
  for (const { name, data } of entries) {
    const start = end;
    end += data.length;
    if (start >= to || (start < from && end <= from)) continue;

    const piece = data.subarray(Math.max(0, from - start), to - start);
    const flags =
      HEADER_FLAG.hasData |
      (start < from ? HEADER_FLAG.fromPreviousVolume : 0) |
      (end > to ? HEADER_FLAG.toNextVolume : 0);
    // Only a file's last piece carries the checksum of the whole.
    const checksum = uint32(crc32(end > to ? piece : data));
    const facts = [FILE_HAS_CRC, data.length, REGULAR_FILE_MODE, checksum, STORED, UNIX];
    yield header(TYPE.file, flags, piece.length, ...facts, Buffer.byteLength(name), Buffer.from(name));
    yield piece;
  }
}

function header(type: number, flags: number, ...fields: (number | Buffer)[]): Buffer {
  const body = Buffer.concat([type, flags, ...fields].map((field) => (Buffer.isBuffer(field) ? field : vint(field))));
  const sized = Buffer.concat([vint(body.length), body]);
  return Buffer.concat([uint32(crc32(sized)), sized]);
}

function vint(value: number): Buffer {
  if (value < 0x80) return Buffer.of(value);
  return Buffer.concat([Buffer.of(0x80 | (value % 0x80)), vint(Math.floor(value / 0x80))]);
}

// The two headers of a zip entry. Sections are those of PKWARE's APPNOTE.TXT 6.3.10.
import { crc32 } from 'node:zlib';
import { Cursor } from './bytes.ts';
import { readPath } from './listing.ts';

export const LOCAL_HEADER = Buffer.from('PK\x03\x04');
export const CENTRAL_HEADER = Buffer.from('PK\x01\x02');

/** §4.4.4 */
const FLAG = { encrypted: 0x01, descriptor: 0x08, masked: 0x2000 };

/** §4.4.5 */
const DEFLATE = 8;
/** Stored, deflate, deflate64, bzip2, LZMA, zstd, xz, PPMd and WinZip's AES. */
const USUAL_METHODS = new Set([0, DEFLATE, 9, 12, 14, 93, 95, 98, 99]);
const USUAL_NAME_BYTES = 512;

/** §4.5.3, §4.6.9 */
const EXTRA = { zip64: 0x0001, unicodePath: 0x7075 };
const SEE_ZIP64 = 0xffffffff;
const UNICODE_PATH_VERSION = 1;
const UNICODE_PATH_PREFIX_BYTES = 5;

/** §4.4.2, §4.4.15: what the external attributes mean depends on the system that wrote them. */
const UNIX_HOST = 3;
const UNIX_MODE = { type: 0o170000, directory: 0o040000 };
const DOS_DIRECTORY = 0x10;

export interface ZipEntry {
  name: string;
  size: number;
  isDirectory: boolean;
  isEncrypted: boolean;
}

export interface LocalEntry extends ZipEntry {
  /** Null for an entry that was streamed, so that its end cannot be found without unpacking it. */
  storedSize: number | null;
  hasDescriptor: boolean;
  isDeflated: boolean;
  /** §4.4.4, bit 13: the central directory is encrypted, and the name and size here are made up. */
  isMasked: boolean;
}

interface SharedFields {
  flags: number;
  method: number;
  storedSize: number;
  size: number;
  nameLength: number;
  extraLength: number;
}

/** A local header has no checksum, and a program that reads zips has the signature in its code. */
export function isLikelyHeader(bytes: Buffer): boolean {
  const { method, nameLength } = readSharedFields(new Cursor(bytes, LOCAL_HEADER.length));
  return USUAL_METHODS.has(method) && nameLength > 0 && nameLength <= USUAL_NAME_BYTES;
}

/** §4.3.7 */
export function readLocalHeader(archive: Cursor): LocalEntry {
  archive.skip(LOCAL_HEADER.length);
  const fields = readSharedFields(archive);
  const entry = readNameAndExtra(archive, fields);
  const hasDescriptor = Boolean(fields.flags & FLAG.descriptor);
  const isStreamed = hasDescriptor && entry.storedSize === 0 && !entry.isDirectory;
  return {
    ...entry,
    storedSize: isStreamed ? null : entry.storedSize,
    hasDescriptor,
    isDeflated: fields.method === DEFLATE,
    isMasked: entry.isEncrypted && Boolean(fields.flags & FLAG.masked),
  };
}

/** §4.3.12 */
export function readCentralHeader(directory: Cursor): ZipEntry {
  directory.skip(CENTRAL_HEADER.length);
  const host = directory.u16() >> 8;
  const fields = readSharedFields(directory);
  const commentLength = directory.u16();
  directory.skip(4); // disk, internal attributes
  const attributes = directory.u32();
  directory.skip(4); // the local header's offset
  const entry = readNameAndExtra(directory, fields);
  directory.skip(commentLength);
  const markedAsDirectory =
    host === UNIX_HOST ? ((attributes >>> 16) & UNIX_MODE.type) === UNIX_MODE.directory : attributes & DOS_DIRECTORY;
  return { ...entry, isDirectory: entry.isDirectory || Boolean(markedAsDirectory && entry.size === 0) };
}

function readSharedFields(header: Cursor): SharedFields {
  header.skip(2); // version needed
  const flags = header.u16();
  const method = header.u16();
  header.skip(8); // time, date, CRC
  return {
    flags,
    method,
    storedSize: header.u32(),
    size: header.u32(),
    nameLength: header.u16(),
    extraLength: header.u16(),
  };
}

function readNameAndExtra(header: Cursor, fields: SharedFields): ZipEntry & { storedSize: number } {
  const storedName = header.take(fields.nameLength);
  const extra = header.take(fields.extraLength);
  const name = readPath(unicodePath(extra, storedName) ?? storedName);
  const zip64 = new Cursor(findExtraField(extra, EXTRA.zip64) ?? Buffer.alloc(0));
  const widen = (size: number): number => (size === SEE_ZIP64 && zip64.remaining >= 8 ? zip64.u64() : size);
  const size = widen(fields.size);
  const storedSize = widen(fields.storedSize);
  return {
    name,
    size,
    storedSize,
    isDirectory: name.endsWith('/'),
    isEncrypted: Boolean(fields.flags & FLAG.encrypted),
  };
}

/** The field holds a CRC of the plain name, and is stale if a tool that did not know of it renamed the entry. */
function unicodePath(extra: Buffer, storedName: Buffer): Buffer | null {
  const field = findExtraField(extra, EXTRA.unicodePath);
  if (!field || field.length <= UNICODE_PATH_PREFIX_BYTES) return null;
  const cursor = new Cursor(field);
  return cursor.u8() === UNICODE_PATH_VERSION && cursor.u32() === crc32(storedName) ? cursor.rest() : null;
}

/** §4.5.1. Writers pad and cut the extra area, which is no reason to lose the entry. */
function findExtraField(extra: Buffer, wanted: number): Buffer | null {
  const cursor = new Cursor(extra);
  while (cursor.remaining >= 4) {
    const id = cursor.u16();
    const length = cursor.u16();
    const field = cursor.take(Math.min(length, cursor.remaining));
    if (id === wanted) return field;
  }
  return null;
}

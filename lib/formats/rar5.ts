// RARLAB's technote "RAR 5.0 archive format".
import { crc32 } from 'node:zlib';
import { attempt, Cursor, ensure } from './bytes.ts';
import { MAX_RAR5_HEADER_BYTES } from './limits.ts';
import { addFile, type Contents, emptyContents, type EntryWatcher, type ListedFile, readPath } from './listing.ts';
import { decodeText } from './text.ts';

export const RAR5_SIGNATURE = Buffer.from('Rar!\x1a\x07\x01\0');

const BLOCK = { main: 1, file: 2, encryption: 4, end: 5 };
const HEADER = { hasExtra: 0x01, hasData: 0x02, continued: 0x08, continues: 0x10 };
const FILE = { directory: 0x01, hasTime: 0x02, hasCrc: 0x04, unknownSize: 0x08 };
/** Set in every volume but the first. */
const MAIN_HAS_VOLUME_NUMBER = 0x02;
const END_MORE_VOLUMES = 0x01;
const COMPRESSION_METHOD = 0x380;
const ENCRYPTION_RECORD = 0x01;

const MAX_VINT_BYTES = 10;

/** A Unix name that was not valid Unicode carries this mark, and its high bytes are moved to U+E080..U+E0FF. */
const MAPPED_NAME_MARK = '\ufffe';

interface Rar5Block {
  type: number;
  flags: number;
  dataSize: number;
  /** The fields that depend on the type. */
  fields: Cursor;
  extra: Cursor;
}

export function readRar5(head: Buffer, watch: EntryWatcher): Contents {
  const contents = emptyContents('rar');
  attempt(() => readBlocks(new Cursor(head, RAR5_SIGNATURE.length), contents, watch));
  return contents;
}

function readBlocks(archive: Cursor, contents: Contents, watch: EntryWatcher): void {
  for (;;) {
    const block = readBlock(archive);
    switch (block.type) {
      case BLOCK.encryption:
        contents.encrypted = 'headers';
        return;
      case BLOCK.main:
        if (vint(block.fields) & MAIN_HAS_VOLUME_NUMBER) contents.laterVolume = true;
        break;
      case BLOCK.file:
        if (block.flags & HEADER.continued) contents.laterVolume = true;
        if (block.flags & HEADER.continues) contents.continues = true;
        if (isEncrypted(block.extra)) contents.encrypted = 'data';
        watch({ ...readFile(block, contents), data: archive.peek(block.dataSize) });
        break;
      case BLOCK.end:
        contents.complete = !contents.laterVolume && !contents.continues && !(vint(block.fields) & END_MORE_VOLUMES);
        return;
    }
    archive.skip(block.dataSize);
  }
}

function readBlock(archive: Cursor): Rar5Block {
  const crc = archive.u32();
  const start = archive.offset;
  const size = vint(archive);
  ensure(size <= MAX_RAR5_HEADER_BYTES, 'a smaller header');
  const header = new Cursor(archive.take(size));
  ensure(crc32(archive.bytes.subarray(start, archive.offset)) === crc, 'a matching header CRC');
  const type = vint(header);
  const flags = vint(header);
  const extraSize = flags & HEADER.hasExtra ? vint(header) : 0;
  const dataSize = flags & HEADER.hasData ? vint(header) : 0;
  const fields = new Cursor(header.take(header.remaining - extraSize));
  return { type, flags, dataSize, fields, extra: new Cursor(header.rest()) };
}

function readFile({ fields, dataSize }: Rar5Block, contents: Contents): ListedFile {
  const flags = vint(fields);
  const size = vint(fields);
  vint(fields); // attributes
  if (flags & FILE.hasTime) fields.skip(4);
  if (flags & FILE.hasCrc) fields.skip(4);
  // A link, or a reference to a copy, has a size but no data.
  const isStored = !(vint(fields) & COMPRESSION_METHOD) && dataSize > 0;
  vint(fields); // host system
  const name = readPath(fields.take(vint(fields)), decodeName);
  const file = { name, size: flags & FILE.unknownSize ? 0 : size };
  if (!(flags & FILE.directory)) addFile(contents, name, file.size, { isStored });
  return file;
}

function decodeName(stored: Buffer): string {
  const name = decodeText(stored);
  if (!name.includes(MAPPED_NAME_MARK)) return name;
  // Writing as Latin-1 keeps the low byte of each character, which undoes the move.
  return name
    .replaceAll(MAPPED_NAME_MARK, '')
    .replace(/[\ue080-\ue0ff]+/g, (run) => decodeText(Buffer.from(run, 'latin1')));
}

function isEncrypted(extra: Cursor): boolean {
  // A record takes at least a size and a type.
  while (extra.remaining >= 2) {
    const size = vint(extra);
    if (size === 0 || size > extra.remaining) return false;
    if (vint(new Cursor(extra.take(size))) === ENCRYPTION_RECORD) return true;
  }
  return false;
}

/** Seven bits to a byte, lowest first; the high bit says that more follow. */
function vint(cursor: Cursor): number {
  let value = 0;
  for (let index = 0; ; index++) {
    ensure(index < MAX_VINT_BYTES, 'a shorter number');
    const byte = cursor.u8();
    value += (byte & 0x7f) * 2 ** (7 * index);
    if (byte < 0x80) return value;
  }
}

// RAR 1.5 to 4, after RARLAB's "RAR version 3.93 - Technical information".
import { crc32 } from 'node:zlib';
import { attempt, Cursor, ensure } from './bytes.ts';
import { addFile, type Contents, emptyContents, type EntryWatcher, readPath } from './listing.ts';
import { decodeUnicodeName } from './rar4-name.ts';
import { decodeText } from './text.ts';

export const RAR4_SIGNATURE = Buffer.from('Rar!\x1a\x07\0');

const BLOCK = { main: 0x73, file: 0x74, service: 0x7a, end: 0x7b };
const BLOCK_PREFIX_BYTES = 7;
const CRC_BYTES = 2;
const BLOCK_HAS_DATA = 0x8000;

const MAIN = { volume: 0x01, newNumbering: 0x10, encryptedHeaders: 0x80, firstVolume: 0x100, comment: 0x02 };
const MAIN_RESERVED_BYTES = 6;
const FILE = {
  continued: 0x01,
  continues: 0x02,
  encrypted: 0x04,
  comment: 0x08,
  directory: 0xe0,
  large: 0x100,
  unicode: 0x200,
  version: 0x800,
};
const END_MORE_VOLUMES = 0x01;

const UNKNOWN_SIZE = 0xffffffff;
const STORED = 0x30;
const RAR_2_0 = 20;
const DOS_DIRECTORY = 0x10;

interface Rar4Block {
  crc: number;
  type: number;
  flags: number;
  /** The whole header, read as far as the fields that depend on its type. */
  fields: Cursor;
}

interface FileHeader {
  name: string;
  size: number;
  packedSize: number;
  isStored: boolean;
  isDirectory: boolean;
}

export function readRar4(head: Buffer, watch: EntryWatcher): Contents {
  const contents = emptyContents('rar');
  attempt(() => readBlocks(new Cursor(head, RAR4_SIGNATURE.length), contents, watch));
  return contents;
}

/** Only an end block proves the list whole. RAR 2 wrote none, so its lists count as cut short. */
function readBlocks(archive: Cursor, contents: Contents, watch: EntryWatcher): void {
  readMainHeader(readBlock(archive), contents);
  if (contents.encrypted === 'headers') return;
  for (;;) {
    const block = readBlock(archive);
    if (block.type === BLOCK.end) {
      contents.complete = !contents.laterVolume && !contents.continues && !(block.flags & END_MORE_VOLUMES);
      return;
    }
    if (block.type === BLOCK.file) {
      const file = readFileHeader(block);
      if (block.flags & FILE.continued) contents.laterVolume = true;
      if (block.flags & FILE.continues) contents.continues = true;
      if (block.flags & FILE.encrypted) contents.encrypted = 'data';
      if (!file.isDirectory) addFile(contents, file.name, file.size, file);
      watch({ name: file.name, size: file.size, data: archive.peek(file.packedSize) });
      archive.skip(file.packedSize);
    } else if (block.type === BLOCK.service) {
      archive.skip(readFileHeader(block).packedSize);
    } else {
      ensure(block.type > BLOCK.file && block.type < BLOCK.service, 'a comment, signature or recovery block of RAR 2');
      if (block.flags & BLOCK_HAS_DATA) archive.skip(block.fields.u32());
    }
  }
}

function readBlock(archive: Cursor): Rar4Block {
  const prefix = new Cursor(archive.bytes, archive.offset);
  const crc = prefix.u16();
  const type = prefix.u8();
  const flags = prefix.u16();
  const size = prefix.u16();
  ensure(size >= BLOCK_PREFIX_BYTES, 'a whole block header');
  return { crc, type, flags, fields: new Cursor(archive.take(size), BLOCK_PREFIX_BYTES) };
}

/** Before RAR 3 a comment followed the fields inside the header, and the CRC may stop short of it. */
function checkCrc({ crc, fields }: Rar4Block, hasComment: boolean): void {
  const holdsUpTo = (end: number): boolean => (crc32(fields.bytes.subarray(CRC_BYTES, end)) & 0xffff) === crc;
  ensure(holdsUpTo(fields.bytes.length) || (hasComment && holdsUpTo(fields.offset)), 'a matching header CRC');
}

function readMainHeader(block: Rar4Block, contents: Contents): void {
  const { type, flags, fields } = block;
  ensure(type === BLOCK.main, 'the main header');
  fields.skip(MAIN_RESERVED_BYTES);
  checkCrc(block, Boolean(flags & MAIN.comment));
  if (flags & MAIN.encryptedHeaders) contents.encrypted = 'headers';
  // The first volume is flagged since RAR 3, which also brought these two features.
  const flagsFirstVolume = flags & (MAIN.newNumbering | MAIN.encryptedHeaders);
  if (flags & MAIN.volume && flagsFirstVolume && !(flags & MAIN.firstVolume)) contents.laterVolume = true;
}

function readFileHeader(block: Rar4Block): FileHeader {
  const { flags, fields } = block;
  let packedSize = fields.u32();
  let size = fields.u32();
  fields.skip(9); // host system, the data's CRC, time
  const version = fields.u8();
  const isStored = fields.u8() === STORED;
  const nameLength = fields.u16();
  const attributes = fields.u32();
  if (flags & FILE.large) {
    packedSize += fields.u32() * 2 ** 32;
    size += fields.u32() * 2 ** 32;
  } else if (size === UNKNOWN_SIZE) {
    size = 0;
  }
  const storedName = fields.take(nameLength);
  checkCrc(block, Boolean(flags & FILE.comment));
  const name = readPath(storedName, flags & FILE.unicode ? decodeUnicodeName : decodeText);
  return {
    name: flags & FILE.version ? name.replace(/;\d+$/, '') : name,
    size,
    packedSize,
    isStored,
    isDirectory:
      (flags & FILE.directory) === FILE.directory || (version < RAR_2_0 && Boolean(attributes & DOS_DIRECTORY)),
  };
}

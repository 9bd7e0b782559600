// Writes what no free tool will: rar archives, and single pieces of the other formats. Checksums are true.
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { bytes, u16, u32, u64 } from './samples.ts';

const NOTHING = Buffer.alloc(0);
const DATA = Buffer.from('stored data');

export function rar4Block(type: number, flags: number, fields: Buffer = NOTHING): Buffer {
  const header = bytes(type, u16(flags), u16(7 + fields.length), fields);
  return bytes(u16(crc32(header)), header);
}

export function rar4Fields(name: Buffer | string, size: number): Buffer {
  const stored = bytes(name);
  const high = size >= 2 ** 32 ? bytes(u32(0), u32(Math.floor(size / 2 ** 32))) : NOTHING;
  const [windows, time, version, method, attributes] = [2, u32(0x5d4d6000), 29, 0x30, u32(0x20)];
  const data = bytes(u32(DATA.length), u32(size), windows, u32(crc32(DATA)));
  return bytes(data, time, version, method, u16(stored.length), attributes, high, stored);
}

export function rar4File(name: Buffer | string, size: number, { flags = 0, type = 0x74 } = {}): Buffer {
  return bytes(rar4Block(type, 0x8000 | flags | (size >= 2 ** 32 ? 0x100 : 0), rar4Fields(name, size)), DATA);
}

export function rar4(blocks: Buffer[], { mainFlags = 0, endFlags = 0 } = {}): Buffer {
  return bytes('Rar!\x1a\x07\0', rar4Block(0x73, mainFlags, Buffer.alloc(6)), ...blocks, rar4Block(0x7b, endFlags));
}

function vint(value: number): Buffer {
  return value < 0x80 ? bytes(value) : bytes((value % 0x80) | 0x80, vint(Math.floor(value / 0x80)));
}

export function rar5Block(header: Buffer): Buffer {
  const sized = bytes(vint(header.length), header);
  return bytes(u32(crc32(sized)), sized);
}

export function rar5Header(
  name: string,
  size: number,
  { type = 2, flags = 0, fileFlags = 0, method = 0, extra = bytes() } = {},
) {
  const stored = bytes(name);
  const sizes = extra.length > 0 ? bytes(flags | 3, extra.length, DATA.length) : bytes(flags | 2, DATA.length);
  const [attributes, compression, unix] = [vint(0o100644), vint(method << 7), 1];
  const file = bytes(fileFlags | 4, vint(size), attributes, u32(crc32(DATA)), compression, unix);
  return bytes(type, sizes, file, vint(stored.length), stored, extra);
}

export function rar5File(...file: Parameters<typeof rar5Header>): Buffer {
  return bytes(rar5Block(rar5Header(...file)), DATA);
}

export function rar5(blocks: Buffer[], { main = bytes(1, 0, 0), endFlags = 0 } = {}): Buffer {
  return bytes('Rar!\x1a\x07\x01\0', rar5Block(main), ...blocks, rar5Block(bytes(5, 0, endFlags)));
}

export function par2Packet(setId: Buffer, type: string, body: Buffer): Buffer {
  const hashed = bytes(setId, `PAR 2.0\0${type.padEnd(8, '\0')}`, body, Buffer.alloc(-body.length & 3));
  return bytes('PAR2\0PKT', u64(32 + hashed.length), createHash('md5').update(hashed).digest(), hashed);
}

export function zipLocalHeader(name: Buffer | string, { flags = 0, size = 0, extra = bytes() } = {}): Buffer {
  const stored = bytes(name);
  const lengths = bytes(u32(size), u32(size), u16(stored.length), u16(extra.length));
  return bytes('PK\x03\x04', u16(20), u16(flags), Buffer.alloc(10), lengths, stored, extra);
}

/** The bytes that a 7z's start header points to. */
export function endHeaderOf(archive: Buffer): Buffer {
  return archive.subarray(-archive.readUInt32LE(20));
}

export const LZMA2_CODER = bytes(0x21, 0x21, 1, 0x18);

export function sevenZip(packed: Buffer, header: Buffer): Buffer {
  const start = bytes(u64(packed.length), u64(header.length), u32(crc32(header)));
  return bytes(Buffer.from('377abcaf271c0004', 'hex'), u32(crc32(start)), start, packed, header);
}

/** A 7z whose header is `packed` by one coder, and carries no CRC. */
export function sevenZipWithPackedHeader(packed: Buffer, coder: Buffer, unpackedSize: number): Buffer {
  const number = (value: number): Buffer => bytes(0xff, u64(value));
  const packInfo = bytes(0x06, 0, 1, 0x09, number(packed.length), 0);
  const unpackInfo = bytes(0x07, 0x0b, 1, 0, 1, coder, 0x0c, number(unpackedSize), 0);
  return sevenZip(packed, bytes(0x17, packInfo, unpackInfo, 0));
}

/** The data lines of a yEnc article, dot-stuffed as on the wire. */
export function yencLines(data: Uint8Array, lineLength = 128): string {
  const lines = [''];
  for (const byte of data) {
    if (lines.at(-1)!.length >= lineLength) lines.push('');
    const shifted = String.fromCharCode((byte + 42) % 256);
    lines[lines.length - 1] += '\0\r\n='.includes(shifted) ? `=${String.fromCharCode((byte + 106) % 256)}` : shifted;
  }
  return lines.map((line) => line.replace(/^\./, '..')).join('\r\n');
}

export function article(...lines: string[]): Buffer {
  return Buffer.from(lines.map((line) => `${line}\r\n`).join(''), 'latin1');
}

import { readFileSync } from 'node:fs';
import type { Contents, ListedFile } from '../../lib/formats/contents.ts';

/** A file made by `test/fixtures/formats/make.sh`. */
export function fixture(name: string): Buffer {
  return readFileSync(new URL(`../fixtures/formats/${name}`, import.meta.url));
}

export const FILM = { name: 'Harbour/Harbour.Lights.2031.mkv', size: 20_000 };
export const NOTES = { name: 'Harbour/Füße 港.txt', size: 292 };
/** What most fixtures hold besides two directories, sorted by name. */
export const HARBOUR = [NOTES, FILM, { name: 'Harbour/empty.nfo', size: 0 }];

export function sortedFiles({ files }: Contents): ListedFile[] {
  return files.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** Joins buffers, UTF-8 strings and single bytes. */
export function bytes(...pieces: (Buffer | string | number)[]): Buffer {
  return Buffer.concat(pieces.map((piece) => (typeof piece === 'number' ? Buffer.of(piece) : Buffer.from(piece))));
}

export function u64(value: number | bigint): Buffer {
  const field = Buffer.alloc(8);
  field.writeBigUInt64LE(BigInt(value));
  return field;
}

export const u32 = (value: number): Buffer => u64(value).subarray(0, 4);
export const u16 = (value: number): Buffer => u64(value).subarray(0, 2);

export function flipByte(original: Buffer, offset: number): Buffer {
  const copy = Buffer.from(original);
  copy.writeUInt8(copy.readUInt8(offset) ^ 0x01, offset);
  return copy;
}

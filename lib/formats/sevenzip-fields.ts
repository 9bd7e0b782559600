// The building blocks of a 7z header, from 7zFormat.txt in the LZMA SDK.
import { type Cursor, ensure } from './bytes.ts';
import { MAX_ENTRIES } from './limits.ts';

/** "Property IDs" */
export const ID = {
  end: 0x00,
  header: 0x01,
  archiveProperties: 0x02,
  additionalStreams: 0x03,
  mainStreams: 0x04,
  files: 0x05,
  packInfo: 0x06,
  unpackInfo: 0x07,
  substreams: 0x08,
  size: 0x09,
  crc: 0x0a,
  folder: 0x0b,
  unpackSize: 0x0c,
  streamCount: 0x0d,
  emptyStream: 0x0e,
  emptyFile: 0x0f,
  anti: 0x10,
  name: 0x11,
  attributes: 0x15,
  encodedHeader: 0x17,
};

/** Steps over `id` if it comes next. */
export function accept(cursor: Cursor, id: number): boolean {
  const isNext = cursor.bytes[cursor.offset] === id;
  if (isNext) cursor.skip(1);
  return isNext;
}

export function expect(cursor: Cursor, id: number): void {
  ensure(accept(cursor, id), 'another property');
}

/** The format lets a table lie in a packed stream instead of in the header. 7-Zip never writes one. */
export function expectInline(cursor: Cursor): void {
  ensure(cursor.u8() === 0, 'a table within the header');
}

/** "UINT64": each leading 1 bit of the first byte announces one more byte, and its other bits are the highest. */
export function readNumber(cursor: Cursor): number {
  const first = cursor.u8();
  let value = 0;
  for (let index = 0; index < 8; index++) {
    const flag = 0x80 >> index;
    if (!(first & flag)) return value + (first & (flag - 1)) * 256 ** index;
    value += cursor.u8() * 256 ** index;
  }
  return value;
}

export function readCount(cursor: Cursor, limit: number = MAX_ENTRIES): number {
  const count = readNumber(cursor);
  ensure(count <= limit, 'a smaller count');
  return count;
}

/** The list grows only as items are read, so a false count allocates nothing. */
export function repeat<T>(count: number, read: (index: number) => T): T[] {
  const items: T[] = [];
  while (items.length < count) items.push(read(items.length));
  return items;
}

export function bitAt(bits: Buffer | undefined, index: number): boolean {
  return Boolean((bits?.[index >> 3] ?? 0) & (0x80 >> (index & 7)));
}

/** "Digests": a CRC for each of `count` streams, or for some of them. */
export function readCrcs(cursor: Cursor, count: number): (number | null)[] {
  const allDefined = cursor.u8() !== 0;
  const defined = allDefined ? undefined : cursor.take(Math.ceil(count / 8));
  return repeat(count, (index) => (allDefined || bitAt(defined, index) ? cursor.u32() : null));
}

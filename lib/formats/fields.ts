const TAB = 0x09;
const LINE_FEED = 0x0a;
const SPACE = 0x20;
const ZERO = 0x30;
const COLON = 0x3a;
const [OPENING, CLOSING] = [0x3c, 0x3e];
const [FIRST_PRINTABLE, LAST_PRINTABLE] = [0x21, 0x7e];
/** More than any two digits make. */
const NO_DIGITS = 100;

/** `toString` ends in this method, after checks that cost as much again for a short text. */
type Bytes = Buffer & { latin1Slice(from: number, to: number): string };

const EACH_BYTE = 0x01010101;
const TOP_BITS = 0x80808080 | 0;

// Each of these is 0 unless one of a word's four bytes is as its name says.
const below = (word: number, limit: number): number => (word - limit * EACH_BYTE) & ~word & TOP_BITS;
const equal = (word: number, byte: number): number => below(word ^ (byte * EACH_BYTE), 1);
const unprintable = (word: number): number => below(word, FIRST_PRINTABLE) | (((word + EACH_BYTE) | word) & TOP_BITS);

/** For each byte, whether it matches. */
export const byteClass = (pattern: RegExp): Uint8Array =>
  new Uint8Array(256).map((_, byte) => Number(pattern.test(String.fromCharCode(byte))));

/** Where the run of a class's bytes that starts at `at` ends. */
export function endOfClass(bytes: Buffer, at: number, members: Uint8Array): number {
  while (at < bytes.length && members[bytes[at]!]) at++;
  return at;
}

/** Lines of fields with tabs between them. They are searched and compared four bytes at a time, without making strings. */
export class Fields {
  readonly bytes: Bytes;
  private readonly words: DataView;
  readonly length: number;

  constructor(bytes: Buffer) {
    this.bytes = bytes as Bytes;
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.length = bytes.length;
  }

  /** Where the field that `at` lies in ends: at a tab, a line feed, or the end of the bytes. */
  endOf(at: number): number {
    const { bytes, words, length } = this;
    while (at + 4 <= length && !below(words.getInt32(at, true), LINE_FEED + 1)) at += 4;
    while (at < length && bytes[at] !== TAB && bytes[at] !== LINE_FEED) at++;
    return at;
  }

  /** Whether the field that ends at `end` has another after it on its line. */
  goesOn(end: number): boolean {
    return end < this.length && this.bytes[end] === TAB;
  }

  /** Where the line that `at` lies in ends. */
  endOfLine(at: number): number {
    const { bytes, words, length } = this;
    while (at + 4 <= length && !equal(words.getInt32(at, true), LINE_FEED)) at += 4;
    while (at < length && bytes[at] !== LINE_FEED) at++;
    return at;
  }

  /** Where the angle bracket that opens at `at` closes, with nothing but printable ASCII in between. Else 0. */
  endOfId(at: number): number {
    const { bytes, words, length } = this;
    if (at >= length || bytes[at++] !== OPENING) return 0;
    for (; at + 4 <= length; at += 4) {
      const word = words.getInt32(at, true);
      if (unprintable(word) | equal(word, CLOSING)) break;
    }
    for (; at < length && bytes[at]! >= FIRST_PRINTABLE && bytes[at]! <= LAST_PRINTABLE; at++)
      if (bytes[at] === CLOSING) return at;
    return 0;
  }

  /** Whether the `count` bytes at `at` are the same as those at an `earlier` place. */
  repeats(at: number, earlier: number, count: number): boolean {
    const { bytes, words } = this;
    if (at + count > this.length) return false;
    let done = 0;
    for (; done + 4 <= count; done += 4)
      if (words.getInt32(at + done, true) !== words.getInt32(earlier + done, true)) return false;
    for (; done < count; done++) if (bytes[at + done] !== bytes[earlier + done]) return false;
    return true;
  }

  endOfSpaces(at: number): number {
    while (at < this.length && this.bytes[at] === SPACE) at++;
    return at;
  }

  endOfDigits(at: number): number {
    while (at < this.length && (this.bytes[at]! - ZERO) >>> 0 <= 9) at++;
    return at;
  }

  /** The number that the digits in this range make, or 0. */
  number(from: number, to = this.endOfDigits(from)): number {
    let value = 0;
    for (let at = from; at < to; at++) value = value * 10 + (this.bytes[at]! - ZERO);
    return value;
  }

  /** The seconds since midnight that `hh:mm:ss` at this place stands for, or -1. */
  clock(at: number): number {
    const hour = this.twoDigits(at);
    const minute = this.twoDigits(at + 3);
    const second = this.twoDigits(at + 6);
    const isClock =
      this.bytes[at + 2] === COLON && this.bytes[at + 5] === COLON && hour < 24 && minute < 60 && second < 60;
    return isClock ? (hour * 60 + minute) * 60 + second : -1;
  }

  /** One character for each byte. */
  text(from: number, to: number): string {
    return this.bytes.latin1Slice(from, to);
  }

  private twoDigits(at: number): number {
    const [tens, ones] = [this.bytes[at]! - ZERO, this.bytes[at + 1]! - ZERO];
    return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? 10 * tens + ones : NO_DIGITS;
  }
}

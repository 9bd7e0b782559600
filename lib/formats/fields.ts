const TAB = 0x09;
const LINE_FEED = 0x0a;
const ZERO = 0x30;
const COLON = 0x3a;
/** More than any two digits make. */
const NO_DIGITS = 100;

/** `toString` ends in this method, after checks that cost as much again for a short text. */
type Bytes = Buffer & { latin1Slice(from: number, to: number): string };

/** Whether one of a word's four bytes is a line feed or lower, as a tab is. */
const hasLowByte = (word: number): boolean => ((word - 0x0b0b0b0b) & ~word & 0x80808080) !== 0;

/** Lines of fields with tabs between them. They are searched and compared four bytes at a time, without making strings. */
export class Fields {
  private readonly bytes: Bytes;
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
    while (at + 4 <= length && !hasLowByte(words.getInt32(at, true))) at += 4;
    while (at < length && bytes[at] !== TAB && bytes[at] !== LINE_FEED) at++;
    return at;
  }

  /** Whether the field that ends at `end` has another after it on its line. */
  goesOn(end: number): boolean {
    return end < this.length && this.bytes[end] === TAB;
  }

  /** Where the line that `at` lies in ends. */
  endOfLine(at: number): number {
    let end = this.endOf(at);
    while (this.goesOn(end)) end = this.endOf(end + 1);
    return end;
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
    return this.endOfDigits(at) === at + 2 ? this.number(at, at + 2) : NO_DIGITS;
  }
}

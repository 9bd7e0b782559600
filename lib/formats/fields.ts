const TAB = 0x09;
const LINE_FEED = 0x0a;
const ZERO = 0x30;

/** Whether one of a word's four bytes is a line feed or lower, as a tab is. */
const hasLowByte = (word: number): boolean => ((word - 0x0b0b0b0b) & ~word & 0x80808080) !== 0;

/** Lines of fields with tabs between them. They are searched and compared four bytes at a time, without making strings. */
export class Fields {
  private readonly bytes: Buffer;
  private readonly words: DataView;
  readonly length: number;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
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

  /** One character for each byte. */
  text(from: number, to: number): string {
    return this.bytes.toString('latin1', from, to);
  }
}

/** A field that is mostly the same from line to line, and is read only where it differs. */
export class Repeating<Value> {
  value: Value;
  private readonly fields: Fields;
  private readonly parse: (text: string) => Value;
  private from = 0;
  private length = -1;

  constructor(fields: Fields, parse: (text: string) => Value) {
    this.fields = fields;
    this.parse = parse;
    this.value = parse('');
  }

  /** Reads the field that starts at `at` into `value`, and returns where it ends. */
  read(at: number): number {
    const { fields, from, length } = this;
    if (length >= 0 && fields.goesOn(at + length) && fields.repeats(at, from, length)) return at + length;
    const end = fields.endOf(at);
    this.value = this.parse(fields.text(at, end));
    this.from = at;
    this.length = end - at;
    return end;
  }
}

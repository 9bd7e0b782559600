import { MAX_SIGNATURE_MATCHES } from './limits.ts';

/** The bytes break off, break their format's rules or pass one of our limits. */
export class Unreadable extends Error {}

/** What `read` returns, or null if it finds its bytes unreadable. */
export function attempt<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return null;
    throw error;
  }
}

export function ensure(condition: unknown, rule: string): asserts condition {
  if (!condition) throw new Unreadable(`expected ${rule}`);
}

export function hasAt(bytes: Buffer, offset: number, signature: Buffer): boolean {
  return offset >= 0 && signature.equals(bytes.subarray(offset, offset + signature.length));
}

/** The first few offsets of `signature`. */
export function firstOffsetsOf(bytes: Buffer, signature: Buffer): number[] {
  const offsets: number[] = [];
  let offset = bytes.indexOf(signature);
  while (offset >= 0 && offsets.length < MAX_SIGNATURE_MATCHES) {
    offsets.push(offset);
    offset = bytes.indexOf(signature, offset + 1);
  }
  return offsets;
}

/** The last few offsets of `signature`, from the end backwards. */
export function lastOffsetsOf(bytes: Buffer, signature: Buffer): number[] {
  const offsets: number[] = [];
  let offset = bytes.lastIndexOf(signature);
  while (offset >= 0 && offsets.length < MAX_SIGNATURE_MATCHES) {
    offsets.push(offset);
    offset = bytes.subarray(0, offset).lastIndexOf(signature);
  }
  return offsets;
}

/** Reads little-endian fields in order, without copying. Reading past the end throws `Unreadable`. */
export class Cursor {
  readonly bytes: Buffer;
  offset: number;

  constructor(bytes: Buffer, offset = 0) {
    this.bytes = bytes;
    this.offset = offset;
  }

  get remaining(): number {
    return this.bytes.length - this.offset;
  }

  /** As many of the next `length` bytes as there are, without moving on. */
  peek(length: number): Buffer {
    return this.bytes.subarray(this.offset, this.offset + length);
  }

  /** Moves on by `length` bytes, and returns the offset at which they start. */
  skip(length: number): number {
    ensure(length >= 0 && length <= this.remaining, 'more bytes');
    this.offset += length;
    return this.offset - length;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.offset);
  }

  rest(): Buffer {
    return this.take(this.remaining);
  }

  u8(): number {
    return this.bytes.readUInt8(this.skip(1));
  }

  u16(): number {
    return this.bytes.readUInt16LE(this.skip(2));
  }

  u32(): number {
    return this.bytes.readUInt32LE(this.skip(4));
  }

  /** Inexact above 2^53, where no true size lies. */
  u64(): number {
    return Number(this.bytes.readBigUInt64LE(this.skip(8)));
  }
}

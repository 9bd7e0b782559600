import { createCipheriv, createHash } from 'node:crypto';
import { sumOf } from '../lists.ts';

export interface SampleFile {
  name: string;
  data: Buffer;
}

/** Bytes that look random, the same for the same seed. */
export function noise(seed: string, size: number): Buffer {
  return createCipheriv('aes-128-ctr', md5(seed), Buffer.alloc(16)).update(Buffer.alloc(size));
}

export function md5(data: Buffer | string): Buffer {
  return createHash('md5').update(data).digest();
}

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

export function uint64(value: number): Buffer {
  return Buffer.concat([uint32(value % 2 ** 32), uint32(Math.floor(value / 2 ** 32))]);
}

/** Pieces of `size` bytes; the last may be shorter. */
export function cut(data: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.ceil(data.length / size) }, (_, i) => data.subarray(i * size, (i + 1) * size));
}

export function totalSize(files: SampleFile[]): number {
  return sumOf(files, ({ data }) => data.length);
}

export function zeroPad(number: number, width: number): string {
  return String(number).padStart(width, '0');
}

import { expect, test } from 'vitest';
import { joinChunks, recycle } from '../../lib/nntp/blocks.ts';

const chunks = (byte: number, ...sizes: number[]) => sizes.map((size) => Buffer.alloc(size, byte));

test('a recycled block holds the next reply that fits, once, and nothing of the last', () => {
  const first = joinChunks(chunks(1, 100_000, 100_000), 200_000);
  recycle(first);
  const larger = joinChunks(chunks(2, 300_000), 300_000);
  const [fitting, next] = [3, 4].map((byte) => joinChunks(chunks(byte, 60_000, 60_000), 99_000));
  expect([larger, fitting!, next!].map(({ buffer }) => buffer === first.buffer)).toEqual([false, true, false]);
  expect(fitting!.equals(Buffer.alloc(99_000, 3))).toBe(true);
});

test('a small block, whose memory others may share, is not used again', () => {
  const shared = Buffer.alloc(200_000);
  recycle(shared.subarray(0, 100));
  expect(joinChunks(chunks(1, 100_000), 100_000).buffer).not.toBe(shared.buffer);
});

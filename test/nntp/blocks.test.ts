import { beforeEach, expect, test } from 'vitest';
import { Block, recycle } from '../../lib/nntp/blocks.ts';
import { Inbox } from '../../lib/nntp/inbox.ts';

function blockOf(byte: number, ...sizes: number[]) {
  const block = new Block();
  for (const size of sizes) block.add(Buffer.alloc(size, byte));
  return block.finish(sizes.reduce((a, b) => a + b));
}

// Uses up the blocks that other tests have recycled.
beforeEach(() => {
  for (let taken = 0; taken < 16; taken++) new Block().add(Buffer.alloc(70_000));
});

test('a recycled block holds the next reply, once, and nothing of the last', () => {
  const first = Buffer.alloc(8 * 2 ** 20, 1);
  recycle(first);
  const [next, other] = [2, 3].map((byte) => blockOf(byte, 10, 3e6, 2e6));
  expect([next!, other!].map(({ buffer }) => buffer === first.buffer)).toEqual([true, false]);
  expect(next!.equals(Buffer.alloc(5_000_010, 2))).toBe(true);
});

test('a small block, whose memory others may share, is not used again', () => {
  const shared = Buffer.alloc(12 * 2 ** 20);
  recycle(shared.subarray(0, 100));
  expect(blockOf(1, 11e6).buffer).not.toBe(shared.buffer);
});

test('a short reply does not keep a large block', () => {
  recycle(Buffer.alloc(8 * 2 ** 20));
  const block = blockOf(4, 70_000, 30_000);
  expect(block.buffer.byteLength).toBe(100_000);
  expect(block.equals(Buffer.alloc(100_000, 4))).toBe(true);
});

test("the socket reads into a chunk's memory again only once all of the chunk has been used", async () => {
  const inbox = new Inbox();
  const room = inbox.room();
  inbox.add(room.subarray(0, room.write('abc')));
  inbox.putBack(await inbox.take(1));
  expect(String(await inbox.next())).toBe('a');
  expect(inbox.room()).not.toBe(room);
  expect(String(await inbox.next())).toBe('bc');
  expect(inbox.room()).not.toBe(room);
  void inbox.next();
  expect(inbox.room()).toBe(room);
});

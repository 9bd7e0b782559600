import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ReplyBytes } from '../../lib/demo/peer.ts';
import { ServerFailure, Setback } from '../../lib/nntp/errors.ts';
import { Inbox } from '../../lib/nntp/inbox.ts';
import { ReplyReader } from '../../lib/nntp/replies.ts';

const COMPRESSED = '224 overview [COMPRESS=GZIP]\r\n';

/** A reader of `wire`, which arrives in chunks of the given sizes, over and over. */
function readerOf(wire: ReplyBytes[], sizes = [Infinity]): ReplyReader {
  const bytes = Buffer.concat(wire.map((piece) => Buffer.from(piece)));
  const inbox = new Inbox();
  for (let at = 0, turn = 0; at < bytes.length;) inbox.add(bytes.subarray(at, (at += sizes[turn++ % sizes.length]!)));
  inbox.end(new Setback('broken', 'closed the connection'));
  return new ReplyReader(inbox);
}

const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const blocks = fc
  .array(fc.constantFrom('', '..', '...', 'a.', '\r', '.\r', 'a\n.', '\n.\n', '222 text'))
  .map((lines) => lines.map((line) => `${line}\r\n`).join(''));

test('finds the end of each reply wherever the chunks are cut', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(blocks), chunkSizes, async (bodies, sizes) => {
      const wire = bodies.map((body) => `222 body\r\n${body}.\r\n430 gone\r\n`);
      const reader = readerOf(wire, sizes);
      for (const body of bodies) {
        expect((await reader.read()).block?.toString()).toBe(body);
        expect((await reader.read()).code).toBe(430);
      }
    }),
  );
});

test('finds the end of a compressed reply, wherever its terminator is', async () => {
  const packers = fc.constantFrom(deflateSync, gzipSync);
  const terminators = fc.constantFrom(['.\r\n', ''], ['.\r\n', '.\r\n'], ['', '.\r\n'], ['', '\r\n.\r\n']);
  await fc.assert(
    fc.asyncProperty(blocks, packers, terminators, chunkSizes, async (block, pack, [inside, outside], sizes) => {
      const reader = readerOf([COMPRESSED, pack(block + inside), outside, '430 gone\r\n'], sizes);
      expect((await reader.read()).block?.toString()).toBe(block);
      expect((await reader.read()).code).toBe(430);
    }),
  );
});

test('never takes a compressed reply that lacks its end, though more bytes follow', async () => {
  const packed = deflateSync('1\tHarbour Lights\r\n2\tHarbour Nights\r\n.\r\n');
  for (let length = 0; length < packed.length; length++) {
    const reader = readerOf([COMPRESSED, packed.subarray(0, length), '.\r\n211 2 1 2 alt.binaries.sample\r\n']);
    await expect(reader.read()).rejects.toThrow(Setback);
  }
});

test('caps what a compressed reply inflates to', async () => {
  const bomb = deflateSync(Buffer.alloc(65 * 2 ** 20), { level: 1 });
  await expect(readerOf([COMPRESSED, bomb]).read()).rejects.toThrow(ServerFailure);
});

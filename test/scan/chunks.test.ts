import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseOverview } from '../../lib/formats/overview.ts';
import { gather } from '../../lib/headers/gather.ts';
import { packChunk, unpackChunk } from '../../lib/releases/chunks.ts';
import { fuzzing } from '../support/fuzz.ts';

const article = fc.record(
  {
    part: fc.integer({ min: 1, max: 2 ** 31 - 1 }),
    bytes: fc.integer({ min: 0, max: 1e9 }),
    messageId: fc.stringMatching(/^[!-=?-~]{1,248}$/, { size: 'max' }),
  },
  { noNullPrototype: true },
);
const articles = fc
  .uniqueArray(article, { minLength: 1, selector: ({ part }) => part })
  .map((some) => some.sort((a, b) => a.part - b.part));

test('a chunk gives back what was packed', async () => {
  const files = fc.uniqueArray(fc.tuple(fc.nat(5000), articles), { minLength: 1, selector: ([file]) => file });
  const property = fc.asyncProperty(files, async (entries) => {
    expect(unpackChunk(await packChunk(new Map(entries)))).toEqual(new Map(entries));
  });
  await fc.assert(property, fuzzing);
});

test('a large chunk that is packed straight from a reply is the same, though the reply is overwritten at once', async () => {
  const posted = Array.from({ length: 3000 }, (_, at) => ({
    part: at + 1,
    bytes: at,
    messageId: `${at ** 3}@a.example`,
  }));
  const lines = posted.map(({ part, bytes, messageId }) => {
    return `${part}\t"a.rar" yEnc (${part}/3000)\tp\t\t<${messageId}>\t\t${bytes}\t1\r\n`;
  });
  const reply = Buffer.from(lines.join(''));
  const packing = packChunk(new Map([[0, gather(parseOverview(reply).headers).postings[0]!.articles]]));
  reply.fill(0);
  expect(unpackChunk(await packing)).toEqual(new Map([[0, posted]]));
});

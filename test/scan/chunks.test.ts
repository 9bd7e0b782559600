import fc from 'fast-check';
import { expect, test } from 'vitest';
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

test('a chunk gives back what was packed', () => {
  const files = fc.uniqueArray(fc.tuple(fc.nat(5000), articles), { minLength: 1, selector: ([file]) => file });
  const property = fc.property(files, (entries) => {
    expect(unpackChunk(packChunk(new Map(entries)))).toEqual(new Map(entries));
  });
  fc.assert(property, fuzzing);
});

import { expect, test } from 'vitest';
import { splitIntoPostings } from '../../lib/headers/reposts.ts';

/** In order of arrival. Each piece is its posting, its part and perhaps its minute: `a2@90`. */
test.each([
  ['an end that is followed at once by a start', 'a20 a21 b1 b2 c1'],
  ['an end that is followed by a start, minutes later', 'a3 a4 b1@5 b2@5 c1@5'],
  ['a part that comes days later', 'a1 a2 b3@5000'],
  ['two postings that seem to go on days later', 'a1 b1 c2@5000 d2@5000'],
  ['a repost that lacks the last part of a posting that was cut short', 'a1 a2 b1 b3'],
])('postings are told apart: %s', (_, written) => {
  const pieces = written.split(' ').map((each, number) => {
    const [part, minute = 0] = each.slice(1).split('@').map(Number);
    return { posting: each[0]!, part: part!, time: 60 * minute, number };
  });
  const postings = splitIntoPostings(pieces.toSorted((a, b) => a.part - b.part));
  expect(postings.flat()).toEqual(pieces);
  expect(postings.map((own) => [...new Set(own.map(({ posting }) => posting))].join(''))).toEqual([
    ...new Set(pieces.map(({ posting }) => posting)),
  ]);
});

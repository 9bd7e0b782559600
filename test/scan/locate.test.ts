import { expect, test } from 'vitest';
import { Locator } from '../../lib/headers/locate.ts';
import type { Span } from '../../lib/releases/spans.ts';

const START = Date.UTC(2024, 2, 14) / 1000;
const RUN = 50_000;

/** A group with an article a second, in runs of numbers that begin at `starts`. */
function groupWith(starts: number[], marks: Span) {
  const asked = { requests: 0 };
  function overview([from, to]: Span) {
    asked.requests++;
    const lines = starts.flatMap((start, run) => {
      const first = Math.max(from, start);
      return Array.from({ length: Math.min(to + 1, start + RUN) - first }, (_, index) => {
        const number = first + index;
        const date = new Date((START + run * RUN + number - start) * 1000).toUTCString();
        return `${number}\ttalk\tposter\t${date}\t<${number}@example.net>\t\t100\t1\r\n`;
      });
    });
    return Promise.resolve(Buffer.from(lines.join('')));
  }
  return { asked, locator: new Locator(overview, marks) };
}

test.each<[string, number[], Span]>([
  ['no gap', [1, 1 + RUN], [1, 2 * RUN]],
  ['a low mark billions too low', [6e9, 6e9 + RUN], [1, 6e9 + 2 * RUN - 1]],
  ['a high mark far too high', [1, 1 + RUN], [1, 2 ** 31]],
  ['a gap in the middle', [1, 6e9], [1, 6e9 + RUN - 1]],
])('finds an article by its time in a group with %s', async (_, starts, marks) => {
  for (const [run, start] of starts.entries()) {
    const { locator, asked } = groupWith(starts, marks);
    expect(await locator.firstAt(START + run * RUN + 12_345)).toBe(start + 12_345);
    expect(asked.requests).toBeLessThan(150);
  }
});

test('finds the ends for times before and after all articles', async () => {
  const { locator } = groupWith([100], [100, 99 + RUN]);
  expect(await locator.between([0, START + 2 * RUN])).toEqual([100, 99 + RUN]);
});

import { expect, test } from 'vitest';
import { sumOf } from '../lib/lists.ts';
import { bytesLeft } from '../lib/provider/shares.ts';

const dailyBytes = 1e6;

/** A day on which some purposes take all that they can, every hour, and what was then left for another. */
function greedyDay(greedy, modest, yesterday = []) {
  const today = [];
  return {
    today,
    left: Array.from({ length: 24 }, (_, hour) => {
      const spending = { dailyBytes, dayLeft: 1 - hour / 24, today, yesterday };
      for (const purpose of greedy) today.push({ purpose, bytes: bytesLeft(purpose, spending) });
      return bytesLeft(modest, spending);
    }),
  };
}

test.each(['climbs', 'finishing', 'headers'])('backfill and the sample leave room for %s at every hour', (purpose) => {
  expect(Math.min(...greedyDay(['sample', 'backfill'], purpose).left)).toBeGreaterThan(0.05 * dailyBytes);
});

test.each(['finishing', 'headers'])('climbs leave room for %s at every hour', (purpose) => {
  expect(Math.min(...greedyDay(['climbs'], purpose).left)).toBeGreaterThan(0.02 * dailyBytes);
});

test('climbs get bytes in every hour, and most of the allowance in all', () => {
  const { today } = greedyDay(['climbs'], 'headers');
  expect(Math.min(...today.map(({ bytes }) => bytes))).toBeGreaterThan(0.01 * dailyBytes);
  expect(sumOf(today, ({ bytes }) => bytes)).toBeGreaterThan(0.9 * dailyBytes);
});

test('the sample gets a tenth at most', () => {
  expect(sumOf(greedyDay(['sample'], 'headers').today, ({ bytes }) => bytes)).toBe(0.09 * dailyBytes);
});

test('headers are left what they took yesterday', () => {
  const [atMidnight] = greedyDay(['finishing'], 'headers', [{ purpose: 'headers', bytes: 0.6 * dailyBytes }]).left;
  expect(atMidnight).toBe(0.6 * dailyBytes);
});

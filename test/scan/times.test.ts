import { expect, test } from 'vitest';
import type { Header } from '../../lib/formats/overview.ts';
import { Locator } from '../../lib/headers/locate.ts';
import { NO_EDGES, repairTimes } from '../../lib/headers/times.ts';
import type { Span } from '../../lib/releases/spans.ts';
import { DAY, HOUR } from '../../lib/units.ts';

const START = Date.UTC(2024, 2, 14) / 1000;
const YEAR = 365 * DAY;

const headersOf = (offsets: number[]): Header[] =>
  offsets.map((offset, index) => ({
    number: index + 1,
    subject: '',
    poster: `poster ${index}`,
    time: START + offset,
    messageId: `${index}@x`,
    bytes: 1,
  }));
const run = (length: number, offset: number, step = 1) => Array.from({ length }, (_, index) => offset + index * step);

function repaired(offsets: number[], edges = NO_EDGES) {
  const headers = headersOf(offsets);
  repairTimes(headers, edges);
  return headers.map(({ time }) => time - START);
}

function locatorOver(offsets: number[]) {
  const lines = headersOf(offsets).map(
    ({ number, time }) => `${number}\t\t\t${new Date(time * 1000).toUTCString()}\t<${number}@x>\t\t1\t1\r\n`,
  );
  const overview = ([from, to]: Span) => Promise.resolve(Buffer.from(lines.slice(from - 1, to).join('')));
  return new Locator(overview, [1, offsets.length]);
}

test.each([1, 2, 4, 12, 5000])(
  'a run of %i dates, back or forward, takes its time from the articles around it',
  (length) => {
    for (const shift of [-YEAR, -3 * HOUR, 30 * DAY]) {
      expect(repaired([0, 1, 2, ...run(length, shift, 0), 3, 4])).toEqual([0, 1, 2, ...run(length, 2, 0), 3, 4]);
    }
  },
);

test('a poster with a wrong clock does not move those who post in between', () => {
  for (const shift of [-DAY, DAY]) {
    const times = repaired(run(40, 0).map((time) => (time % 2 && time < 39 ? time + shift : time)));
    expect(Math.max(...times.map(Math.abs))).toBeLessThan(40);
  }
});

test('the long pauses of a quiet group are believed, and a forged date among them is not', () => {
  const quiet = run(9, 0, 3 * DAY);
  expect(repaired(quiet)).toEqual(quiet);
  expect(repaired(quiet.with(3, YEAR))).toEqual(quiet.with(3, quiet[2]!));
  expect(repaired(quiet.with(3, -YEAR))).toEqual(quiet.with(3, quiet[2]!));
});

test('dates scattered up to six hours back stay within the hour, and leave true dates alone', () => {
  const times = repaired(run(3000, 0).map((time) => (time % 50 === 49 ? time : time - ((time * 7919) % (6 * HOUR)))));
  expect(times.slice(100).filter((time, index) => index + 100 - time > 1.1 * HOUR)).toEqual([]);
  expect(times.filter((time, index) => index > 100 && index % 50 === 49 && time !== index)).toEqual([]);
});

test.each([-YEAR, 30 * DAY])(
  'a batch that lies wholly within a run forged by %i s is found out by its witnesses',
  async (shift) => {
    const offsets = [...run(300, 0), ...run(2000, shift, 0), ...run(300, 300)];
    const headers = headersOf(offsets).slice(1000, 1100);
    await locatorOver(offsets).repairTimes(headers, [1001, 1100], NO_EDGES);
    expect(headers.filter(({ time }) => Math.abs(time - START) > 600)).toEqual([]);
  },
);

test('a search by time is not misled by a backdated run in its way', async () => {
  const offsets = [...run(3000, 0), ...run(3000, -YEAR), ...run(3000, 3000)];
  expect(await locatorOver(offsets).firstAt(START + 500)).toBe(501);
});

test('true dates after a quiet spell stand, though dates that are set back at random follow them', () => {
  const [line, upload] = [1_700_000_000, 1_700_000_000 + 5000];
  const setBack = Array.from({ length: 100 }, (_, n) => upload - ((5000 + n * 7919) % 21_600));
  const headers = [line, ...Array(20).fill(upload), ...setBack].map((time) => ({ time, poster: 'a' }));
  repairTimes(headers as never, { previous: line, next: null });
  expect(headers[1]!.time).toBe(upload);
});

test('true dates after a quiet spell stand, though a few that are set back at random come among them', () => {
  const [before, after] = [run(10, 0), run(300, 2 * HOUR)];
  const times = repaired([
    ...before,
    ...after,
    1000,
    ...run(80, 2 * HOUR + 300),
    -3 * HOUR,
    ...run(20, 2 * HOUR + 400),
  ]);
  expect(times.slice(0, 310)).toEqual([...before, ...after]);
});

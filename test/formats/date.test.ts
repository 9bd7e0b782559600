import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDate } from '../../lib/formats/date.ts';
import { fuzzing } from '../support/fuzz.ts';

test.each([
  'Thu, 29 Feb 2024 12:30:00 GMT',
  'Thu, 29 Feb 2024 14:30:00 +0200 (CEST)',
  'thu,29 FEB 2024 12:00:00 -0030',
  '29 Feb 2024 14:30:00 CEST',
  '29 Feb 2024 07:30 EST',
  '29 Feb 24 12:30:00 UTC',
  '29 Feb 124 12:30:00 Z',
  ' 29  Feb 2024 12:30:00 ',
  '1 Mar 2024 01:30:00 +1300',
  'Thursday, 29-Feb-24 12:30:00 GMT',
])('reads %s', (text) => expect(parseDate(text)).toBe(Date.UTC(2024, 1, 29, 12, 30) / 1000));

test('a two-digit year from 50 on is in the last century', () => {
  expect(parseDate('1 Jan 99 00:00:00 GMT')).toBe(Date.UTC(1999, 0, 1) / 1000);
});

test.each([
  '',
  'yesterday',
  'foo 1',
  '31 Feb 2024 12:00:00 GMT',
  '29 Feb 2023 12:00:00 GMT',
  '0 Jan 2024 12:00:00 GMT',
  '1 Foo 2024 12:00:00 GMT',
  '1 Jan 2024 24:00:00 GMT',
  '1 Jan 2024 12:60:00 GMT',
  '1 Jan 0024 12:00:00 GMT',
  '1 Jan 2024 12:00:00 +9900',
  '1 Jan 2024 12:00:00 XYZ',
  '1 Jan 2024 12:00:00 00200 (CEST)',
])('refuses "%s"', (text) => expect(parseDate(text)).toBeNull());

const seconds = fc.integer({ min: 0, max: 2 ** 32 });
const format = (time: number): string => new Date(time * 1000).toUTCString();

test('reads back any time', () => {
  fc.assert(
    fc.property(seconds, (time) => parseDate(format(time)) === time),
    fuzzing,
  );
});

test('a damaged date is a whole number of seconds or nothing', () => {
  const property = fc.property(seconds, fc.nat(29), fc.nat(4), fc.string(), (time, at, length, damage) => {
    const parsed = parseDate(format(time).slice(0, at) + damage + format(time).slice(at + length));
    expect(parsed === null || Number.isSafeInteger(parsed)).toBe(true);
  });
  fc.assert(property, fuzzing);
});

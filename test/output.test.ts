import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { safeFileName } from '../lib/catalog/nzb.ts';
import { processTerminal } from '../lib/cli/terminal.ts';
import { percent } from '../lib/reports/layout.ts';
import { fuzzing } from './support/fuzz.ts';

test.each([
  ['Birch Lane (2019) 日本語', 'Birch Lane (2019) 日本語'],
  ['../../etc/passwd', '_.._etc_passwd'],
  ['C:\\Birch', 'C__Birch'],
  ['-rf .', 'rf'],
  ['Birch {{secret}}', 'Birch __secret__'],
  ['nul.2019', '_nul.2019'],
  ['..', 'unnamed'],
  [null, 'unnamed'],
])('the file name for %j is %j', (name, safe) => {
  expect(safeFileName(name)).toBe(safe);
});

test('any name gives a short, visible file name without separators or control characters', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 40 }),
    fc.constantFrom('..', '/', '\\', '\x1b[2J', ' '),
  );
  const property = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    const safe = safeFileName(pieces.join(''));
    expect(safe).toMatch(/^(?![.-])[^/\\\p{C}]+$/u);
    expect(Buffer.byteLength(safe)).toBeLessThanOrEqual(201);
  });
  fc.assert(property, fuzzing);
});

test('a share is 100% only if it is the whole, and 0% only if it is nothing', () => {
  expect([0, 1, 9999, 10_000].map((part) => percent(part, 10_000))).toEqual(['0%', 'under 0.1%', '99.9%', '100%']);
});

test('of all escape codes, only colours reach the terminal', () => {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  processTerminal().out('\x1b[1mBirch\x1b[22m \x1b[2J\x1b]0;title\x07\x9b\r\u202eLane');
  expect(write).toHaveBeenCalledExactlyOnceWith('\x1b[1mBirch\x1b[22m [2J]0;titleLane\n');
});

import { expect, test } from 'vitest';
import { CLASS_COUNT, describeClass, pendingClass } from '../../lib/db/pending-class.ts';
import { verdictOn } from '../../lib/learning/records.ts';
import { isSampled } from '../../lib/learning/traits.ts';
import { loadSettings } from '../../lib/settings.ts';
import { GB, MB } from '../../lib/units.ts';
import { family } from '../merge/families.ts';

const { pending: defaults } = loadSettings({ INDEXER_HOME: '/nowhere' });

test.each([
  [MB - 1, '8812734', false, 'under 1 MB, named in digits, whole'],
  [MB, '7c1e09ab', true, '1–10 MB, named in hex, in pieces'],
  [50 * MB, 'q7Lm2XcV', false, '50–200 MB, named in letters and digits, whole'],
  [5 * GB - 1, '7c1e09ab-44d2-f6e8', false, '1–5 GB, named with dashes, whole'],
  [5 * GB, 'q7Lm_2XcV', true, 'over 5 GB, named otherwise, in pieces'],
])('%i bytes under %s', (bytes, name, partial, description) => {
  expect(describeClass(pendingClass(bytes, name, partial))).toBe(description);
});

test('there are 70 classes, each with a description of its own', () => {
  expect(new Set(Array.from({ length: CLASS_COUNT }, (_, index) => describeClass(index + 1))).size).toBe(70);
});

test.each([
  [99, 0, 'unexplored'],
  [100, 0, 'dropped'],
  [100, 1, 'open'],
  [199, 1, 'open'],
  [200, 1, 'dropped'],
])('%i climbs with %i names: %s', (climbs, names, verdict) => {
  expect(verdictOn({ recent_climbs: climbs, recent_names: names }, defaults)).toBe(verdict);
});

test('the sample is about 2% of ten-minute stretches, each of them whole', () => {
  const { root } = family([{ subject: '"a.bin"' }]);
  const drawn = (second: number, poster: string) =>
    Array.from({ length: 5000 }, (_, stretch) => stretch).filter((stretch) =>
      isSampled({ ...root, poster, first_posted: 600 * stretch + second }, defaults.sample),
    );
  expect(drawn(0, 'ann').length / 5000).toBeCloseTo(0.02, 2);
  expect(drawn(599, 'bo')).toEqual(drawn(0, 'ann'));
});

import { expect, test } from 'vitest';
import { pendingClass } from '../../lib/db/pending-class.ts';
import { garbageInBatch } from '../../lib/learning/garbage.ts';
import type { Release } from '../../lib/releases/release.ts';
import { loadSettings } from '../../lib/settings.ts';
import { family } from '../merge/families.ts';
import { hex, randomStem } from '../support/uploads.ts';

const { pending } = loadSettings({ INDEXER_HOME: '/nowhere' });
const DROPPED = [false, true].map((partial) => pendingClass(1000, hex(0), partial));
/** The batch has the posts of these minutes. */
const [FROM, UNTIL] = [0, 60];

const release = (minute: number, ...subjects: string[]): Release =>
  family(
    subjects.map((subject) => ({ subject, size: 1000 })),
    { minute },
  ).root;
const lone = (minute: number, name = hex(minute)) => release(minute, `"${name}"`);
const pair = (first: string, second: string) => release(FROM, `${first} "${hex(0)}.mkv"`, `${second} "${hex(0)}.nfo"`);

test.each<[string, Release[], number, number?]>([
  ['a lone file whose ten minutes are in the batch', [lone(30)], 1],
  ['none whose neighbours may lie outside it', [lone(FROM + 9), lone(UNTIL - 9)], 0],
  ['all of a flood, wherever it ends', Array.from({ length: 100 }, (_, n) => lone(UNTIL, hex(n))), 100],
  ['none beside a file of its poster that is worth probing', [lone(30), lone(31, randomStem(0))], 0],
  ['none of the sample', [lone(30)], 0, 1],
  ['a release with every file of its counter', [pair('[1/2]', '[2/2]')], 1],
  ['none that lacks a file', [pair('[1/3]', '[2/3]')], 0],
  ['none of several files without a counter', [pair('', '')], 0],
])('of a dropped class, a scan keeps out %s', (_, releases, count, sample = 0) => {
  expect(garbageInBatch(releases, [60 * FROM, 60 * UNTIL], DROPPED, { ...pending, sample }).size).toBe(count);
});

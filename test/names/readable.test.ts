import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { isRandom } from '../../lib/names/random.ts';
import { isReadable } from '../../lib/names/readable.ts';

test.each([
  'Moths',
  'mothparade',
  'TheGreatMothParade',
  'Up.2031',
  '451.2031.1080p',
  'My.Movie.2031',
  'linetest204',
  'kln-owls01e11-1080p',
  'Moth.Parade.S01E01.720p.x264-KiLN.7c1e09ab44d2f6e8',
  'Żółć',
  '蛾の行進',
  '港',
])('%s is readable', (name) => expect(isReadable(name)).toBe(true));

test.each([
  'q7Lm2XcV9tRb4NzK',
  'kXwPzQbRtYvNmLcH',
  'xkqzvwjpfhgt',
  '7c1e09ab44d2',
  '3f2b8c1e-9d4a-4e6f-8b1c-5a7d9e0f2c4b',
  '830174629105',
  'k3j9.x7q2.p0z8',
  'xQw3-kTbA_Re9Lw',
  'q7Lm2XcV9tRb4NzK-front',
])('%s is random', (name) => expect([isRandom(name), isReadable(name)]).toEqual([true, false]));

test.each([
  '',
  'x',
  'video',
  'video.1080p',
  'data2',
  '00001',
  'BDMV',
  'VIDEO_TS',
  'VTS_01_1',
  'S01E01',
  'By req:',
  '47110-rp-0',
])('"%s" says nothing', (name) => expect([isRandom(name), isReadable(name)]).toEqual([false, false]));

test('no long base62 string is readable', () => {
  const names = Array.from({ length: 20_000 }, (_, i) =>
    createHash('sha512')
      .update(String(i))
      .digest('base64')
      .replace(/\W/g, '')
      .slice(0, 16 + (i % 17)),
  );
  expect(names.filter(isReadable)).toEqual([]);
});

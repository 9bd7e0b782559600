import { expect, test } from 'vitest';
import { isSidecar, randomStemOf, roleOf, stemOf, volumeNumber } from '../../lib/names/files.ts';

const TITLES = [
  'Moth.Parade.2019',
  'Moth.Parade.H.264-KiLN',
  'Moth.Parade.H.264',
  'moth-1.2.10',
  'Moths.S01',
  'Moths.101',
];
const SUFFIXES = `.mkv .MKV.PAR2 .mkv.vol00+01.par2 .vol01-03.par2 .nfo .part01.rar .part01.par2 .r00 .s12 .7z.001
  .7z.001.par2 .mkv.010 .tar.gz -sample.mkv .xyz`.split(/\s+/);

test.each(TITLES)('%s is the stem under every suffix', (title) => {
  expect(SUFFIXES.map((suffix) => stemOf(title + suffix))).toEqual(SUFFIXES.map(() => title));
});

test.each(['Moth.Parade.2019', 'Moth.Parade.H.264', 'Moths.x264', 'moth-1.2.10', 'Moths.S01', 'moths'])(
  '%s has no extension to lose',
  (name) => expect(stemOf(name)).toBe(name),
);

test.each([
  ['a.par2', 'par2-index', null],
  ['a.vol03+04.PAR2', 'par2-volume', null],
  ['a.rar', 'archive', 1],
  ['a.part001.rar', 'archive', 1],
  ['a.7z.001', 'archive', 1],
  ['a.001', 'archive', 1],
  ['a.zip', 'archive', 1],
  ['a.part02.rar', 'volume', 2],
  ['a.r00', 'volume', 2],
  ['a.s00', 'volume', 102],
  ['a.7z.003', 'volume', 3],
  ['a.10', 'volume', 10],
  ['a.nzb', 'sidecar', null],
  ['a.JPG', 'image', null],
  ['a.mkv', 'payload', null],
  ['rar', 'unknown', null],
  ['a.H.264', 'unknown', null],
])('%s is %s, volume %s', (name, role, volume) => {
  expect([roleOf(name), volumeNumber(name)]).toEqual([role, volume]);
});

test.each([
  ['a.vol00+99.par2', 90_000_000, true],
  ['a.sfv', 100, true],
  ['cover.jpg', 300_000, true],
  ['scan.jpg', 30_000_000, false],
  ['a.rar', 100, false],
  [null, 100, false],
])('%s of %i bytes is a sidecar: %s', (name, bytes, expected) => {
  expect(isSidecar(name, bytes)).toBe(expected);
});

test.each([
  ['q7Lm2XcV9tRb4NzK.7z.001', 'q7Lm2XcV9tRb4NzK'],
  ['q7Lm2XcV9tRb4NzK-Zt5wJ8uPd3', 'q7Lm2XcV9tRb4NzK'],
  ['3f2b8c1e-9d4a-4e6f-8b1c-5a7d9e0f2c4b.rar', '3f2b8c1e-9d4a-4e6f-8b1c-5a7d9e0f2c4b'],
  ['xQ7k2Z.rar', null],
  ['archive.7z.001', null],
  ['Moth.Parade.2019.part01.rar', null],
])('the random stem of %s is %s', (name, stem) => {
  expect(randomStemOf(name)).toBe(stem);
});

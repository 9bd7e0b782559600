import { expect, test } from 'vitest';
import { sharedStem, usableName } from '../../lib/names/usable.ts';

const SHOW = 'Moth.Parade.S01E01.1080p.x264-KiLN';

test.each<[Record<string, number>, string | null]>([
  [{ 'Read This First.txt': 1, [`Some Folder/${SHOW}.mkv`]: 90 }, SHOW],
  [{ 'Bonus Reel.mkv': 50, 'Moths.part1.rar': 30, 'Moths.part2.rar': 30 }, 'Moths'],
  [{ 'Other.vol00+99.par2': 99, 'Moths.mkv': 10 }, 'Moths'],
  [{ 'Moth Parade\\BDMV\\STREAM\\00001.m2ts': 90 }, 'Moth Parade'],
  [{ 'Moth Parade/q7Lm2XcV9tRb4NzK.mkv': 90 }, 'Moth Parade'],
  [{ 'www.example.org - Moth Parade.mkv': 90 }, 'Moth Parade'],
  [{ 'vkm.NLiK-462x.p0801.10E10S.edaraP.htoM': 90 }, SHOW],
  [{ 'NLiK-462x.p0801.10E10S.edaraP.htoM.mkv': 90 }, SHOW],
  [{ 'moth-os-i386.iso': 90 }, 'moth-os-i386'],
  [{ 'BDMV/STREAM/00001.m2ts': 90 }, null],
  [{ 'Season 2/video.mkv': 90 }, null],
  [{ 'video.mkv': 90, 'Bonus Reel.mkv': 10 }, null],
  [{}, null],
])('%j is named %s', (sizes, name) => {
  expect(usableName(Object.entries(sizes).map(([path, size]) => ({ name: path, size })))).toBe(name);
});

test.each([
  [[`${SHOW}.rar`, `${SHOW}.r00`, 'other.nfo', 'cover.jpg'], SHOW],
  [['Moth.Parade.S01E01.mkv', 'Moth.Parade.S01E02.mkv'], 'Moth.Parade.S01'],
  [['Pale Tides - 01 - Ebb.flac', 'Pale Tides - 02 - Flow.flac'], 'Pale Tides'],
  [['01 Pale Tides - Ebb.flac', '02 Pale Tides - Eddy.flac'], 'Pale Tides'],
  [['Pale Tides Disc 1.iso', 'Pale Tides Disc 2.iso'], 'Pale Tides'],
  [['The Moths.mkv', 'The Tides.mkv'], null],
  [['q7Lm2XcV9tRb4NzK.7z.001', 'q7Lm2XcV9tRb4NzK.7z.002'], null],
  [[], null],
])('%j share %s', (names, stem) => expect(sharedStem(names)).toBe(stem));

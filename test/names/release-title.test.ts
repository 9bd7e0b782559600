import { expect, test } from 'vitest';
import { areDifferentTitles } from '../../lib/names/release-title.ts';

test.each([
  [true, 'Tin.Lantern.2019.1080p-ELK.mkv', 'Wax.Garden.2020.1080p-ELK.mkv'],
  [true, 'Tin.Lantern.S01E01.720p-ELK.part1.rar', 'Tin.Lantern.S01E02.720p-ELK.part1.rar'],
  [true, 'Tin Lantern.avi', 'Wax Garden.avi'],
  [true, 'Ida Brook - Tin Lantern.epub', 'Ida Brook - Wax Garden.epub'],
  [false, 'Ida Brook - Tin Lantern.epub', 'Ida Brook - Tin Lantern.mobi'],
  [false, '01 - Tin Lantern (1999).mp3', '02 - Wax Garden (2001).mp3'],
  [false, 'Tin.Lantern.2019.XviD.CD1-ELK.avi', 'Tin.Lantern.2019.XviD.CD2-ELK.avi'],
  [false, 'Tin.Lantern.2019.1080p-ELK.mkv', 'Tin.Lantern.2019.1080p.Sample-ELK.mkv'],
  [false, 'Tin.Lantern.2019.mkv', 'Tin.Lantern.2019.English.srt'],
  [false, 'Tin.Lantern.2019.r00', 'Tin.Lantern.2019.r01'],
])('different titles, %s: %s and %s', (expected, ...names) => {
  expect(areDifferentTitles(names)).toBe(expected);
});

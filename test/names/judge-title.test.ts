import { expect, test } from 'vitest';
import { areDifferentTitles } from '../../lib/names/own-title.ts';
import { titleInVideo } from '../../lib/names/video-title.ts';

test.each([
  [true, 'Tin.Lantern.2019.1080p-ELK.mkv', 'Wax.Garden.2020.1080p-ELK.mkv'],
  [true, 'Tin.Lantern.S01E01.720p-ELK.part1.rar', 'Tin.Lantern.S01E02.720p-ELK.part1.rar'],
  [true, 'Tin Lantern.avi', 'Wax Garden.avi'],
  [true, 'Ida Brook - Tin Lantern.epub', 'Ida Brook - Wax Garden.epub'],
  [true, 'Lantern.avi', 'Garden.avi'],
  [true, 'Ida Brook - Tin Lantern.zip', 'Bo Reed - Wax Garden.zip'],
  [true, 'Tin Lantern (2011).m4b', 'Wax Garden (2015).m4b'],
  [true, '12 Lanterns (1997).mkv', '28 Gardens (2002).mkv'],
  [true, 'Living.Proof.2019.720p-ELK.mkv', 'Trailer.Garden.2020.720p-ELK.mkv'],
  [false, 'Tin.Lantern.2019.720p-ELK.mkv', 'Tin.Lantern.2019.Trailer.720p-ELK.mkv'],
  [false, 'Lesson 1.mp4', 'Lesson 2.mp4'],
  [false, 'Ida Brook - Wick.lrc', 'Ida Brook - Ash.lrc'],
  [false, 'Ida Brook - Tin Lantern.epub', 'Ida Brook - Tin Lantern.mobi'],
  [false, '01 - Tin Lantern (1999).mp3', '02 - Wax Garden (2001).mp3'],
  [false, 'Tin.Lantern.2019.XviD.CD1-ELK.avi', 'Tin.Lantern.2019.XviD.CD2-ELK.avi'],
  [false, 'Tin.Lantern.2019.1080p-ELK.mkv', 'Tin.Lantern.2019.1080p.Sample-ELK.mkv'],
  [false, 'Tin.Lantern.2019.mkv', 'Tin.Lantern.2019.English.srt'],
  [false, 'Tin.Lantern.2019.r00', 'Tin.Lantern.2019.r01'],
])('different titles, %s: %s and %s', (expected, ...names) => {
  expect(areDifferentTitles(names)).toBe(expected);
});

test.each([
  ['Tin Lantern 2019 4K', true],
  ['Tin.Lantern.S01E02.WEB.H.264-ELK', true],
  ['Best 1080p films of 2024', false],
  ['Best of 2024 1080p', false],
  ['Untitled Project 2024 1080p', false],
  ['Copyright 2024 Elk Studios 1080p', false],
  ['The Lantern Project 2024 1080p', true],
  ['Top films 2024 in 1080p', false],
  ['New films 2024 1080p at www.example.org', false],
])('a video’s Title %s names it: %s', (title, names) => {
  expect(titleInVideo(title)).toBe(names ? title : null);
});

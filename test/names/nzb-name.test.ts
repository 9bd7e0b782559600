import { expect, test } from 'vitest';
import { nameOfNzb, nameOfSpot } from '../../lib/names/nzb-name.ts';
import { readSubject } from '../../lib/names/subject.ts';

const FILM = 'Tin.Lantern.2019.1080p.BluRay.x264-ELK';
const subjects = (...files: string[]) => files.map((file) => readSubject(`"${file}" yEnc (1/2)`));

test.each([
  ['Ida Brook - Wax Garden', 'Ida Brook - Wax Garden.nzb', ['01-ida_brook-wick.flac', '02-ida_brook-flame.flac']],
  ['Wax Garden', 'Wax Garden (1).nzb', ['Zk3Qw8Lp0Xv7Rt2Ym.part1.rar']],
  [FILM, `${FILM}.mkv.nzb.gz`, ['elk-tinlantern-1080p.rar']],
  ['Tin.Lantern.2019.WEB.H.264', 'Tin.Lantern.2019.WEB.H.264.nzb', ['data.rar']],
  ['Old.Owl.2019.720p-ELK', 'Old.Owl.2019.720p-ELK.nzb', ['Old.Owl.2019.mkv']],
  ['Ida Brook - Wax Garden', 'Ida Brook - Wax Garden.nzb', ['Wax Garden.rar']],
  [FILM, `${FILM}.nzb`, ['Tin.Lantern.2019.mkv']],
  ['Tin.Lantern.S02.720p', 'Tin.Lantern.S02.720p.nzb', ['Tin.Lantern.S02E01.720p.mkv', 'Tin.Lantern.S02E02.720p.mkv']],
  [null, 'lantern.nzb', [`${FILM}.mkv`]],
  [null, 'for the weekend.nzb', ['Tin Lantern.mkv']],
  [null, 'Weekend.2020.720p.nzb', ['Tin.Lantern.2019.mkv']],
  [null, 'download.nzb', ['Zk3Qw8Lp0Xv7Rt2Ym.part1.rar']],
])('an NZB gives the name %s from its file name %s', (name, fileName, files) => {
  expect(nameOfNzb(null, fileName, subjects(...files)).name).toBe(name);
});

test('a readable meta comes first, and a password is no part of either name', () => {
  expect(nameOfNzb('Wax Garden', `${FILM}{{s3}}.nzb`, [])).toEqual({ name: 'Wax Garden', password: 's3' });
  expect(nameOfNzb('Zk3Qw8Lp0Xv7Rt2Ym', `${FILM} password=s.3.nzb`, [])).toEqual({ name: FILM, password: 's.3' });
  expect(nameOfNzb('Wax Garden - {{s3}}', '', []).name).toBe('Wax Garden');
});

test.each([
  ['Tin Lantern (2019)', FILM],
  ['Wax Garden (2019)', 'Wax Garden (2019)'],
  ['Tin Lantern (2019) 720p', 'Tin Lantern (2019) 720p'],
])('the spot %s is named %s', (title, name) => {
  expect(nameOfSpot(title, `See also:[br]${FILM}[br]`)).toBe(name);
});

test("a meta that repeats the NZB's file name gives the title alone", () => {
  expect(nameOfNzb('Tin.Lantern.2019.720p-OWL.nzb', '', []).name).toBe('Tin.Lantern.2019.720p-OWL');
});

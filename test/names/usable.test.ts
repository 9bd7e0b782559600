import { expect, test } from 'vitest';
import { packTitle } from '../../lib/names/shared-title.ts';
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
  [[`${SHOW}.rar`, `${SHOW}.r00`], SHOW],
  [['Moth.Parade.S01E01.mkv', 'Moth.Parade.S01E02.mkv'], 'Moth.Parade.S01'],
  [['Pale Tides - 01 - Ebb.flac', 'Pale Tides - 02 - Flow.flac'], 'Pale Tides'],
  [['01 Pale Tides - Ebb.flac', '02 Pale Tides - Eddy.flac'], 'Pale Tides'],
  [['Pale Tides Disc 1.iso', 'Pale Tides Disc 2.iso'], 'Pale Tides'],
  [['The Moths.mkv', 'The Tides.mkv'], null],
  [['q7Lm2XcV9tRb4NzK.7z.001', 'q7Lm2XcV9tRb4NzK.7z.002'], null],
  [[], null],
])('%j share %s', (names, stem) => expect(sharedStem(names)).toBe(stem));

const episode = (n: number, title = '') => `Moth.Parade.S03E0${n}.${title}1080p.WEB.H.264-KiLN.mkv`;
const PACK = 'Moth.Parade.S03.1080p.WEB.H.264-KiLN';
const FILM = 'Pale.Tides.2021.1080p.BluRay.x264-KiLN';

test.each<[string, Record<string, number>, string | null]>([
  ['episodes', { [episode(1)]: 50, [episode(2)]: 51 }, PACK],
  ['episodes with titles', { [episode(1, 'The.Wick.')]: 50, [episode(2, 'The.Long.Flame.')]: 51 }, PACK],
  ['episodes, one of double length', { [episode(1)]: 110, [episode(2)]: 50, [`Sample/${episode(1)}`]: 2 }, PACK],
  ['episodes in a plain folder', { [`Moth Parade/${episode(1)}`]: 50, [`Moth Parade/${episode(2)}`]: 50 }, PACK],
  [
    'episodes in folders of their own',
    { [`a.S03E01.720p/${episode(1)}`]: 5, [`a.S03E02.720p/${episode(2)}`]: 5 },
    PACK,
  ],
  [
    'episodes that only their own folders name',
    Object.fromEntries([1, 2].map((n) => [`${episode(n).slice(0, -4)}/kiln-mp30${n}.mkv`, 5])),
    PACK,
  ],
  ['bare chapters', { 'Chapter 01.mp3': 3, 'Chapter 02.mp3': 4 }, null],
  ['a film on a shelf', { 'Movies 1080p/Pale Tides (2021)/video.mkv': 5 }, 'Pale Tides (2021)'],
  ['numbers in a release folder', { [`${PACK}/01.mkv`]: 50, [`${PACK}/02.mkv`]: 50 }, PACK],
  [
    'episodes as 3x01',
    { 'Moth Parade 3x01 Wick 720p.avi': 5, 'Moth Parade 3x02 Ash 720p.avi': 5 },
    'Moth Parade S03 720p',
  ],
  [
    'anime',
    { '[KiLN] Moths - 01 (720p) [0A1B2C3D].mkv': 5, '[KiLN] Moths - 02 (720p) [9F8E7D6C].mkv': 5 },
    '[KiLN] Moths (720p)',
  ],
  ['two discs', { 'Moths.2001.XviD.CD1-KiLN.avi': 7, 'Moths.2001.XviD.CD2-KiLN.avi': 7 }, 'Moths.2001.XviD-KiLN'],
  ['tracks in a folder', { 'Ann - Pale Tides/01 Ebb.mp3': 3, 'Ann - Pale Tides/02 Flow.mp3': 20 }, 'Ann - Pale Tides'],
  ['tracks on two discs', { 'Pale Tides/CD1/01 Ebb.mp3': 3, 'Pale Tides/CD2/01 Flow.mp3': 4 }, 'Pale Tides'],
  ['tracks with an nfo', { '01-ann-ebb.mp3': 3, '02-ann-flow.mp3': 4, '00-ann-tides-2015.nfo': 1 }, 'ann-tides-2015'],
  ['tracks with a playlist', { '01 Ebb.mp3': 3, '02 Flow.mp3': 4, 'Pale Tides.m3u': 1 }, 'Pale Tides'],
  ['tracks with an advert', { '01 Ebb.mp3': 3, '02 Flow.mp3': 4, 'Visit Our Forum.nfo': 1 }, null],
  [
    'tracks under their artist',
    { 'Ann/Pale Tides/01 Ebb.mp3': 3, 'Ann/Pale Tides/02 Flow.mp3': 4 },
    'Ann - Pale Tides',
  ],
  ['tracks on a named disc', { 'Ann - Tides/Night/01 Ebb.mp3': 3, 'Ann - Tides/Night/02 Flow.mp3': 4 }, 'Ann - Tides'],
  ['tracks under a shelf', { 'Music/Ann - Tides/01 Ebb.mp3': 3, 'Music/Ann - Tides/02 Flow.mp3': 4 }, 'Ann - Tides'],
  [
    'tracks with a booklet',
    { 'Ann - Tides - 1.mp3': 3, 'Ann - Tides - 2.mp3': 4, 'Liner Notes.pdf': 5 },
    'Ann - Tides',
  ],
  [
    'tracks that say more than their playlist',
    { 'Ann - Tides - 1.mp3': 3, 'Ann - Tides - 2.mp3': 4, 'All Songs.m3u': 1 },
    'Ann - Tides',
  ],
  ['tracks with checksums', { '01 Ebb.mp3': 3, '02 Flow.mp3': 4, 'checksums.sfv': 1 }, null],
  ['a season’s folder', { 'Moths/Season 3/Episode 1.mkv': 5, 'Moths/Season 3/Episode 2.mkv': 5 }, 'Moths S03'],
  ['an abbreviation in a plain folder', { 'Pale Tides/kiln-ptides.iso': 50 }, 'Pale Tides'],
  ['bare tracks', { '01 Slow Ebb.mp3': 3, '02 Quick Flow.mp3': 40 }, null],
  ['different films', { [`${FILM}.mkv`]: 50, 'Moths.2001.720p-KiLN.mkv': 40 }, null],
  ['a film in its release folder', { [`${FILM}/kiln-ptides1080.mkv`]: 50 }, FILM],
  ['a film in a deeper folder', { [`downloads/${FILM}/kiln-ptides.mkv`]: 50 }, FILM],
  ['a film in a folder of many', { [`Finds of 2021/${FILM}.mkv`]: 50 }, FILM],
  ['one episode in the folder of its pack', { [`${PACK}/${episode(1)}`]: 50 }, episode(1).slice(0, -4)],
  ['a film with a large extra', { [`${FILM}.mkv`]: 50, 'Extras/Cast Talk.mkv': 30 }, FILM],
  ['a film with padding', { [`${FILM}.mkv`]: 50, 'q7Lm2XcV9tRb4NzK.mkv': 30 }, FILM],
  ['a book in two formats', { 'Ann - Pale Tides.epub': 5, 'Ann - Pale Tides.mobi': 6 }, 'Ann - Pale Tides'],
])('a list of %s', (_, sizes, name) => {
  expect(usableName(Object.entries(sizes).map(([path, size]) => ({ name: path, size })))).toBe(name);
});

test.each([
  [episode(1, 'The.Wick.').slice(0, -4), PACK],
  ['Moth.Parade.S03E01E02.1080p.WEB.H.264-KiLN', PACK],
  ['Moth Parade - 3x01 - The Wick', 'Moth Parade - S03'],
  ['[KiLN] Moths - 01 (720p) [0A1B2C3D]', '[KiLN] Moths (720p)'],
  [FILM, null],
  ['Pale Tides - 2021 (720p)', null],
])('%s is one of the pack %s', (title, pack) => expect(packTitle(title)).toBe(pack));

test.each(['', 'x'])('a name that is too long is cut between characters', (shift) => {
  const name = usableName([{ name: `${'😀'.repeat(130)}${shift}.${FILM}.mkv`, size: 1 }]);
  expect(name).toContain(FILM);
  expect(name).not.toMatch(/\p{Surrogate}/u);
});

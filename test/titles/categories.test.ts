import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameTerms } from '../../lib/derive/entry.ts';
import { CATEGORIES, categoryFromMeta, categoryName, parseCategory } from '../../lib/titles/categories.ts';
import { categoriesOf } from '../../lib/titles/classify.ts';
import { titleFacts } from '../../lib/titles/title-facts.ts';

const placed = (name: string, clues = {}) => categoriesOf(titleFacts(name), clues).map(categoryName).join(', ');
const holding = (...names: string[]) => ({ files: names.map((name) => ({ name, size: 1 })) });

test.each([
  ['Harbour.Lights.S02E04.720p.HDTV.x264-OWL', 'TV/HD'],
  ['Harbour_Lights_S02_2160p_WEB-OWL', 'TV/UHD'],
  ['Harbour.Lights.2x04.HDTV.XviD.MP3-OWL', 'TV/SD'],
  ['Evening.Desk.2026.03.14.1080p.WEB-OWL', 'TV/HD'],
  ['Slow.Rivers.S01E02.DOKU.720p.WEB.x264-OWL', 'TV/HD, TV/Documentary'],
  ['[Moth] Paper Lantern - 05 [1080p]', 'TV/Anime'],
  ['[Moth]_Paper_Lantern_746_[720p][0A1B2C3D]', 'TV/Anime'],
  ['[Moth] Paper Lantern S02E05 [1080p]', 'TV/Anime, TV/HD'],
  ['Paper.Lantern.E1010.1080p.WEB.x264-OWL', 'TV/HD, TV/Anime'],
  ['Paper.Lantern.S21E1010.1080p.WEB.x264-OWL', 'TV/HD, TV/Anime'],
  ['Paper.Lantern.S01E05.1080p.CR.WEB-DL.H.264-OWL', 'TV/HD, TV/Anime'],
  ['Paper.Lantern.S01E05.German.ANiME.1080p.WEB.h264-OWL', 'TV/HD, TV/Anime'],
  ['Gull.vs.Tern.2003.720p.HDTV.x264-OWL', 'TV/Sport, TV/HD, Movies/HD'],
  ['Birch.Lane.2019.Part.One.1080p.WEB.x264-OWL', 'Movies/HD, TV/HD'],
  ['The.Harbour.Awards.2024.1080p.WEB.h264-OWL', 'Movies/HD, TV/HD'],
  ['The Reeds - Low Tide (2020) [WEB 320]', 'Audio/MP3'],
  ['The Reeds - Low Tide [SACD]', 'Audio/Lossless'],
  ['The_Reeds-Low_Tide-EP-WEB-2020', 'Audio/MP3'],
  ['NHL.2019.03.14.Gulls.vs.Terns.720p.HDTV.x264-OWL', 'TV/Sport, TV/HD'],
  ['Golf.Widows.2019.1080p.WEB.h264-OWL', 'TV/Sport, TV/HD, Movies/HD'],
  ['Golf.Widows.2019.1080p.BluRay.x264-OWL', 'Movies/HD'],
  ['Birch.Lane.2019.1080p.BluRay.FLAC.x264-OWL', 'Movies/HD'],
  ['Birch Lane 2019 1920x1080', 'Movies/HD'],
  ['Birch.Lane.2019.COMPLETE.UHD.BLURAY-OWL', 'Movies/UHD'],
  ['Birch.Lane.2019-OWL', 'PC/Games, Movies/SD'],
  ['The.Xbox.Years.2021.1080p.WEB-OWL', 'Movies/HD'],
  ['Comic.Shop.S01.WEB-OWL', 'Books/Comics, TV/SD'],
  ['F3.2025.1080p.WEB.h264-OWL', 'TV/Sport, TV/HD, Movies/HD'],
  ['Gadget Suite 12.1.3', 'PC/0day'],
  ['Garden.Weekly.March.2024.PDF', 'Books/Mags, Books/EBook'],
  ['The Reeds - Low Tide [24-96]', 'Audio/Lossless'],
  ['Birch.Lane.2019.2160p.BluRay.HDR10x265-OWL', 'Movies/UHD'],
  ['Birch.Lane.2019.DTS-HD.5.1.2160p.UHD.x265-OWL', 'Movies/UHD'],
  ['Birch.Lane.TELESYNC.1080p.x264-OWL', 'Movies/HD'],
  ['Birch.Lane.2019.0308.720p-OWL', 'Movies/HD, TV/HD'],
  ['WWE.Harbour.Brawl.2024.1080p.WEB.h264-OWL', 'TV/Sport, TV/HD'],
  ['Birch.Lane.1957.PAL.DVD5-OWL', 'Movies/SD'],
  ['Birch.Lane.1080p.WEB.x264-OWL', 'Movies/HD, TV/HD'],
  ['Birch.Lane.2019.720p.HDTV.x264-OWL', 'Movies/HD, TV/HD'],
  ['6x6.2019.1080p.WEB.x264-OWL', 'TV/HD, Movies/HD'],
  ['Birch.Lane.XXX.1080p-OWL', 'XXX/Other'],
  ['The_Reeds-Low_Tide-WEB-FLAC-2020-OWL', 'Audio/Lossless'],
  ['The_Reeds-Low_Tide-(RD014)-WEB-2020-OWL', 'Audio/MP3'],
  ['The_Reeds-Low_Tide-DVDRip-x264-2020-OWL', 'Audio/Video'],
  ['Ann.Marsh.Low.Tide.2019.RETAiL.ePub.eBook-OWL', 'Books/EBook'],
  ['Tide.Tables.No.04.2021.MAGAZiNE.eBook-OWL', 'Books/Mags'],
  ['Tin Heron 012 (2021) (Digital)', 'Books/Comics'],
  ['Quill.Editor.v4.2.x64-OWL', 'PC/0day'],
  ['Quill MP3 Cutter v3.1', 'PC/0day'],
  ['Quill.Editor.v4.MacOS-OWL', 'PC/Mac'],
  ['Moth.Racer-OWL', 'PC/Games'],
  ['Moth_Racer_S3_Update_v1.2_NSW-OWL', 'Console/Other'],
  ['Moth.Racer.PAL.XBOX360-OWL', 'Console/XBox 360'],
  ['Holiday pictures', 'Other/Misc'],
])('%s is in %s', (name, categories) => {
  expect(placed(name)).toBe(categories);
});

test.each([
  ['Birch Lane (2019)', 'a.avi', 'Movies/SD'],
  ['The Reeds - Low Tide (2020)', '01.mp3', 'Audio/MP3'],
  ['The Reeds - XXX (2020)', '01.mp3', 'Audio/MP3'],
  ['The_Reeds-Low_Tide-WEB-2020-OWL', '01.flac', 'Audio/Lossless'],
  ['The Reeds - Low Tide (2020)', '01.opus', 'Audio/Other'],
  ['Ann Marsh - Low Tide (Unabridged)', '01.mp3', 'Audio/Audiobook'],
  ['Ann Marsh - Low Tide', 'a.epub', 'Books/EBook'],
  ['Tin Heron 012 (2021)', 'a.cbz', 'Books/Comics'],
  ['Moth Racer', 'a.nsp', 'Console/Other'],
])('%s with %s is in %s', (name, fileName, categories) => {
  expect(placed(name, holding(fileName))).toBe(categories);
});

test('a booklet beside the payload does not make a book of it', () => {
  const files = [
    { name: 'disc.iso', size: 900 },
    { name: 'manual.pdf', size: 10 },
  ];
  expect(placed('Moth.Racer-OWL', { files })).toBe('PC/Games');
});

test("the operator's category decides, and anyone else's only fills in", () => {
  const episode = 'Harbour.Lights.S02E04.720p.HDTV.x264-OWL';
  expect(placed(episode, { chosen: 2000 })).toBe('Movies/HD');
  expect(placed(episode, { chosen: 7030 })).toBe('Books/Comics');
  expect(placed(episode, { hint: 2000 })).toBe('TV/HD');
  expect(placed(episode, { hint: 3000 })).toBe('TV/HD');
  expect(placed(episode, { hint: 5070 })).toBe('TV/HD, TV/Anime');
  expect(placed('Birch.Lane.1080p.WEB.x264-OWL', { hint: 5000 })).toBe('TV/HD, Movies/HD');
  expect(placed('Low Tide', { hint: 7000 })).toBe('Books/EBook');
  expect(placed('Low Tide', { hint: 9999 })).toBe('Other/Misc');
});

test('categories are read as people and other sites write them', () => {
  expect(['5040', 'tv/hd', 'TV', 'anime', 'music'].map(parseCategory)).toEqual([5040, 5040, 5000, 5070, 3000]);
  for (const text of ['hd', '', 'constructor']) expect(() => parseCategory(text)).toThrow('is no category');
  expect(['TV > HD', 'Movies > 3D', '2060', 'Games', 'pizza'].map(categoryFromMeta)).toEqual([
    5040,
    2000,
    2000,
    4050,
    null,
  ]);
});

test('any name at all gets a category of ours and a bounded number of terms', () => {
  const pieces = fc.constantFrom(...'S01 E02 - . x 1 99 2019 [ ] 1080p Season \0 港 ü e01-e999 s1-s99'.split(' '), ' ');
  const names = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.array(pieces, { maxLength: 200 }).map((all) => all.join('')),
  );
  fc.assert(
    fc.property(names, (name) => {
      const { category, terms } = nameTerms([name]);
      expect(CATEGORIES.map(({ id }) => id)).toContain(category);
      expect(terms.length).toBeLessThan(1000);
      expect(terms.filter((term) => /^$|^-|\0|NaN|undefined/.test(term))).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

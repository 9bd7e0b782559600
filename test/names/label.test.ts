import { describe, expect, test } from 'vitest';
import { readSubject } from '../../lib/names/subject.ts';

const FILM = 'Tin.Lantern.2019.1080p.BluRay.x264-ELK';
const RANDOM = 'Zk3Qw8Lp0Xv7Rt2Ym';
const BOAST = 'The Elk Crew presents, only the finest!!';

const read = (label: string, file: string, counter = '[2/9] ') =>
  readSubject(`${label} ${counter}- "${file}" yEnc (1/9)`);

describe('a label', () => {
  test.each([
    ['a nickname', 'Skipper', `${RANDOM}.part1.rar`],
    ['a nickname with a number', 'Skipper77', `${RANDOM}.part1.rar`],
    ['a slogan', 'we share because we care', `${RANDOM}.7z.001`],
    ['a boast', BOAST, 'Habari_48213_XqTr9914.part1.rar'],
    ['a boast with a year', 'Elk Crew presents the best of 2019', `${RANDOM}.mkv`],
    ['a quality', 'Elk Cinema 1080p', `${RANDOM}.mkv`],
    ['a site', 'harbourboard.xyz', `${RANDOM}.part1.rar`],
    ['what an advert left', '<www.example.org> und <www.example.net>', `${RANDOM}.part1.rar`],
    ['a code', '[ 190402-Tin0102720 ]', '190402-Tin0102720.part1.rar'],
    ['a code in the stem alone', '', '190402-Tin0102720.part1.rar'],
    ['a nickname over packaging', 'Skipper', 'data.part1.rar'],
    ['a nickname over tracks', 'Skipper', '01 - Wick.mp3'],
    ['a nickname over a name without an extension', 'Skipper', RANDOM],
  ])('is doubtful if it is %s', (_, label, file) => {
    expect(read(label, file)).toMatchObject({ doubtful: true, name: expect.any(String) });
  });

  test.each([
    [FILM, `${RANDOM}.part1.rar`],
    ['Tin Lantern (2019)', `${RANDOM}.part1.rar`],
    ['Tin Lantern S02', `${RANDOM}.part1.rar`],
    ['Tin Lantern 2019', 'tl.2019.1080p-elk.rar'],
    ['The Elk Trilogy 2021 1080p', `${FILM}.mkv`],
    ['Ida Brook 2017-2021 1080p', `${FILM}.mkv`],
    ['Wax Garden Season 2 720p', 'WG.S02E01.720p.mkv'],
    ['Tin Lantern', 'tin.lantern.part1.rar'],
    ['Ida Brook - Wax Garden', '01 - Wick.mp3'],
    ['A shelf of cookery books', 'Ida Brook - Soups (2004).pdf'],
  ])('%s is believed over %s', (label, file) => {
    expect(read(label, file)).toMatchObject({ doubtful: false, name: label });
  });

  test.each([
    ['Skipper', FILM],
    ['Elk Cinema 1080p', FILM],
    ['Best of 2019', FILM],
    ['Elk 1080p Films 2024', FILM],
    ['best.of.films-crew', FILM],
    ['Tin Lantern', FILM],
    ['we share because we care', 'Ida Brook - Wax Garden (2014)'],
    ['190402-Tin0102720', FILM],
    ['Best Films 2019 1080p', FILM],
    ['Lossless FLAC Heaven', 'Ida Brook - Wax Garden (2014)'],
    ['Elk Waxworks', 'Ida Brook - Tin Lantern Waxworks'],
  ])('%s says less than the stem %s', (label, stem) => {
    expect(read(label, `${stem}.part1.rar`)).toMatchObject({ doubtful: false, name: stem, labelTitle: label });
  });

  test.each([RANDOM, FILM, 'Ida Brook - Wax Garden (2014)', 'Ida Brook - Wax Garden'])(
    'that is only a claim does not key %s',
    (stem) => {
      const keys = ['Skipper', 'we share because we care', BOAST, ''].flatMap((label) =>
        ['par2', 'part1.rar', 'nfo'].map((end) => read(label, `${stem}.${end}`).key),
      );
      expect(new Set(keys).size).toBe(1);
    },
  );

  test.each([
    ['Best of 2019', FILM, '[2/9] '],
    ['Best of 2019', RANDOM, ''],
    ['Crew 420', RANDOM, ''],
  ])('with a number, %s, does not key %s %s', (label, stem, counter) => {
    expect(read(label, `${stem}.part1.rar`, counter).key).toBe(read('', `${stem}.part1.rar`, counter).key);
  });

  test.each([
    ['Skipper', RANDOM, '[2/9] '],
    ['Skipper', RANDOM, ''],
    ['Skipper', 'x7Kq2mZp.part1.rar', ''],
    ['Skipper', 'Ida Brook - Wax Garden.epub', '[2/9] '],
  ])('%s does not key %s %s', (label, file, counter) => {
    expect(read(label, file, counter).key).toBe(read('', file, counter).key);
  });

  test('that is random keys random stems only under a counter', () => {
    const keys = (counter: string) =>
      new Set([RANDOM, 'q7Lm2XcV9tRb4NzK'].map((stem) => read('x7Kq2mZp4T', `${stem}.part1.rar`, counter).key)).size;
    expect([keys('[1/9] '), keys('')]).toEqual([1, 2]);
  });

  test('of several words keys its clips', () => {
    expect(read('Summer Clips', 'Ida Brook - Wick.mp4').key).toBe('summer clips');
  });

  test('of several words is all that holds together files without an extension or a counter', () => {
    expect(read('Tin Lantern', RANDOM, '').key).toBe('tin lantern');
  });

  test.each([RANDOM, '48213', 'Batch 117'])(
    'that is the id %s keys the files of one film, and not two films',
    (label) => {
      const keyOf = (file: string) => read(label, file).key;
      expect(keyOf(`${FILM}.CD1.rar`)).toBe(keyOf(`${FILM}.CD2.rar`));
      expect(keyOf(`${FILM}.mkv`)).not.toBe(keyOf('Wax.Garden.2020.720p-ELK.mkv'));
      expect(keyOf('Tin.Lantern.S01E01.720p-ELK.mkv')).toBe(keyOf('notes.nfo'));
    },
  );

  test.each([
    `${FILM} by Skipper`,
    `${FILM} posted by Skipper`,
    `REPOST ${FILM}`,
    `${FILM} *REPOST*`,
    `As requested: ${FILM}`,
    `Elk Board | ${FILM}`,
  ])('%s is named by its title alone', (label) => expect(read(label, 'tin.rar').name).toBe(FILM));

  test.each(['(48.2M)', '48828K', '47,68 Mo', '4 blocks', 'CRC32: 1A2B3C4D', '14:03:22'])(
    'does not have %s',
    (fact) => {
      expect(readSubject(`Tin\u00a0Lantern [2/9] "tin.rar" ${fact} yEnc (1/9)`).label).toBe('Tin Lantern');
    },
  );

  test("that is a show's name keys a season under a counter, and no episode without one", () => {
    const keys = (counter: string) =>
      new Set([1, 2].map((n) => read('Tin Lantern', `Tin.Lantern.S01E0${n}.720p-ELK.mkv`, counter).key)).size;
    expect([keys('[1/9] '), keys('')]).toEqual([1, 2]);
  });
});

test('a file name that is written backwards is read forwards', () => {
  expect(read('', 'KLE-462x.yaRulB.p0801.9102.nretnaL.niT.part1.rar').name).toBe(FILM);
});

test.each(['en.srt', 'pt-BR.srt', 'German.forced.idx'])('subtitles that end in %s go with their video', (end) => {
  expect(read('', `${FILM}.${end}`).key).toBe(read('', `${FILM}.mkv`).key);
});

test.each([
  ['Ida Brook - Wax Garden (2014)/CD1/01 - Wick.flac', 'Ida Brook - Wax Garden (2014)'],
  [`${FILM}/BDMV/STREAM/00001.m2ts`, FILM],
  [`Films/${FILM}.mkv`, FILM],
])('the path %s is named %s', (path, name) => {
  expect(read('', path)).toMatchObject({ fileName: path, name, key: read('', `${name}.par2`).key });
});

describe('odd subjects', () => {
  test.each(['(3 of 9)', '( 3/9 )', '500000 [3/9]'])('count parts in yEnc %s', (counter) => {
    expect(readSubject(`[1/2] "tin.part2.rar" yEnc ${counter}`)).toMatchObject({ part: 3, parts: 9, fileTotal: 2 });
  });
  test.each([
    '“01 - Wick.mp3”',
    '"01 - Wick.mp3”',
    '“01 - Wick.mp3"',
    '”01 - Wick.mp3”',
    '„01 - Wick.mp3“',
    '«01 - Wick.mp3»',
    '»01 - Wick.mp3«',
    '‘01 - Wick.mp3’',
    "'01 - Wick.mp3'",
    '&#8220;01 - Wick.mp3&rdquo;',
    'â€œ01 - Wick.mp3â€',
  ])('quote a file name as %s', (quoted) => {
    const subject = (name: string) => readSubject(`Ida's “Wax” Garden (2014) ${name} yEnc (1/2)`);
    expect(subject(quoted)).toEqual(subject('"01 - Wick.mp3"'));
  });

  test.each(['"Wick “Live” Mix.mp3"', '“Wick “Live” Mix.mp3”', '"Wick “Live” Mix.mp3”'])(
    'keep the quotes within %s',
    (quoted) => {
      expect(readSubject(`Wax Garden ${quoted} yEnc (1/2)`)).toMatchObject({
        fileName: 'Wick “Live” Mix.mp3',
        label: 'Wax Garden',
      });
    },
  );

  test.each([
    'Tin Lantern (2019) (02-17) - "tin.part2.rar"',
    'Tin Lantern (2019) [2-17] "tin.part2.rar"',
    'Tin Lantern (2019) [02 – 17] "tin.part2.rar"',
    'Tin Lantern (2019) (02-17) - 45.2 MB - "tin.part2.rar"',
    'Tin Lantern (2019) [02_17] - tin.part2.rar',
    '(02-17) Tin Lantern (2019) - "tin.part2.rar"',
    'Tin Lantern (2019) "tin.part2.rar" [02~17]',
    'Tin Lantern (2019) {02/17} "tin.part2.rar"',
    'Tin Lantern (2019) [02\\17] "tin.part2.rar"',
    'Tin Lantern (2019) [02_of_17] "tin.part2.rar"',
    'Tin Lantern (2019) (2 sur 17) "tin.part2.rar"',
    'Tin Lantern (2019) (02/17) “tin.part2.rar”',
    '[ Tin Lantern (2019) ]-[tin.part2.rar]-[2_17] - ""',
  ])('count files in %s', (subject) => {
    expect(readSubject(`${subject} yEnc (1/9)`)).toMatchObject({
      fileName: 'tin.part2.rar',
      fileIndex: 2,
      fileTotal: 17,
      name: 'Tin Lantern (2019)',
    });
  });

  test.each([
    'Wax Garden (1999-2004)',
    'Wax Garden (24-96)',
    'Wax Garden Episodes (01-12)',
    'Wax Garden (1-3) Remastered',
  ])('count nothing in %s', (label) =>
    expect(read(label, 'wax.garden.rar', '')).toMatchObject({ fileTotal: null, label }),
  );

  test.each([
    '[Elk] Tin Lantern - 02 (1080p) [0A1B2C3D].mkv',
    '[Elk] Tin Lantern, Part Two - 02 [BD 720p][AAC].mkv.vol00+01.par2',
    '(Elk) Tin Lantern [2019].mkv',
    'Tin_Lantern_(2019)_[ELK].mkv',
  ])('show the unquoted name %s', (fileName) => {
    for (const subject of [`[010/108] - ${fileName}`, `${fileName} [010/108]`, `[tag]-[${fileName}]-[10/108] - ""`]) {
      expect(readSubject(`${subject} yEnc (1/9) 102400`)).toMatchObject({ fileName, fileIndex: 10, fileTotal: 108 });
    }
  });
});

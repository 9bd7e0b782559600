import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findPartCounter } from '../../lib/names/counters.ts';
import { readSubject } from '../../lib/names/subject.ts';
import { fuzzing } from '../support/fuzz.ts';

const SHOW = 'Moth.Parade.S02E05.1080p.WEB.H.264-KiLN';
const RANDOM = 'q7Lm2XcV9tRb4NzK';
const OTHER_RANDOM = 'Zt5wJ8uPd3GhY6sB';

const releaseOf = (subject: string): string => {
  const { fileTotal, key } = readSubject(subject);
  return `${fileTotal} ${key}`;
};

describe('the part counter', () => {
  test.each([
    ['"a.rar" yEnc (7/70)', '(7/70)'],
    ['(3/20) "a.rar" yEnc (007/070) 50000000 thanks', '(007/070)'],
    ['[1/445] "blob" (1/445)', '(1/445)'],
    ['a.rar (0/10) yEnc', '(0/10)'],
    ['"a.rar" yEnc [2/9]', '[2/9]'],
    ['"a.rar" yEnc (1/999999999)', '(1/999999999)'],
    ['"a.rar" yEnc (2/5) "enjoy"', '(2/5)'],
    ['"a.rar" yEnc (1/9999999999)', undefined],
    ['[1/9] (3/50) "a.rar" yEnc', '(3/50)'],
    ['(01/10) "a.nfo" yEnc', undefined],
    ['"Moths (1/2).nfo" yEnc', undefined],
    ['[1/9] (/3) (3/) ()', undefined],
  ])('in %s is %s', (subject, written) => {
    const counter = findPartCounter(subject);
    expect(counter ? subject.slice(counter.start, counter.end) : undefined).toBe(written);
    expect(counter ? [counter.part, counter.parts] : undefined).toEqual(written?.match(/\d+/g)?.map(Number));
  });
});

describe('file name, file counter and title', () => {
  test.each([
    `${SHOW} [03/20] - "x.rar" yEnc (7/70)`,
    `(${SHOW}) (03/20) "x.rar" - 1,25 GB - yEnc (7/70)`,
    `${SHOW} - File 03 of 20: "x.rar" yEnc (7/70) 50000000`,
    `${SHOW} [3 of 20] "x.rar" (7/70)`,
    `${SHOW} - 03/20 - x.rar yEnc (7/70)`,
    `${SHOW} "x.rar" 03 of 20 yEnc(7/70)`,
    `[03/20] - ${SHOW} - #34;x.rar#34; yEnc (7/70)`,
    `[4711]-[FULL]-[#a.b.moths@SomeNet]-[ ${SHOW} ]-[03/20] - "x.rar" yEnc (7/70)`,
    `<<<Nick>>><<<${SHOW}>>><Powered by example.org>< "x.rar" >< 03/20 (1,5 GB) >< 47,68 MB > yEnc (7/70)`,
    `www.example.org presents ${SHOW} (03/20] ""x.rar"" yEnc (7/70)`,
    `REPOST: [ ${SHOW} ] - [03/20] - "x.rar" yEnc (7/70) (7/70)`,
    `"${SHOW}" - [03/20] - x.rar yEnc (7/70)`,
  ])('%s', (subject) => {
    expect(readSubject(subject)).toMatchObject({
      fileName: 'x.rar',
      fileIndex: 3,
      fileTotal: 20,
      part: 7,
      parts: 70,
      binary: true,
      name: SHOW,
    });
  });

  test.each([
    ['Pale Tides - [03/12] - 01 - Some Track.flac yEnc (1/9)', '01 - Some Track.flac', 12, 'Pale Tides'],
    ['Pale Tides (24/192) [3/9] "a.flac" yEnc (1/9)', 'a.flac', 9, 'Pale Tides (24/192)'],
    ['Pale Tides Disc 1 of 2 (2012/13) "a.flac" yEnc (1/9)', 'a.flac', null, 'Pale Tides Disc 1 of 2 (2012/13)'],
    ['Pale Tides [1/2] - "Song (12" mix).mp3" yEnc (1/9)', 'Song (12" mix).mp3', 2, 'Pale Tides'],
    ['(Pale Tides - Live (1999) FLAC) [1/2] "a.flac" (1/9)', 'a.flac', 2, 'Pale Tides - Live (1999) FLAC'],
    ['Ann Other - Pale Tides.epub yEnc (1/2)', 'Ann Other - Pale Tides.epub', null, 'Ann Other - Pale Tides'],
    ['[1/2] "moth-kit-1.2.3-amd64.7z.001" (1/9)', 'moth-kit-1.2.3-amd64.7z.001', 2, 'moth-kit-1.2.3-amd64'],
    ['[1/2] "Pale.Tides.2019.FLAC.par2" (1/1)', 'Pale.Tides.2019.FLAC.par2', 2, 'Pale.Tides.2019.FLAC'],
    ['Тихая бухта [1/2] "a.mkv" (1/9)', 'a.mkv', 2, 'Тихая бухта'],
    [`Nick rules [1/2] "${SHOW}.rar" (1/9)`, `${SHOW}.rar`, 2, SHOW],
    [`[KiLN] [1/2] "${SHOW}.rar" (1/9)`, `${SHOW}.rar`, 2, SHOW],
    [`[tag]-[folder/${SHOW}.mkv]-[1/2] - "" yEnc (1/9)`, `${SHOW}.mkv`, 2, SHOW],
    [`Description [1/2] "${RANDOM}.rar" (1/9)`, `${RANDOM}.rar`, 2, null],
    [`example-board.info/.net [1/2] "${RANDOM}.rar" (1/9)`, `${RANDOM}.rar`, 2, null],
    ['As Req: Pale Tides (1999) [1/2] "a.rar" (1/9)', 'a.rar', 2, 'Pale Tides (1999)'],
    ['[1/2] "Nieuwe map (2).rar" (1/9)', 'Nieuwe map (2).rar', 2, null],
    ['[1/2] "B1_t03.mkv" (1/9)', 'B1_t03.mkv', 2, null],
    [`${RANDOM} yEnc (1/9)`, null, null, null],
  ])('%s', (subject, fileName, fileTotal, name) => {
    expect(readSubject(subject)).toMatchObject({ fileName, fileTotal, name, binary: true });
  });
});

test('a yEnc file without a part counter is one article', () => {
  expect(readSubject('(02/10) "a.nfo" yEnc')).toMatchObject({
    fileIndex: 2,
    fileTotal: 10,
    part: 1,
    parts: 1,
    binary: true,
  });
});

test.each(['', 'Re: lost parts (2/3) anyone?', 'What is yEnc?', 'Review of "Pale Tides" (1/2)', 'Who has "a.rar"?'])(
  '"%s" is no binary',
  (subject) => expect(readSubject(subject).binary).toBe(false),
);

describe('the key', () => {
  const suffixes = ['.mkv', '.mkv.par2', '.mkv.vol00+01.par2', '.nfo', '.part1.rar', '.r00', '.7z.002', '.002'];

  test.each<[string, (suffix: string, n: number) => string]>([
    ['no label', (suffix, n) => `[${n}/20] - "${SHOW}${suffix}" yEnc (1/9) ${n * 1234}`],
    ['no counter', (suffix) => `"${SHOW}${suffix}" yEnc (1/9)`],
    ['no quotes', (suffix) => `Pale Tides - Pale Tides${suffix} yEnc (1/9)`],
    ['sizes', (suffix, n) => `Pale Tides [${n}/20] ${n}MB "f${n}${suffix}" - ${n},50 kB - ${n}00 B yEnc ${n}99 (1/9)`],
    ['the file name as label', (suffix, n) => `${SHOW}${suffix} [${n}/20] - "${SHOW}${suffix}" yEnc (1/9)`],
    ['one file name as label', (suffix, n) => `Get ${SHOW}.mkv here [${n}/20] - "${SHOW}${suffix}" yEnc (1/9)`],
    ['tracks in the label', (_, n) => `Pale Tides - 0${n} Song.mp3 [${n}/20] - "0${n} Song.mp3" yEnc (1/9)`],
    ['a random label', (suffix, n) => `${RANDOM} [${n}/20] - "${OTHER_RANDOM}${n}${suffix}" yEnc (1/9)`],
    ['random names under a title', (suffix, n) => `${SHOW} [${n}/20] - "${RANDOM}${n}${suffix}" yEnc (1/9)`],
  ])('is one for an upload with %s', (_, subject) => {
    expect([...new Set(suffixes.map((suffix, i) => releaseOf(subject(suffix, i + 1))))]).toHaveLength(1);
  });

  test.each([
    ['[%]-[FULL]-[ Pale Tides ]-[1/9] - "a.rar" yEnc (1/9)', '4711', '4712'],
    ['Moth Parade % [1/9] - "a.rar" yEnc (1/9)', 'S01E01', 'S01E02'],
    ['Speed check % [1/9] - "a.rar" yEnc (1/9)', '100MB', '1GB'],
    ['Learning % [1/9] - "a.rar" yEnc (1/9)', 'C++', 'C#'],
    ['By req: [1/9] - "%.rar" yEnc (1/9)', 'Pale Tides', 'Moth Parade'],
    ['<www.example.org> [1/9] - "%.rar" yEnc (1/9)', 'Pale Tides', 'Moth Parade'],
    ['[1/9] - "%.rar" - Nickname yEnc (1/9)', 'Pale Tides', 'Moth Parade'],
    ['Charts 2012 [1/1] - "%.rar" yEnc (1/9)', 'Pale Tides', 'Moth Parade'],
    ['New books June 2013 - "Ann Other - % (epub).rar" yEnc (1/9)', 'Pale Tides', 'Moth Parade'],
    ['New comics 2014.3.30 - "% 033 (2014).cbz" yEnc (1/9)', 'Pale Tides', 'Moth Parade'],
    ['Nick rules [1/9] - "Moth.Parade.%.rar" yEnc (1/9)', 'S01E01', 'S01E02'],
    ['<NICK> [1/9] - "% (1999).rar" yEnc (1/9)', 'Pale Tides', 'Moth Parade'],
    ['Nickname [1/9] - "%.rar" yEnc (1/9)', RANDOM, OTHER_RANDOM],
    ['[1/9] - "%.rar" yEnc (1/9)', RANDOM, RANDOM.toUpperCase()],
  ])('tells %s apart by %s and %s', (subject, one, other) => {
    expect(releaseOf(subject.replace('%', one))).not.toBe(releaseOf(subject.replace('%', other)));
  });

  test('leaves the poster out only when long and random', () => {
    const anyPoster = (stem: string): boolean => readSubject(`[1/9] "${stem}.rar" (1/9)`).anyPoster;
    expect([RANDOM, 'xQ7k2Zp9', SHOW, 'archive'].map(anyPoster)).toEqual([true, false, false, false]);
  });
});

describe('any subject', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ...'"()[]<>/.-_ \t\n'.split(''),
      ' - ',
      ' yEnc ',
      '(1/2)',
      '[03/20]',
      ' of ',
      '.rar',
      '.par2',
      '.001',
      '1,5 MB',
    ),
    fc.constantFrom('www.example.org', 'Re: ', SHOW, RANDOM),
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.nat().map(String),
  );
  const text = fc.array(piece, { maxLength: 24, size: 'max' }).map((pieces) => pieces.join(''));

  test('reads the same whatever its part number', () => {
    const property = fc.property(text, fc.nat(999_999_999), (head, part) => {
      const subject = readSubject(`${head} (${part}/70) 1234`);
      expect(subject).toEqual({ ...readSubject(`${head} (1/70) 1234`), part, parts: 70 });
    });
    fc.assert(property, fuzzing);
  });

  test('gives fields that can be stored, however long it is', () => {
    const property = fc.property(text, fc.constantFrom(1, 1, 1, 500), (unit, times) => {
      const { key, label, name, fileName, fileTotal } = readSubject(unit.repeat(times));
      expect(key.length).toBeLessThan(2000);
      expect([key, label, name, fileName].join('')).not.toMatch(/[\t\n\p{Surrogate}]/u);
      expect([name, fileName]).not.toContain('');
      expect(fileTotal ?? 0).toBeLessThan(2 ** 31);
    });
    fc.assert(property, fuzzing);
  });
});

import { describe, expect, test } from 'vitest';
import { readContents } from '../../lib/formats/contents.ts';
import { bytes, FILM, fixture, flipByte, NOTES, u16, u32 } from './samples.ts';
import { rar4, rar4Block, rar4File, rar5, rar5File } from './writers.ts';

const LARGE = { name: 'Tides.2031.iso', size: 5 * 2 ** 32 + 17 };

describe.each([
  {
    format: 'rar4',
    whole: rar4([
      rar4File('CMT', 11, { type: 0x7a }),
      rar4File(FILM.name.replace('/', '\\'), FILM.size),
      rar4File('Harbour', 0, { flags: 0xe0 }),
      rar4File(NOTES.name, NOTES.size, { flags: 0x200 }),
      rar4File(LARGE.name, LARGE.size),
    ]),
    first: rar4([rar4File('a.mkv', 99)], { mainFlags: 0x111, endFlags: 1 }),
    numbered: rar4([rar4File('a.mkv', 99)], { mainFlags: 0x11 }),
    continued: rar4([rar4File('a.mkv', 99, { flags: 0x01 })], { mainFlags: 0x01 }),
    unknownSize: rar4([rar4File('a.mkv', 0xffffffff)]),
    encryptedData: rar4([rar4File('a.mkv', 99), rar4File('b.mkv', 99, { flags: 0x04 })]),
    encryptedHeaders: rar4([Buffer.alloc(40, 0xa7)], { mainFlags: 0x80 }),
  },
  {
    format: 'rar5',
    whole: rar5([
      rar5File('CMT', 11, { type: 3 }),
      rar5File(FILM.name, FILM.size),
      rar5File('Harbour', 0, { fileFlags: 0x01 }),
      rar5File(NOTES.name, NOTES.size),
      rar5File(LARGE.name, LARGE.size),
    ]),
    first: rar5([rar5File('a.mkv', 99)], { main: bytes(1, 0, 1), endFlags: 1 }),
    numbered: rar5([rar5File('a.mkv', 99)], { main: bytes(1, 0, 3, 1) }),
    continued: rar5([rar5File('a.mkv', 99, { flags: 0x08 })]),
    unknownSize: rar5([rar5File('a.mkv', 99, { fileFlags: 0x08 })]),
    // The encryption record follows one of another type.
    encryptedData: rar5([rar5File('a.mkv', 99), rar5File('b.mkv', 99, { extra: bytes(2, 3, 0, 3, 1, 0, 0) })]),
    encryptedHeaders: rar5([Buffer.alloc(40, 0xa7)], { main: bytes(4, 0, 0, 0, 15, Buffer.alloc(16)) }),
  },
])('$format', (archives) => {
  const { whole } = archives;

  test('lists files, but not directories or comments', () => {
    expect(readContents(whole)).toEqual({
      kind: 'rar',
      encrypted: 'none',
      storedBytes: 21_474_856_789,
      files: [FILM, NOTES, LARGE],
      complete: true,
      laterVolume: false,
    });
  });

  test('lists a file whose data is cut off', () => {
    const head = whole.subarray(0, whole.indexOf('.mkv') + 6);
    expect(readContents(head)).toMatchObject({ files: [FILM], complete: false });
  });

  test('stops at a header that fails its CRC', () => {
    expect(readContents(flipByte(whole, whole.indexOf('.txt')))).toMatchObject({ files: [FILM], complete: false });
  });

  test('tells the first volume from later ones, and calls no volume complete', () => {
    expect(readContents(archives.first)).toMatchObject({ laterVolume: false, complete: false });
    expect(readContents(archives.numbered)).toMatchObject({ laterVolume: true, complete: false });
    expect(readContents(archives.continued)).toMatchObject({ laterVolume: true, complete: false });
  });

  test('gives 0 for an unknown size', () => {
    expect(readContents(archives.unknownSize).files).toEqual([{ name: 'a.mkv', size: 0 }]);
  });

  test('reports encryption', () => {
    expect(readContents(archives.encryptedData)).toMatchObject({ encrypted: 'data', files: { length: 2 } });
    expect(readContents(archives.encryptedHeaders)).toMatchObject({ encrypted: 'headers', files: [] });
  });

  test('is found behind a self-extractor, but not inside any other file', () => {
    const code = bytes('...Rar!\x1a\x07\0...Rar!\x1a\x07\x01\0...');
    expect(readContents(bytes('MZ', code, whole, fixture('plain-header.7z')))).toEqual(readContents(whole));
    expect(readContents(bytes('MZ', code)).kind).toBe('other');
    expect(readContents(bytes('ustar', code, whole)).kind).toBe('other');
  });
});

test('rar4: expands a packed Unicode name', () => {
  // Page 04; a byte in that page, two bytes, a plain byte, a shifted run of 2; then a plain run of 4.
  const name = bytes('??-ab.mkv\0', 0x04, 0b01_10_00_11, 0x1c, u16(0x6e2f), '-', 0x80, 0xcf, 0b11_000000, 2);
  expect(readContents(rar4([rar4File(name, 9, { flags: 0x200 })])).files).toEqual([{ name: 'М港-аб.mkv', size: 9 }]);
});

test('rar4: steps over the blocks of RAR 2, and drops a version suffix', () => {
  const recovery = bytes(rar4Block(0x78, 0x8000, u32(3)), 'abc');
  const archive = rar4([recovery, rar4File('a.mkv;2', 9, { flags: 0x800 })]);
  expect(readContents(archive).files).toEqual([{ name: 'a.mkv', size: 9 }]);
});

test('rar5: restores a Unix name that was not Unicode', () => {
  expect(readContents(rar5([rar5File('\ufffeF\ue0fc\ue0dfe.txt', 9)])).files).toEqual([{ name: 'Füße.txt', size: 9 }]);
});

test('a name too long for any file system ends the list', () => {
  expect(readContents(rar5([rar5File('a'.repeat(10_000), 9)]))).toMatchObject({ files: [], complete: false });
});

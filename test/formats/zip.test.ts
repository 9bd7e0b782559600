import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readContents } from '../../lib/formats/contents.ts';
import { bytes, FILM, fixture, HARBOUR, NOTES, sortedFiles, u16, u32, u64 } from './samples.ts';
import { zipLocalHeader } from './writers.ts';

const PLAIN = fixture('plain.zip');

function withoutDirectory(zip: Buffer): Buffer {
  return zip.subarray(0, zip.indexOf('PK\x01\x02'));
}

describe.each([
  ['plain.zip', 'none'],
  ['zip64.zip', 'none'],
  ['encrypted.zip', 'data'],
  ['aes.zip', 'data'],
])('%s', (name, encrypted) => {
  test.each([
    ['whole', fixture(name), true],
    ['from its local headers', withoutDirectory(fixture(name)), false],
    ['behind a self-extractor', bytes('MZ program', fixture(name)), true],
    ['with padding after it', bytes(fixture(name), Buffer.alloc(100)), true],
  ])('is listed %s', (_, zip, complete) => {
    const contents = readContents(zip);
    expect(contents).toMatchObject({ kind: 'zip', encrypted, complete, laterVolume: false });
    expect(sortedFiles(contents)).toEqual(HARBOUR);
  });
});

test('the head of a streamed zip is read from descriptor to descriptor', () => {
  const zip = fixture('streamed.zip');
  expect(readContents(zip)).toMatchObject({ files: [FILM, NOTES], complete: true });
  expect(readContents(withoutDirectory(zip))).toMatchObject({ files: [FILM, NOTES], complete: false });
});

test('steps over a streamed directory, and gives a streamed file no size', () => {
  const directory = bytes(zipLocalHeader('a/', { flags: 0x08 }), 3, 0, 'PK\x07\x08', u32(0), u32(2), u32(0));
  const head = bytes(directory, zipLocalHeader('a/b.mkv', { flags: 0x08 }), 'data');
  expect(readContents(head)).toMatchObject({ files: [{ name: 'a/b.mkv', size: 0 }], complete: false });
});

test('a zip stored inside a zip does not lend it its directory', () => {
  const nested = fixture('nested.zip');
  const head = nested.subarray(0, nested.indexOf(PLAIN) + PLAIN.length);
  expect(readContents(head)).toMatchObject({ files: [{ name: 'plain.zip', size: PLAIN.length }], complete: false });
});

test('a zip stored inside another file does not make that a zip', () => {
  expect(readContents(bytes('ustar', PLAIN, Buffer.alloc(100))).kind).toBe('other');
});

test('reads the first and last segments of a split zip', () => {
  const files = [{ name: 'Tides.bin', size: 65_600 }];
  expect(readContents(fixture('split-first.zip'))).toMatchObject({ files, complete: false, laterVolume: false });
  expect(readContents(fixture('split-last.zip'))).toMatchObject({ files, complete: true, laterVolume: true });
  expect(readContents(PLAIN.subarray(10))).toMatchObject({ kind: 'zip', complete: true, laterVolume: true });
});

test('reads a size above 4 GiB', () => {
  const extra = bytes(u16(1), u16(16), u64(2 ** 33), u64(2 ** 32));
  const head = zipLocalHeader('a.iso', { size: 0xffffffff, extra });
  expect(readContents(head).files).toEqual([{ name: 'a.iso', size: 2 ** 33 }]);
});

test('takes the Unicode path, unless the entry was renamed since', () => {
  const extra = bytes(u16(0x7075), u16(12), 1, u32(crc32('_.txt')), '港.txt');
  expect(readContents(zipLocalHeader('_.txt', { extra })).files[0]?.name).toBe('港.txt');
  expect(readContents(zipLocalHeader('b.txt', { extra })).files[0]?.name).toBe('b.txt');
});

test('does not list the made-up names of a zip whose directory is encrypted', () => {
  expect(readContents(zipLocalHeader('1', { flags: 0x2041 }))).toMatchObject({ encrypted: 'headers', files: [] });
});

test('an empty zip is complete', () => {
  expect(readContents(bytes('PK\x05\x06', Buffer.alloc(18)))).toMatchObject({ kind: 'zip', files: [], complete: true });
});

import { describe, expect, test } from 'vitest';
import { readContents, readSevenZipTail } from '../../lib/formats/contents.ts';
import { bytes, fixture, flipByte, HARBOUR, sortedFiles, u32 } from './samples.ts';
import { endHeaderOf, LZMA2_CODER, sevenZip, sevenZipWithPackedHeader } from './writers.ts';

const UNLISTED = { kind: '7z', files: [], complete: false };
const PLAIN = fixture('plain-header.7z');
const PLAIN_HEADER = endHeaderOf(PLAIN);
const COPY_CODER = bytes(0x01, 0x00);

describe.each([
  ['a plain header', PLAIN, 'none'],
  ['a copied header', sevenZipWithPackedHeader(PLAIN_HEADER, COPY_CODER, PLAIN_HEADER.length), 'none'],
  ['an LZMA header', fixture('lzma-header.7z'), 'none'],
  ['an LZMA2 header', sevenZipWithPackedHeader(fixture('header.lzma2'), LZMA2_CODER, PLAIN_HEADER.length), 'none'],
  ['several folders of several coders', fixture('many-coders.7z'), 'none'],
  ['encrypted data', fixture('encrypted-data.7z'), 'data'],
])('a 7z with %s', (_, archive, encrypted) => {
  const { archiveSize, ...contents } = readContents(archive);

  test('is listed', () => {
    expect(contents).toMatchObject({ kind: '7z', encrypted, complete: true });
    expect(sortedFiles(contents)).toEqual(HARBOUR);
    expect(archiveSize).toBe(archive.length);
  });

  test('shows only its size in its head', () => {
    expect(readContents(archive.subarray(0, 40))).toMatchObject({ ...UNLISTED, archiveSize });
  });

  test('is listed from its tail', () => {
    expect(readSevenZipTail(archive.subarray(32))).toEqual(contents);
  });

  test('states there how much lies before', () => {
    expect(contents.storedBytes).toBeGreaterThan(0);
    expect(contents.storedBytes).toBeLessThan(archive.length);
  });

  test('asks for more until its tail is long enough', () => {
    for (let length = 1; length < 200; length++) {
      expect(['short', contents]).toContainEqual(readSevenZipTail(archive.subarray(-length)));
    }
  });

  test('is found behind a self-extractor', () => {
    expect(readContents(bytes('MZ', archive))).toEqual({ ...contents, archiveSize: archive.length + 2 });
  });
});

test('an encrypted header is reported without the bytes that it points to', () => {
  const archive = fixture('encrypted-header.7z');
  expect(readContents(archive)).toMatchObject({ ...UNLISTED, encrypted: 'headers' });
  expect(readSevenZipTail(endHeaderOf(archive))).toMatchObject({ encrypted: 'headers' });
});

test('a tail that starts inside a long plain header is short', () => {
  const archive = fixture('long-header.7z');
  expect(readSevenZipTail(archive.subarray(-2000))).toBe('short');
  expect(readSevenZipTail(archive.subarray(32))).toMatchObject({ files: { length: 100 } });
});

test.each([
  ['text', Buffer.from('The end.')],
  ['zeros', Buffer.alloc(1000)],
  ['padding that spells an empty listing', bytes(Buffer.alloc(1000), 1, 2, 0x40, 20, Buffer.alloc(22))],
  ['a zip', fixture('plain.zip')],
])('%s is not the tail of a 7z', (_, tail) => {
  expect(readSevenZipTail(tail)).toBeNull();
});

test('an entry that deletes a file is not a file', () => {
  expect(readContents(fixture('anti-item.7z')).files).toEqual([{ name: 'Harbour/new.nfo', size: 0 }]);
});

test('an empty 7z is complete', () => {
  expect(readContents(sevenZip(bytes(), bytes()))).toMatchObject({ files: [], complete: true, archiveSize: 32 });
});

test('a header that fails its CRC is not believed', () => {
  const packed = fixture('lzma-header.7z');
  expect(readContents(flipByte(PLAIN, PLAIN.indexOf('m\0k\0v')))).toMatchObject(UNLISTED);
  expect(readSevenZipTail(flipByte(packed, packed.length - 60))).toMatchObject(UNLISTED);
  expect(readContents(flipByte(PLAIN, 13))).not.toHaveProperty('archiveSize');
});

test.each([
  ['a terabyte of header', 0x5d, 2 ** 40],
  ['the largest tables', 44, 100],
  ['settings that the decoder misreads', 0xb9, 100],
])('refuses LZMA with %s', (_, model, size) => {
  const coder = bytes(0x23, 3, 1, 1, 5, model, u32(0x7fffffff));
  expect(readContents(sevenZipWithPackedHeader(Buffer.alloc(20), coder, size))).toMatchObject(UNLISTED);
});

test.each([
  ['four billion files', bytes(1, 5, 0xf0, u32(0xffffffff), 0, 0)],
  ['names that lie outside the header', bytes(1, 5, 1, 0x0e, 1, 0x80, 0x11, 2, 1, 0, 0, 0)],
])('refuses %s', (_, header) => {
  expect(readContents(sevenZip(bytes(), header))).toMatchObject(UNLISTED);
});

import { readFileSync } from 'node:fs';
import { crc32, deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { noise, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { readContents, readStoredSevenZipTail } from '../../lib/formats/contents.ts';
import { bytes, fixture, u32, u64 } from './samples.ts';
import { sevenZip, zipLocalHeader } from './writers.ts';

const film = { name: 'film.mkv', data: noise('film', 9000) };
const [locked] = rarSet('inner', [film], 1, { encryptedHeaders: true });
const inRar = (entry) => rarSet('outer', [entry], 1)[0]!;

function inZip(data: Buffer, method = 0) {
  const header = zipLocalHeader('inner.rar', { size: data.length });
  header.writeUInt16LE(method, 8);
  return bytes(header, data);
}

test.each([
  ['a rar', inRar(locked).data],
  ['a zip', inZip(locked!.data)],
  ['a deflated zip', inZip(deflateRawSync(locked!.data), 8)],
  ['a 7z', sevenZipSet('outer', [locked!], 1)[0]!.data],
  ['a 7z that could not compress it', sevenZip(bytes(1, 0x23, 0x28, locked!.data), bytes(1, 0))],
])('the head of %s shows the archive inside it', (_, outer) => {
  expect(readContents(outer.subarray(0, 2000))).toMatchObject({
    encrypted: 'none',
    inner: { contents: { kind: 'rar', encrypted: 'headers' } },
  });
});

test.each(['lzma', 'lzma2'])('so does the head of a 7z that has packed it with %s', (method) => {
  expect(readContents(fixture(`nested-${method}.7z`).subarray(0, -100))).toMatchObject({
    inner: { contents: { kind: 'zip', encrypted: 'data' } },
  });
});

test.each(['stored', 'lzma2'])('and of a %s 7z that has it behind another file', (method) => {
  expect(readContents(fixture(`behind-${method}.7z`).subarray(0, -300))).toMatchObject({
    inner: { contents: { kind: 'zip', encrypted: 'data' } },
  });
});

test('but not where that archive is little of the 7z', () => {
  const entries = [
    { name: 'a.txt', data: bytes('notes') },
    { name: 'b.zip', data: fixture('encrypted.zip') },
  ];
  const [outer] = sevenZipSet('outer', [...entries, { ...film, data: noise('film', 200_000) }], 1);
  expect(readContents(outer!.data.subarray(0, 20_000)).inner).toBeUndefined();
});

test('even where it lies beyond what is unpacked', () => {
  // Zeros unpack to zeros. LZMA2 leaves what it cannot shrink as it is.
  const chunks = bytes(Buffer.alloc(20_000), locked!.data);
  expect(readContents(sevenZip(chunks, bytes(1, 0))).inner).toMatchObject({ contents: { encrypted: 'headers' } });
});

test('an archive behind the first file does not get its name', () => {
  const nameIn = (...entries) => readContents(sevenZipSet('outer', entries, 1)[0]!.data).inner!.name;
  expect([nameIn(locked), nameIn({ name: 'a.txt', data: bytes('notes') }, locked)]).toEqual([locked!.name, '']);
});

test("a rar's entry is not searched: a disc image that holds an archive is not that archive", () => {
  expect(readContents(inRar({ name: 'a.iso', data: bytes('disc', locked!.data) }).data).inner).toBeUndefined();
});

test("a zip's entries are read once, and not searched for further zips", () => {
  const small = bytes('notes', inZip(zipLocalHeader('large.mkv', { size: 1e9 })));
  const [outer] = sevenZipSet('outer', [{ name: 'a.bin', data: small }, film], 1);
  expect(readContents(outer!.data.subarray(0, 2000)).inner).toBeUndefined();
});

test.each([
  ['a locked zip that goes on', fixture('behind-stored.7z').subarray(32, -300), { kind: 'zip', encrypted: 'data' }],
  ['a small one among its code', bytes(fixture('encrypted.zip'), film.data), { kind: 'other', isProgram: true }],
  ['an open one', inZip(film.data).subarray(0, 2000), { kind: 'other', isProgram: true }],
  ["a zip's signature in its code", bytes('PK\x03\x04', Buffer.alloc(2000, 1)), { kind: 'other', isProgram: true }],
  ['one without a name', zipLocalHeader('', { flags: 1 }), { kind: 'other' }],
  ['one with too long a name', zipLocalHeader('x'.repeat(600), { flags: 1 }), { kind: 'other' }],
])('the head of a program with %s', (_, data, expected) => {
  expect(readContents(bytes('MZ', noise('code', 500), data))).toMatchObject(expected);
});

test('and that of a streamed zip, behind a small file', () => {
  const notes = bytes(zipLocalHeader('a.nfo', { flags: 0x08 }), 'notes', 'PK\x07\x08', u32(0), u64(5), u64(5));
  expect(readContents(bytes(notes, zipLocalHeader('inner.rar', { flags: 0x08 }), locked!.data))).toMatchObject({
    files: [{ size: 5 }, { size: 0 }],
    inner: { contents: { encrypted: 'headers' } },
  });
});

test.each([
  ['encrypted-data.7z', true],
  ['encrypted-header.7z', true],
  ['lzma-header.7z', false],
  ['many-coders.7z', false],
  ['nested-lzma.7z', false],
  ['bzip2.7z', false],
  ['stored.7z', false],
])('whether the data of %s looks encrypted', (name, looksEncrypted) => {
  expect(readContents(fixture(name).subarray(0, -10))).toMatchObject({ looksEncrypted });
});

test.each([
  ['encrypted-header.7z', true],
  ['lzma-header.7z', false],
  ['plain-header.7z', false],
])('whether %s states the lengths of a cipher', (name, hasCipherLengths) => {
  expect(readContents(fixture(name).subarray(0, -10))).toMatchObject({ hasCipherLengths });
});

/** A real 7z's start header, made to say where its end header lies and how long that is. */
function startHeader(offset: number, size?: number) {
  const start = fixture('encrypted-data.7z').subarray(0, 32);
  start.writeUInt32LE(offset, 12);
  if (size) start.writeUInt32LE(size, 20);
  start.writeUInt32LE(crc32(start.subarray(12)), 8);
  return start;
}

test.each([
  ['fills its blocks', 100_000, 35, true],
  ['has room for a cipher in its end header', 100_001, 50, true],
  ['does neither', 100_001, 35, false],
])('a 7z that %s', (_, offset, size, hasCipherLengths) => {
  expect(readContents(startHeader(offset, size))).toMatchObject({ hasCipherLengths });
});

const packets = (...lead: number[]) =>
  bytes(...Array.from({ length: 9 }, (_, n) => bytes(...lead, 0x47, noise(`packet ${n}`, 187))));

test.each([
  ['a cipher', true, noise('cipher', 8000)],
  ['a cipher that opens as a stored chunk does', true, bytes(1, noise('cipher', 8000))],
  ['deflated text', false, deflateRawSync(noise('text', 8000).toString('hex'))],
  ['a Matroska file', false, bytes(0x1a, 0x45, 0xdf, 0xa3, film.data)],
  ['a recording', false, packets()],
  ['a recording with times', false, packets(9, 8, 7, 6)],
  ['an mp3 without a tag', false, bytes(0xff, 0xfb, 0x90, 0x64, film.data)],
  ['a rar', false, inRar(film).data],
  ['any file with a few small numbers', false, bytes(0x66, film.data.subarray(0, 900), u32(7), film.data)],
])('whether %s in a 7z looks encrypted: %s', (_, looksEncrypted, data) => {
  expect(readContents(bytes(startHeader(100_000), data))).toMatchObject({ looksEncrypted });
});

test('a rar says how much it stores uncompressed', () => {
  expect(readContents(inRar(film).data).storedBytes).toBe(film.data.length);
});

test('a video that a zip has deflated shows its Title', () => {
  const video = readFileSync(new URL('../fixtures/matroska/titled.mkv', import.meta.url));
  expect(readContents(inZip(deflateRawSync(video), 8)).videoTitle).toBe(readContents(video).videoTitle!);
});

test('only the largest entry is looked into', () => {
  const larger = { ...film, data: noise('larger', 20_000) };
  expect(readContents(rarSet('outer', [locked!, larger], 1)[0]!.data).inner).toBeUndefined();
});

test('archives are looked into three deep, and no further', () => {
  let outer = locked!;
  for (let depth = 0; depth < 50; depth++) outer = inRar(outer);
  const third = readContents(outer.data).inner!.contents.inner!.contents.inner!.contents;
  expect([third.kind, third.inner]).toEqual(['rar', undefined]);
});

test('an entry that inflates without end is not followed', () => {
  expect(
    readContents(inZip(deflateRawSync(bytes(locked!.data.subarray(0, 100), Buffer.alloc(5e6))), 8)).inner,
  ).toBeUndefined();
});

test.each([
  ['encrypted-header.7z', 'headers'],
  ['encrypted-data.7z', 'data'],
  ['lzma-header.7z', 'none'],
  ['plain-header.7z', 'none'],
])('the end of a rar shows the listing of %s inside it', (name, encrypted) => {
  expect(readStoredSevenZipTail(inRar({ name, data: fixture(name) }).data)).toMatchObject({ kind: '7z', encrypted });
});

test('a 7z is not stored inside itself', () => {
  expect(readStoredSevenZipTail(fixture('plain-header.7z'))).toBeNull();
});

import { deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { noise, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { readContents, readStoredSevenZipTail } from '../../lib/formats/contents.ts';
import { bytes, fixture } from './samples.ts';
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
  expect(readContents(inZip(deflateRawSync(bytes(locked!.data, Buffer.alloc(5e6))), 8)).inner).toBeUndefined();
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

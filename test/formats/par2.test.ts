import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { readContents, readPar2Piece } from '../../lib/formats/contents.ts';
import { bytes, FILM, fixture, flipByte, NOTES, sortedFiles, u64 } from './samples.ts';
import { par2Packet } from './writers.ts';

const INDEX = fixture('index.par2');
const VOLUME = fixture('volume.par2');
const SET_ID = INDEX.subarray(32, 48);
const FILE_ID = Buffer.alloc(16, 7);

function description(name: string, size: number | bigint = 5, setId = SET_ID): Buffer {
  return par2Packet(setId, 'FileDesc', bytes(FILE_ID, Buffer.alloc(32), u64(size), name));
}

test.each([
  ['an index', INDEX],
  ['a recovery volume', VOLUME],
  ['repeated packets with rubbish between them', bytes(INDEX, 'PAR2\0PKT rubbish', VOLUME)],
  ['a file with a packet of another set', bytes(INDEX, description('other.bin', 5, Buffer.alloc(16)))],
])('lists the set in %s', (_, file) => {
  const contents = readContents(file);
  expect(contents).toMatchObject({ kind: 'par2', complete: true, par2: { setId: SET_ID, fileCount: 2 } });
  expect(sortedFiles(contents)).toEqual([NOTES, FILM]);
});

test("gives the MD5 of each file's first 16 KiB", () => {
  const hash = createHash('md5').update(Buffer.alloc(16_384, 'Harbour Lights\n')).digest();
  expect(readContents(INDEX).par2?.files).toContainEqual(expect.objectContaining({ ...FILM, hash }));
});

test('a volume cut inside its first slice still names its set', () => {
  expect(readContents(VOLUME.subarray(0, 1000))).toMatchObject({
    complete: false,
    par2: { setId: SET_ID, fileCount: null, files: [] },
  });
});

test('gives the slice size, by the Main packet or by the length of a slice', () => {
  expect([INDEX, VOLUME.subarray(0, 1000)].map((head) => readContents(head).par2?.sliceSize)).toEqual([2048, 2048]);
  expect(readContents(description('a.bin')).par2?.sliceSize).toBeNull();
});

test('drops a damaged packet and keeps the others', () => {
  const damaged = flipByte(INDEX, INDEX.indexOf('Lights'));
  expect(readContents(damaged)).toMatchObject({ files: [NOTES], complete: false, par2: { fileCount: 2 } });
});

test('a damaged length does not hide the packets after it', () => {
  expect(sortedFiles(readContents(flipByte(VOLUME, 11)))).toEqual([NOTES, FILM]);
});

test('finds whole packets in a later article', () => {
  expect(readPar2Piece(VOLUME.subarray(1001))).toEqual(readContents(INDEX));
  expect(readPar2Piece(VOLUME.subarray(0, 1000))).toBeNull();
});

test('prefers the Unicode name, wherever its packet lies', () => {
  const unicode = par2Packet(SET_ID, 'UniFileN', bytes(FILE_ID, Buffer.from('港\\灯.mkv', 'utf16le')));
  expect(readContents(bytes(unicode, description('_.mkv'))).files).toEqual([{ name: '港/灯.mkv', size: 5 }]);
});

test('leaves out a folder, and does not believe an impossible size', () => {
  expect(readContents(description('extras/', 0)).files).toEqual([]);
  expect(readContents(description('a.bin', 2n ** 63n)).files).toEqual([{ name: 'a.bin', size: 0 }]);
});

test('stops hashing when damaged packets overlap many times over', () => {
  const overlapping = Array.from({ length: 100 }, () => bytes('PAR2\0PKT', u64(1000), Buffer.alloc(48)));
  expect(readPar2Piece(bytes(...overlapping, INDEX))).toBeNull();
});

// Damages sound files at random. Checksums would turn most damage away at the door, so each format is also given
// damaged headers under true checksums.
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Contents, readContents, readPar2Piece, readSevenZipTail } from '../../lib/formats/contents.ts';
import { decodeYenc } from '../../lib/formats/yenc.ts';
import { bytes, fixture } from '../formats/samples.ts';
import * as write from '../formats/writers.ts';
import { fuzzing } from '../support/fuzz.ts';

const UNCLEAN = /[\x00-\x1f\x7f-\x9f\p{Surrogate}]/u;

const edit = fc.record({
  at: fc.noBias(fc.nat()),
  removed: fc.oneof(fc.constant(null), fc.nat(8), fc.nat(4000)),
  inserted: fc.array(fc.oneof(fc.constantFrom(0, 1, 0x7f, 0x80, 0xff), fc.nat(255)), { maxLength: 8 }),
});

function damaged(...samples: Buffer[]): fc.Arbitrary<Buffer> {
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((file, { at, removed, inserted }) => {
      const offset = at % (file.length + 1);
      return bytes(file.subarray(0, offset), ...inserted, file.subarray(offset + (removed ?? inserted.length)));
    }, sample),
  );
}

function expectSane(contents: Contents | 'short' | null): void {
  if (contents === null || contents === 'short') return;
  for (const { name, size } of contents.files) {
    expect(name).not.toMatch(UNCLEAN);
    expect(Number.isSafeInteger(size) && size >= 0).toBe(true);
  }
  expect(Number.isSafeInteger(contents.archiveSize ?? 0)).toBe(true);
  if (contents.encrypted === 'headers') expect(contents.complete).toBe(false);
}

const PAR2 = ['index.par2', 'volume.par2'].map(fixture);
const ZIP = ['plain', 'zip64', 'aes', 'encrypted', 'streamed', 'nested'].map((name) => fixture(`${name}.zip`));
const PLAIN_HEADER = write.endHeaderOf(fixture('plain-header.7z'));
const SEVEN_ZIP = [
  ...['plain-header', 'lzma-header', 'many-coders', 'encrypted-header'].map((name) => fixture(`${name}.7z`)),
  write.sevenZipWithPackedHeader(fixture('header.lzma2'), write.LZMA2_CODER, PLAIN_HEADER.length),
];
const RAR = [
  write.rar4([write.rar4File('a.mkv', 2 ** 33), write.rar4File('CMT', 5, { type: 0x7a }), write.rar4File('b.nfo', 5)]),
  write.rar5([write.rar5File('a.mkv', 2 ** 33), write.rar5File('CMT', 5, { type: 3 }), write.rar5File('b.nfo', 5)]),
];

const par2Packets = fc
  .tuple(fc.constantFrom('Main', 'FileDesc', 'UniFileN'), damaged(bytes(Buffer.alloc(56), 'a.mkv')))
  .map(([type, body]) => write.par2Packet(Buffer.alloc(16), type, body));
const rar4Headers = fc
  .tuple(fc.nat(0xffff), damaged(write.rar4Fields(bytes('??-ab.mkv\0', 4, 0x63, 1, 2, 3, 4, 0x80, 5, 0xc0, 2), 9)))
  .map(([flags, fields]) => write.rar4([write.rar4Block(0x74, flags, fields)]));
const rar5Headers = damaged(write.rar5Header('a.mkv', 2 ** 33, { extra: bytes(2, 3, 0, 3, 1, 0, 0) })).map((header) =>
  write.rar5([write.rar5Block(header)]),
);
const sevenZipHeaders = fc.constantFrom(...SEVEN_ZIP).chain((archive) => {
  const header = write.endHeaderOf(archive);
  return damaged(header).map((changed) => write.sevenZip(archive.subarray(32, -header.length), changed));
});

test.each([
  ['par2', fc.oneof(damaged(...PAR2), par2Packets)],
  ['rar', fc.oneof(damaged(...RAR, ...RAR.map((archive) => bytes('MZ', archive))), rar4Headers, rar5Headers)],
  ['zip', damaged(...ZIP)],
  ['7z', fc.oneof(damaged(...SEVEN_ZIP), sevenZipHeaders)],
])('damaged %s gives clean names and possible sizes', (_, files) => {
  fc.assert(
    fc.property(files, (file) => {
      for (const read of [readContents, readPar2Piece, readSevenZipTail]) expectSane(read(file));
    }),
    fuzzing,
  );
});

test('a file cut anywhere lists only its own files, and is complete only with all of them', () => {
  fc.assert(
    fc.property(fc.constantFrom(...PAR2, ...RAR, ...ZIP, ...SEVEN_ZIP), fc.noBias(fc.nat()), (file, at) => {
      const all = readContents(file).files;
      const { files, complete } = readContents(file.subarray(0, at % file.length));
      expect(all).toEqual(expect.arrayContaining(files));
      if (complete) expect(files).toEqual(all);
    }),
    fuzzing,
  );
});

test('damaged yEnc that keeps its trailer is intact only with the true data', () => {
  const data = fixture('lzma-header.7z');
  const begin = ['=ybegin part=2 total=3 line=128 size=9000 name=a.7z', '=ypart begin=3001 end=4000'];
  const trailer = `=yend size=${data.length} part=2 pcrc32=${crc32(data).toString(16)}`;
  fc.assert(
    fc.property(damaged(write.article(...begin, write.yencLines(data), trailer, '.')), (article) => {
      const part = decodeYenc(article);
      if (!part) return;
      expect(part.name).not.toMatch(UNCLEAN);
      expect(Number.isSafeInteger(part.offset) && part.offset >= 0).toBe(true);
      if (part.intact && article.includes(`\n${trailer}\r\n`)) expect(part.data.equals(data)).toBe(true);
    }),
    fuzzing,
  );
});

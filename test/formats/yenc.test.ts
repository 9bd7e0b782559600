import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeYenc } from '../../lib/formats/yenc.ts';
import { decodeLines, nativeDecoder, portableDecoder } from '../../lib/formats/yenc-decoder.ts';
import { fuzzing } from '../support/fuzz.ts';
import { article, yencLines } from './writers.ts';

/** Its first byte encodes to a dot. */
const DATA = Buffer.from(Array.from({ length: 300 }, (_, index) => (index + 4) % 256));
const LINES = yencLines(DATA);
const CRC = crc32(DATA).toString(16);
const SINGLE = '=ybegin line=128 size=300 name=tides.bin';
const SECOND = ['=ybegin part=2 total=3 line=128 size=900 name=tides.bin', '=ypart begin=301 end=600'];

test('decodes a part and says where in its file it lies', () => {
  expect(decodeYenc(article(...SECOND, LINES, `=yend size=300 part=2 pcrc32=${CRC}`))).toEqual({
    name: 'tides.bin',
    size: 900,
    part: 2,
    total: 3,
    offset: 300,
    data: DATA,
    intact: true,
  });
});

test('gives back any data, whatever the line length, line end and framing', () => {
  const awkward = fc.constantFrom(4, 19, 214, 224, 227); // a dot, and the four bytes that are escaped
  const payload = fc.array(fc.oneof(awkward, fc.nat(255)), { maxLength: 600, size: 'max' });
  fc.assert(
    fc.property(payload, fc.integer({ min: 1, max: 200 }), fc.boolean(), fc.boolean(), (values, width, lf, framed) => {
      const data = Buffer.from(values);
      const body = [SINGLE, yencLines(data, width), `=yend size=${data.length} crc32=${crc32(data).toString(16)}`];
      const wire = framed ? article('220 0 <a@b>', 'Subject: =ybegin name=x', '', ...body, '.') : article(...body);
      const input = lf ? Buffer.from(wire.toString('latin1').replaceAll('\r\n', '\n'), 'latin1') : wire;
      expect(decodeYenc(input)).toMatchObject({ name: 'tides.bin', offset: 0, data, intact: true });
    }),
    fuzzing,
  );
});

test('keeps a leading dot in an article that is not stuffed', () => {
  expect(decodeYenc(article(SINGLE, LINES.slice(1), '=yend size=300'), false)?.data).toEqual(DATA);
});

test.each([
  ['no size or total', ['=ybegin part=1 name=a', '=ypart begin=1 end=300'], `pcrc32=${CRC}`, true],
  ['a false size and total', ['=ybegin part=5 total=1 size=7 name=a', '=ypart begin=9'], `pcrc32=${CRC}`, true],
  ['a CRC padded to 16 digits', SECOND, `size=300 pcrc32=FFFFFFFF${CRC.padStart(8, '0')} `, true],
  ["only the whole file's CRC on a part", SECOND, 'size=300 crc32=12345678', true],
  ['a wrong part CRC', SECOND, 'size=300 pcrc32=12345678', false],
  ['a wrong CRC on a single part', [SINGLE], 'size=300 crc32=12345678', false],
  ['a wrong CRC on part 1 of 1', ['=ybegin part=1 size=300 name=a', '=ypart begin=1'], 'crc32=12345678', false],
  ['a wrong size in the trailer', SECOND, `size=301 pcrc32=${CRC}`, false],
])('judges an article with %s', (_, header, trailer, intact) => {
  expect(decodeYenc(article(...header, LINES, `=yend ${trailer}`))).toMatchObject({ data: DATA, intact });
});

test('an article without =yend is decoded, but not intact', () => {
  expect(decodeYenc(article(SINGLE, LINES, '.'))).toMatchObject({ data: DATA, intact: false });
});

test('a later part without =ypart does not pass for the start of its file', () => {
  expect(decodeYenc(article('=ybegin part=3 name=a', LINES, '=yend size=300'))?.offset).toBe(600);
});

test.each([
  ['a size=5 part=6.bin ', 'a size=5 part=6.bin'],
  ['F\xc3\xbc\xc3\x9fe.txt', 'Füße.txt'],
  ['F\xfc\xdfe \x80.txt', 'Füße €.txt'],
  ['a\0\x1b[2J.txt', 'a[2J.txt'],
])('reads the name %j', (stored, name) => {
  expect(decodeYenc(article(`=ybegin name=${stored}`, '=yend'))).toMatchObject({ name, size: null, part: null });
});

test.each(['', 'Hello', 'Look for =ybegin name=a', '=ybegin is how it starts'])('%j is not yEnc', (text) => {
  expect(decodeYenc(article(text))).toBeNull();
});

test('a stray escape at the end decodes to nothing, wherever it falls', () => {
  for (let length = 128; length < 256; length++) {
    expect(decodeLines(Buffer.from(`${'a'.repeat(length)}=\r\n`), true)).toHaveLength(length);
  }
});

test.runIf(nativeDecoder() !== null)('the portable decoder equals the addon, also on damaged lines', () => {
  const piece = fc.oneof(fc.constantFrom('\r\n', '\r\n.', '\r', '\n', '.', '=', '=y'), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 200, size: 'max' }), fc.boolean(), (pieces, stuffed) => {
      const lines = Buffer.from(pieces.join(''), 'latin1');
      expect(decodeLines(Buffer.from(lines), stuffed, portableDecoder)).toEqual(
        decodeLines(Buffer.from(lines), stuffed),
      );
    }),
    fuzzing,
  );
});

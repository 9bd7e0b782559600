import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseOverview } from '../../lib/formats/overview.ts';
import { gather } from '../../lib/headers/gather.ts';
import { readHeaders } from '../../lib/headers/overviews.ts';
import { EARLIEST } from '../../lib/headers/times.ts';
import { fuzzing } from '../support/fuzz.ts';

const bytes = fc.uint8Array({ maxLength: 60 }).map((some) => Buffer.from(some).toString('latin1'));
const field = bytes.map((text) => text.replace(/[\t\r\n]/g, ' '));

const header = fc.record({
  number: fc.integer({ min: 1, max: Number.MAX_SAFE_INTEGER }),
  subject: fc
    .tuple(field, fc.constantFrom('', ' "a.rar" yEnc (1/2)', ' [1/2] yEnc (2/999999999)'))
    .map((both) => both.join('')),
  poster: field,
  time: fc.integer({ min: EARLIEST, max: 2 ** 31 }),
  messageId: fc.stringMatching(/^[!-=?-~]{1,248}$/),
  bytes: fc.nat(1e9),
});

function lineOf({ number, subject, poster, time, messageId, bytes: size }) {
  return `${number}\t${subject}\t${poster}\t${new Date(time * 1000).toUTCString()}\t<${messageId}>\t\t${size}\t1\r\n`;
}

test('overview lines are read as they were written', () => {
  const property = fc.property(fc.array(header), (headers) => {
    expect(parseOverview(Buffer.from(headers.map(lineOf).join(''), 'latin1'))).toMatchObject({
      headers,
      unparsable: 0,
    });
  });
  fc.assert(property, fuzzing);
});

test('spaces around a Message-ID or before a size, as a folded header leaves, are passed over', () => {
  const { headers } = parseOverview(Buffer.from('1\ts\tp\t\t <a@b> \t\t 5\t1\r\n2\ts\tp\t\t<a b>\t\t5\t1\r\n'));
  expect(headers).toMatchObject([{ messageId: 'a@b', bytes: 5 }]);
});

test('a damaged line is counted or read into values that the store takes, and harms no other', () => {
  const junk = fc.oneof(bytes, fc.constantFrom('\t', '\0', '9'.repeat(400), '=?utf-8?q?=00?=', '(1/'.repeat(20_000)));
  const damaged = fc.tuple(header.map(lineOf), fc.nat(200), fc.nat(20), junk).map(([line, at, length, text]) => {
    return `${(line.slice(0, at) + text + line.slice(at + length)).replace(/[\r\n]/g, '')}\r\n`;
  });
  const property = fc.property(fc.array(damaged), header, (lines, last) => {
    const reply = Buffer.from(lines.join('') + lineOf(last), 'latin1');
    const { headers, unparsable } = readHeaders(reply, [0, Infinity]);
    expect(headers.length + unparsable).toBe(lines.length + 1);
    expect(headers).toContainEqual(expect.objectContaining({ number: last.number, messageId: last.messageId }));
    for (const each of headers) {
      expect(Number.isSafeInteger(each.number) && each.bytes < 2 ** 31 && each.time >= EARLIEST).toBe(true);
    }
    for (const { key, poster } of gather(headers).postings) expect(key + poster).not.toContain('\0');
  });
  fc.assert(property, fuzzing);
});

test('lines that are much like those before them are read as each is alone', () => {
  const subject = fc
    .tuple(
      fc.constantFrom('"a.rar" yEnc (', '"b.rar" yEnc (', '"a.rar" yEnc [', '(', '=?utf-8?q?a?= ('),
      fc.constantFrom('1', '2', '02', '10', '00', '', 'x', '\t', '1234567890'),
      fc.constantFrom('/12)', '/13)', '/12) 5', '/12]', '/12) (1/2)'),
    )
    .map((pieces) => pieces.join(''));
  const date = fc
    .tuple(
      fc.constantFrom('Thu, 14 Mar 2024 ', 'Fri, 15 Mar 2024 ', '14 Mar 24  '),
      fc.constantFrom('09:26:53', '23:59:59', '23:59:60', '24:00:00', '09:60:00', ' 9:26:53', '09:26   ', '09-26-53'),
      fc.constantFrom(' GMT', ' GMT', ' EST', ' ???', '', '1'),
    )
    .map((pieces) => pieces.join(''));
  const line = fc
    .tuple(subject, fc.constantFrom('', 'a', 'ab', 'b'), date, fc.nat(300))
    .map(([text, poster, when, length]) => `${`1\t${text}\t${poster}\t${when}\t<a@b>\t\t5`.slice(0, length + 1)}\r\n`);
  const read = (text) =>
    parseOverview(Buffer.from(text, 'latin1')).headers.map((each) => [each.subject, each.poster, each.time]);
  const property = fc.property(fc.array(line, { size: 'medium' }), (lines) => {
    expect(read(lines.join(''))).toEqual(lines.flatMap(read));
  });
  fc.assert(property, fuzzing);
});

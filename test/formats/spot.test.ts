import { deflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { SampleArticle } from '../../lib/demo/posting.ts';
import { BadNzb, MAX_NZB_BYTES } from '../../lib/formats/nzb-reader.ts';
import { MODERATOR, readSpot } from '../../lib/formats/spot.ts';
import { hasSignedXml, readSpotDetails, spotXmlIn, unpackSpotNzb } from '../../lib/formats/spot-nzb.ts';
import { fuzzing } from '../support/fuzz.ts';
import {
  announcement,
  type Announcement,
  removal,
  spotBodies,
  spotHeaders,
  Spotter,
  workedId,
} from '../support/spots.ts';
import { at } from '../support/uploads.ts';

const [ann, bob] = [new Spotter(), new Spotter()];
const asBytes = (text: string) => Buffer.from(text).toString('latin1');
const headerOf = ({ subject, from, messageId, date }: SampleArticle) => ({
  number: 1,
  subject: asBytes(subject),
  poster: from,
  messageId,
  time: Date.parse(date) / 1000,
  bytes: 1,
});
const header = (changes: Partial<Announcement> = {}) =>
  headerOf(announcement({ title: 'Alder Creek à', at: at(0), messageId: workedId(0), by: ann, ...changes }));
const details = (lines: string[]) => readSpotDetails(spotXmlIn(Buffer.from(`Path: x\r\n${lines.join('\r\n')}\r\n`)));
const stuffed = (body: Buffer) => Buffer.from(body.toString('latin1').replace(/(^|\n)\./g, '$1..'), 'latin1');

test('a self-signed spot needs its work and its own key', () => {
  expect(readSpot(header())).toEqual({
    kind: 'spot',
    title: 'Alder Creek à',
    category: 'Movies',
    signer: expect.any(String),
  });
  expect(readSpot(header({ signer: bob }))).toBeNull();
  expect(readSpot(header({ messageId: 'lazy@spot.invalid' }))).toBeNull();
  const early = { ...header(), poster: header().poster.replace(/<.*@/, '<1234@') };
  expect(readSpot(early)).toMatchObject({ kind: 'spot', signer: null });
  expect(readSpot({ ...early, messageId: 'lazy@spot.invalid' })).toBeNull();
});

test('a fixed key signs the raw bytes of the title, and an unsigned spot must be old', () => {
  const signed = header({ kind: '13a01' });
  expect(readSpot(signed, { 3: ann.modulus })).toMatchObject({ kind: 'spot', signer: readSpot(header())!.signer });
  const encoded = { ...signed, subject: '=?UTF-8?Q?Alder_Creek_=C3=A0_|_tag?=' };
  expect(readSpot(encoded, { 3: ann.modulus })).toMatchObject({ title: 'Alder Creek à' });
  expect(readSpot({ ...signed, subject: 'Birch Lane' }, { 3: ann.modulus })).toBeNull();
  expect(readSpot(signed)).toBeNull();
  expect(readSpot(header({ kind: '11a01' }))).toBeNull();
  expect(readSpot(header({ kind: '11a01', at: new Date('2010-06-01') }))).toMatchObject({ kind: 'spot' });
});

test('a removal says who signed it', () => {
  const own = headerOf(removal('a@x', ann, at(1)));
  expect(readSpot(own)).toEqual({ kind: 'removal', spotId: 'a@x', signer: readSpot(header())!.signer });
  expect(readSpot(own, { 2: ann.modulus })).toMatchObject({ signer: MODERATOR });
  expect(readSpot({ ...own, subject: 'DISPOSE b@x' })).toBeNull();
});

test.each([
  ['17a09z01', 'TV'],
  ['17a05z2', 'Books'],
  ['17a09z03', 'XXX'],
  ['17a09d24z00', 'XXX'],
  ['17a09d82', 'XXX'],
  ['17a09d11', 'TV'],
  ['17a09d11z00', 'Movies'],
  ['17a05', 'Books'],
  ['27a00d24z03', 'Audio'],
  ['47a00', 'PC'],
])('%s is in %s', (kind, category) => {
  expect(readSpot(header({ kind }))).toMatchObject({ category });
});

test('no header throws, and none passes under a key that did not sign it', () => {
  const good = header();
  fc.assert(
    fc.property(fc.nat(good.poster.length), fc.nat(5), fc.string({ unit: 'binary-ascii' }), (start, length, text) => {
      const poster = good.poster.slice(0, start) + text + good.poster.slice(start + length);
      expect([undefined, null, readSpot(good)!.signer]).toContain(readSpot({ ...good, poster })?.signer);
    }),
    fuzzing,
  );
});

test("the XML gives the NZB's articles, not the picture's", () => {
  expect(details(spotHeaders('Fähre &amp; Co', ['a@x', 'b@x>'], 'x '.repeat(99)))).toMatchObject({
    title: 'Fähre & Co',
    segments: ['a@x', 'b@x'],
  });
});

test("the XML's signature holds under the key in From or in X-User-Key, and shows a wrong byte", () => {
  const lines = spotHeaders('Alder Creek', ['a@x'], '', ann).join('\r\n');
  const holds = (...head: string[]) => hasSignedXml(Buffer.from(head.join('\r\n')));
  const from = `From: ${header().poster}`;
  expect(holds(from, lines)).toBe(true);
  expect(holds(`X-User-Key: <RSAKeyValue><Modulus>${ann.modulus}</Modulus></RSAKeyValue>`, lines)).toBe(true);
  expect(holds(from, lines.replace('Alder', 'Elder'))).toBe(false);
  expect(holds(lines)).toBe(false);
});

test.each([
  ['names no articles', []],
  ['no Message-ID', spotHeaders('T', ['a b'])],
  ['more than 200 articles', spotHeaders('T', Array(201).fill('a@x'))],
  ['too long', spotHeaders('T', ['a@x'], 'x'.repeat(200_000))],
])('a spot is refused that %s', (cause, lines) => {
  expect(() => details(lines)).toThrow(cause);
});

test.each([
  ['Mooi.[br]Wachtwoord: hunter2[br]Veel plezier', 'hunter2'],
  ['[b]RAR password[/b] = [color=#f00]www.example.net[/color]', 'www.example.net'],
  ['Paswoord : "a[1]&amp;b"[br][br]Password: a[1]&amp;b', 'a[1]&b'],
  ['Uitpakken met {{open sesame}}', 'open sesame'],
  ['Wachtwoord: geen', null],
  ['Password: No.', null],
  ['Wachtwoord: n.v.t.', null],
  ['Password: ---', null],
  ['Wachtwoord: zie de nfo', null],
  ['Password: https://example.net/ask', null],
  ['Password: one[br]Password: other', null],
  ['Log in as admin, password: admin', null],
])('the description %j gives the password %j', (description, password) => {
  expect(details(spotHeaders('Dune Grass', ['a@x'], description)).password).toBe(password);
});

test('any bytes come out again, wherever lines and articles end', () => {
  fc.assert(
    fc.property(
      fc.uint8Array({ maxLength: 400 }),
      fc.integer({ min: 1, max: 99 }),
      fc.integer({ min: 1, max: 9 }),
      (bytes, size, line) => {
        const plain = Buffer.concat([bytes, Buffer.from('..==A\0\r\n.')]);
        const bodies = spotBodies(deflateRawSync(plain, { level: 0 }), size, line).map(stuffed);
        expect(unpackSpotNzb(bodies)).toEqual(plain);
      },
    ),
    fuzzing,
  );
});

test('rubbish is read or refused, and a bomb is refused', () => {
  const pieces = fc.constantFrom(
    '<NZB>',
    '</NZB>',
    '<Segment>',
    '</Segment>',
    '<Title>',
    '</Title>',
    'a@x',
    '&#0;',
    '\x1b',
  );
  fc.assert(
    fc.property(fc.array(pieces, { size: 'large' }), fc.uint8Array(), (xml, bytes) => {
      for (const read of [
        () => readSpotDetails(Buffer.from(xml.join(''))).title,
        () => void unpackSpotNzb([Buffer.from(bytes)]),
      ]) {
        try {
          expect(read() ?? '').not.toMatch(/\p{Cc}/u);
        } catch (error) {
          expect(error).toBeInstanceOf(BadNzb);
        }
      }
    }),
    fuzzing,
  );
  const bomb = deflateRawSync(Buffer.alloc(MAX_NZB_BYTES + 1), { level: 1 });
  expect(() => unpackSpotNzb(spotBodies(bomb, 1e6, 900).map(stuffed))).toThrow('larger than the limit');
});

import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { startsAsNzb } from '../../lib/formats/nzb.ts';
import { MAX_NZB_BYTES, readNzb } from '../../lib/formats/nzb-reader.ts';
import { writeNzb } from '../support/nzbs.ts';

const NZB = {
  name: 'Café & Crème',
  files: [
    {
      poster: 'Zoë <zoe@example.net>',
      date: 1_700_000_000,
      subject: 'Café [1/1] - "café.mkv" yEnc (1/2)',
      groups: ['alt.binaries.one', 'alt.binaries.two'],
      segments: [
        { part: 1, bytes: 700, messageId: 'a&b$1@example.net' },
        { part: 2, bytes: 300, messageId: 'second@example.net' },
      ],
    },
  ],
};
const XML = writeNzb(NZB);
const declaring = (encoding: string) => XML.replace('UTF-8', encoding);

test.each<[string, string | Buffer]>([
  ['as written', XML],
  ['gzipped', gzipSync(XML)],
  ['with CRLF', XML.replaceAll('\n', '\r\n')],
  ['after blank lines', `\n\n${XML}`],
  ['with a byte order mark, which outranks the declaration', `\ufeff${declaring('iso-8859-1')}`],
  ['in Latin-1', Buffer.from(declaring('ISO-8859-1'), 'latin1')],
  ['in UTF-16LE', iconv.encode(declaring('UTF-16'), 'utf-16le', { addBOM: true })],
  ['in UTF-16BE', iconv.encode(declaring('UTF-16'), 'utf-16be', { addBOM: true })],
  ['without declaration or namespace', XML.slice(XML.indexOf('<nzb')).replace(/ xmlns="[^"]*"/, '')],
  ['with a namespace prefix', XML.replace(/<(\/?)(?=[a-z])/g, '<$1n:').replace('xmlns', 'xmlns:n')],
  ['with a title for a name', XML.replace('"name"', '"Title"')],
  ["with HTML's entities", XML.replaceAll('é', '&eacute;')],
  ['with character references', XML.replaceAll('é', '&#233;')],
  ['with an id in brackets, CDATA and space', XML.replace('second@example.net', '\n <![CDATA[<$&>]]>\n')],
  ['with a file that has no segments', XML.replace('</nzb>', '<file subject="none"><segments/></file></nzb>')],
])('reads an NZB %s', (_, file) => {
  expect(readNzb(Buffer.from(file))).toEqual({ ...NZB, password: null, category: null });
});

test('cleans text, and gives 0 for what is no number', () => {
  const xml = '<nzb><file subject="a&#10;&#x9b;b" date="soon"><segment number="-1">x@y</segment></file></nzb>';
  expect(readNzb(Buffer.from(xml)).files).toEqual([
    { poster: '', date: 0, subject: 'a b', groups: [], segments: [{ part: 0, bytes: 0, messageId: 'x@y' }] },
  ]);
});

test.each<[string, string | Buffer]>([
  ['it is empty', ''],
  ['it lists no files', '<nzb/>'],
  ['its files have no segments', '<nzb><file/></nzb>'],
  ['not an NZB', '<html><body>Please log in</body></html>'],
  ['not well-formed XML (line 10', XML.slice(0, XML.indexOf('</segments>'))],
  ['undefined entity', '<!DOCTYPE nzb [<!ENTITY a "b">]><nzb>&a;</nzb>'],
  ['gzip packing is damaged', gzipSync(XML).subarray(0, -9)],
  ['unknown encoding, klingon', declaring('klingon')],
  ['it is not UTF-8', Buffer.from(XML, 'latin1')],
  ['nested more than', `<nzb>${'<a>'.repeat(100)}`],
  ['without a tag', `<nzb>${'&amp;'.repeat(300_000)}</nzb>`],
  ['more than 50,000 files', `<nzb>${'<file/>'.repeat(50_001)}</nzb>`],
  ['larger than the limit of 64 MB', Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(MAX_NZB_BYTES / 64))))],
])('refuses with "%s"', (cause, file) => {
  expect(() => readNzb(Buffer.from(file))).toThrow(cause);
});

test('an NZB is known by its start, gzipped or not', () => {
  const commented = `\ufeff${XML.replace('<nzb', '<!-- by hand -->\r\n<nzb')}`;
  const starts = (...files: (string | Buffer)[]) => files.map((file) => startsAsNzb(Buffer.from(file)));
  expect(starts(XML.slice(0, 200), commented, gzipSync(XML).subarray(0, 300))).toEqual([true, true, true]);
  expect(starts('<?xml version="1.0"?><nzbs>', `See ${XML}`, '\x1f', gzipSync(XML).fill(255, 4))).not.toContain(true);
});

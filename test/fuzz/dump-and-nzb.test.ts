import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeDump, FORMAT, FORMAT_VERSION, type Page } from '../../lib/backup/format.ts';
import { BadDump, decodeDump } from '../../lib/backup/reader.ts';
import { BadNzb, readNzb } from '../../lib/formats/nzb-reader.ts';
import { uploadOf } from '../../lib/intake/upload.ts';
import { packChunk, unpackChunk } from '../../lib/releases/chunks.ts';
import { fuzzing } from '../support/fuzz.ts';
import { writeNzb } from '../support/nzbs.ts';

const UNCLEAN = /[\x00-\x1f\x7f-\x9f\p{Surrogate}]/u;
const TOKENS = ['\n', '"', '0', '-', '9'.repeat(14), 'null', '{}', '&#x9b;', '&#x96ea;', 'é', '<file>', '<![CDATA['];

const edit = fc.record({
  at: fc.noBias(fc.nat()),
  removed: fc.oneof(fc.nat(2), fc.nat(200)),
  inserted: fc.oneof(fc.constantFrom(...TOKENS), fc.uint8Array({ maxLength: 4 })).map((some) => Buffer.from(some)),
});

function damaged(sample: Buffer): fc.Arbitrary<Buffer> {
  return fc.array(edit, { maxLength: 3 }).map((edits) =>
    edits.reduce((file, { at, removed, inserted }) => {
      const offset = at % (file.length + 1);
      return Buffer.concat([file.subarray(0, offset), inserted, file.subarray(offset + removed)]);
    }, sample),
  );
}

const PAGES: Page[] = [
  { table: 'blocks', rows: 2, json: Buffer.from('[{"id":1},{"id":2}]') },
  { table: 'blocks', rows: 1, json: Buffer.from('[{"id":3}]') },
  { table: 'memos', rows: 1, json: Buffer.from('[{"name":"é"}]') },
];
const MANIFEST = {
  format: FORMAT,
  version: FORMAT_VERSION,
  schema: 1,
  created: '2026-03-14T08:00:00.000Z',
  tables: { blocks: 3, chunks: 0, memos: 1 },
  sequences: { blocks_id_seq: 3 },
} as const;
const DUMP = Buffer.concat(await Readable.from(encodeDump(MANIFEST, Readable.from(PAGES))).toArray());

async function* inSlices(bytes: Buffer, size: number) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

test('a damaged dump, in slices of any size, is refused or read as the sound one', async () => {
  await fc.assert(
    fc.asyncProperty(damaged(DUMP), fc.integer({ min: 1, max: 500 }), async (dump, size) => {
      const pages: Page[] = [];
      const result = await decodeDump(inSlices(dump, size), (page) => void pages.push(page)).catch((error) => error);
      if (result instanceof BadDump) expect(dump.equals(DUMP)).toBe(false);
      else expect({ result, pages }).toEqual({ result: MANIFEST, pages: PAGES });
    }),
    fuzzing,
  );
});

const XML = Buffer.from(
  writeNzb({
    name: 'Alder Creek',
    files: [1, 2].map((file) => ({
      poster: 'a@example.net',
      date: 1_700_000_000,
      subject: `Alder Creek [${file}/2] - "alder.part${file}.rar" yEnc (1/3)`,
      groups: ['alt.binaries.one'],
      segments: [1, 2, 3].map((part) => ({ part, bytes: 700_000, messageId: `${file}.${part}@example.net` })),
    })),
  }),
);

/** The NZB, and the message-ids that the chunks of its import hold. */
async function imported(file: Buffer) {
  const nzb = readNzb(file);
  const upload = uploadOf(nzb, { source: 'import', evidence: '', made_at: new Date(), fileName: 'upload.nzb' });
  const files = [
    ...unpackChunk(await packChunk(new Map(upload.files.map(({ segments }) => segments).entries()))).values(),
  ];
  return { nzb, stored: files.flat().map(({ messageId }) => messageId) };
}

test('a damaged NZB is refused, or gives clean text and keeps every message-id', async () => {
  await fc.assert(
    fc.asyncProperty(fc.oneof({ arbitrary: damaged(XML), weight: 9 }, damaged(gzipSync(XML))), async (file) => {
      try {
        const { nzb, stored } = await imported(file);
        const texts = nzb.files.flatMap(({ poster, subject, groups }) => [poster, subject, ...groups]);
        expect([nzb.name, ...texts].join()).not.toMatch(UNCLEAN);
        const ids = nzb.files.flatMap(({ segments }) => segments.map(({ messageId }) => messageId));
        expect(new Set(stored)).toEqual(new Set(ids));
      } catch (error) {
        if (!(error instanceof BadNzb)) throw error;
        expect(error.message).not.toMatch(UNCLEAN);
      }
    }),
    fuzzing,
  );
});

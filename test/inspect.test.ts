import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rarSet } from '../lib/demo/packing.ts';
import { post } from '../lib/demo/posting.ts';
import { FILM, fixture, HARBOUR } from './formats/samples.ts';
import { Indexer, scratch } from './support/indexer.ts';
import { at, file } from './support/uploads.ts';

const indexer = new Indexer({});
const linesOf = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const VIDEO = file('Tin.Lantern.2019.1080p-ELK.mkv');
const [rar] = rarSet('x', [VIDEO], 1);
const [first, second] = post([rar!], { at: at(0) }).map(({ body }) => body()!);
const NOTHING = { kind: 'other', encrypted: 'none', files: [], name: null, yenc: null };

test.each([
  ['a par2 file', fixture('index.par2'), { kind: 'par2', files: expect.arrayContaining([FILM]) }],
  ['a zip', fixture('encrypted.zip'), { kind: 'zip', encrypted: 'data', files: { length: HARBOUR.length } }],
  ['a 7z', fixture('encrypted-header.7z'), { ...NOTHING, kind: '7z', encrypted: 'headers' }],
  ['the last volume of a 7z', fixture('lzma-header.7z').subarray(40), { kind: '7z', name: 'Harbour.Lights.2031' }],
  [
    "a file's first article",
    first!,
    {
      kind: 'rar',
      files: [{ name: VIDEO.name, size: VIDEO.data.length }],
      name: 'Tin.Lantern.2019.1080p-ELK',
      yenc: { name: rar!.name, size: rar!.data.length, part: 1 },
    },
  ],
  ['a later article', second!, { ...NOTHING, yenc: { part: 2 } }],
  ['an empty file', Buffer.alloc(0), NOTHING],
])('`inspect` reads %s, with no store or server', async (_, data, expected) => {
  const path = join(scratch(), 'unnamed');
  writeFileSync(path, data);
  expect(await indexer.json('inspect', path)).toMatchObject({ path, ...expected });
});

test('a file that cannot be read gets its line and fails the verb, and the others are still read', async () => {
  const [absent, empty] = ['absent', 'empty'].map((name) => join(scratch(), name));
  writeFileSync(empty!, '');
  const { code, out } = await indexer.attempt('inspect', '--json', absent!, empty!);
  expect([code, ...linesOf(out)]).toEqual([
    1,
    { path: absent, error: expect.any(String) },
    { path: empty, ...NOTHING },
  ]);
});

test('`inspect --subjects` gives a line for each of its input', async () => {
  const { child, ended } = indexer.spawn(['inspect', '--json', '--subjects']);
  child.stdin.end('Die Fähre (2019) [03/20] - "fähre.part02.rar" yEnc (7/70)\r\n\n');
  expect(linesOf((await ended).out)).toEqual([
    {
      fileName: 'fähre.part02.rar',
      fileIndex: 3,
      fileTotal: 20,
      part: 7,
      parts: 70,
      name: 'Die Fähre (2019)',
      readable: true,
    },
    { fileName: null, fileIndex: null, fileTotal: null, part: null, parts: null, name: null, readable: false },
  ]);
});

test('`inspect --subjects` refuses UTF-16, which it would misread', async () => {
  const { child, ended } = indexer.spawn(['inspect', '--subjects']);
  child.stdin.end(Buffer.from('\ufeff"fähre.rar" yEnc (7/70)\r\n', 'utf16le'));
  expect(await ended).toMatchObject({ code: 2, out: '', err: expect.stringContaining('UTF-8') });
});

test.each([[[]], [['--subjects', 'file']]])('`inspect` with %j is wrong usage', async (argv) => {
  expect(await indexer.attempt('inspect', ...argv)).toMatchObject({ code: 2 });
});

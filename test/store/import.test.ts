import { readdirSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { MAX_NZB_BYTES } from '../../lib/formats/nzb-reader.ts';
import { emptyIndexer, idsOf, Indexer, scratch, setUp } from '../support/indexer.ts';
import { add, asPosted, folderWith, nzb, nzbFile } from '../support/nzbs.ts';
import { emptyDatabase } from '../support/stores.ts';
import { at, hex, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

const TITLE = 'Alder.Creek.S01E01.720p-OWL';
const NOTHING = { imported: 0, completed: 0, duplicate: 0, passwords: 0, refused: [], hidden: [], dryRun: false };

test('a folder goes in, with its subfolders and gzipped files, and bad files are reported by name', async () => {
  const indexer = await emptyIndexer();
  const folder = folderWith({
    'a.nzb': nzb([nzbFile(TITLE, ['a1@x', 'a2@x'])]),
    'cut.nzb': nzb([nzbFile(TITLE, ['c@x'])]).slice(0, -20),
    'deep/er/B.NZB.GZ': gzipSync(nzb([nzbFile('Birch.Lane.2019', ['b@x'])])),
    'huge.nzb': '',
    'none.nzb': nzb([]),
    'notes.txt': 'Not an NZB',
    'odd.nzb': nzb([nzbFile(TITLE, ['雪@x'])]),
  });
  truncateSync(join(folder, 'huge.nzb'), MAX_NZB_BYTES + 1);
  symlinkSync(folder, join(folder, 'circle'));
  const { code, out, err } = await indexer.attempt('import', folder, join(folder, 'absent.nzb'));
  expect({ code, out }).toEqual({ code: 1, out: 'Imported 2 NZBs · 5 refused. Next: indexer search' });
  expect(err.replaceAll(`Cannot import ${folder}/`, '').split('\n')).toEqual([
    expect.stringContaining('cut.nzb: it is not well-formed XML'),
    'huge.nzb: it is larger than the limit of 64 MB',
    'none.nzb: it lists no files',
    'odd.nzb: segment 1 has a Message-ID that no server can have',
    'absent.nzb: no such file or directory',
  ]);
  expect(await indexer.nzbs()).toMatchObject([
    { name: TITLE, ids: ['a1@x', 'a2@x'], files: [{ groups: ['alt.binaries.old'], date: 1_700_000_000 }] },
    { name: 'Birch.Lane.2019', ids: ['b@x'] },
  ]);
  expect(await indexer.rows('select name, active from newsgroups')).toEqual([
    { name: 'alt.binaries.old', active: false },
  ]);
  expect(await indexer.count(`catalog where source = 'import'`)).toBe(2);
});

test('every message-id comes out again, whatever the numbers, subjects and dates', async () => {
  const indexer = await emptyIndexer();
  const parts = [0, 0, 1, 1, 7, 2 ** 40];
  const segments = parts.map((part, index) => ({ part, bytes: 2 ** 40, messageId: `é&${index}@x` }));
  const many = Array.from({ length: 10_001 }, (_, index) => `${index}@many`);
  const files = [
    nzbFile(TITLE, [], { segments: [...segments, segments[0]!], date: 0 }),
    nzbFile(TITLE, ['same@x'], { date: 5 }),
    nzbFile(TITLE, ['subject@x'], { date: 2 ** 45 }),
    nzbFile(TITLE, many, { subject: '', poster: '', groups: ['alt.binaries.other'], date: 0 }),
  ];
  await add(indexer, nzb(files));
  const [exported, ...others] = await indexer.nzbs('--hidden');
  expect(others).toEqual([]);
  expect(exported!.ids).toEqual([...segments.map(({ messageId }) => messageId), 'same@x', 'subject@x', ...many].sort());
  expect(exported!.files.map(({ date }) => date)).toEqual(Array(4).fill(Date.UTC(2000, 0) / 1000));
  expect(await add(indexer, nzb(files))).toMatchObject({ imported: 0, completed: 0, duplicate: 1 });
});

test.each([
  ['Birch Lane', TITLE, 'Cedar.Point.nzb', 'Birch Lane'],
  [hex(1), TITLE, 'Cedar.Point.nzb', TITLE],
  [null, hex(2), 'Cedar.Point (2).nzb', 'Cedar.Point'],
  [null, hex(2), 'Cedar.Point.2020.NZB', 'Cedar.Point.2020'],
  [null, hex(2), 'Cedar.Point{{hunter2}}.nzb', 'Cedar.Point'],
  [null, hex(2), 'unnamed.7.nzb', null],
])('meta name %s, subject %s and file %s give the name %s, also after `readable`', async (meta, stem, file, name) => {
  const indexer = await emptyIndexer();
  await add(indexer, nzb([nzbFile(stem, ['a@x'])], meta), file);
  await indexer.work('readable');
  expect(await indexer.nzbs('--hidden')).toMatchObject([{ name }]);
});

test('`rename` replaces the name that an NZB came with', async () => {
  const indexer = await emptyIndexer();
  await add(indexer, nzb([nzbFile(TITLE, ['a@x']), nzbFile(hex(1), ['b@x'])], 'Birch Lane'));
  const [imported] = await indexer.nzbs();
  await indexer.text('rename', imported!.id, 'Cedar Point');
  expect(await indexer.nzbs()).toEqual([{ ...imported, name: 'Cedar Point' }]);
});

test('an unnamed import is named by a probe', async () => {
  const articles = post(renamedFiles(TITLE), { at: at(0) });
  const { indexer } = await setUp(articles);
  await add(indexer, nzb(asPosted(articles)));
  expect(await indexer.nzbs()).toEqual([]);
  await indexer.work('probe');
  expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
});

test('the same NZB in another order adds nothing, and another upload that looks the same is kept apart', async () => {
  const indexer = await emptyIndexer();
  const files = [nzbFile(TITLE, ['a1@x', 'a2@x']), nzbFile('Extras.Reel', ['b@x'])];
  await add(indexer, nzb(files));
  const before = await indexer.snapshot();
  const reversed = files.toReversed().map((file) => ({ ...file, segments: file.segments.toReversed() }));
  expect(await add(indexer, nzb(reversed))).toEqual({ ...NOTHING, duplicate: 1 });
  expect(await indexer.snapshot()).toEqual(before);

  await add(indexer, nzb([nzbFile(TITLE, ['c1@x', 'c2@x']), nzbFile('Extras.Reel', ['d@x'])]));
  expect((await indexer.nzbs()).map(({ ids }) => ids)).toEqual([
    ['a1@x', 'a2@x', 'b@x'],
    ['c1@x', 'c2@x', 'd@x'],
  ]);
});

test.each(['at once', 'later'])('a fuller NZB of an upload completes its release, imported %s', async (when) => {
  const indexer = await emptyIndexer();
  const articles = post(plainFiles(TITLE), { at: at(0), articleSize: 20_000 });
  const whole = asPosted(articles);
  const partial = nzb(whole.slice(1).map((file) => ({ ...file, segments: file.segments.slice(-1) })));
  if (when === 'later') await add(indexer, partial);
  expect(await indexer.json('import', folderWith({ '1.nzb': partial, '2.nzb': nzb(whole) }))).toMatchObject({
    completed: 1,
  });
  expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
  expect(await indexer.count('catalog')).toBe(1);
});

const plain = post(plainFiles(TITLE), { at: at(0), from: 'a@example.net' });
const scattered = post(scatter(renamedFiles('Cedar.Point.2020.720p-OWL')), { at: at(60), counter: false });

test('our own export of scanned releases adds nothing', async () => {
  const { indexer } = await setUp([...plain, ...scattered]);
  await indexer.work();
  const [folder, before] = [scratch(), await indexer.nzbs()];
  await indexer.text('export', '--all', '--out', folder);
  expect(await indexer.json('import', folder)).toEqual({ ...NOTHING, duplicate: 2 });
  expect(await indexer.nzbs('--hidden')).toEqual(before);
});

test.each(['before', 'after'])('uploads that are imported %s their scan are listed once', async (when) => {
  const { indexer } = await setUp([...plain, ...scattered]);
  if (when === 'after') await indexer.work('scan', 'settle');
  await add(indexer, nzb(asPosted(plain)));
  await add(indexer, nzb(asPosted(scattered), 'Dune Grass'));
  await indexer.work();
  expect(await indexer.nzbs('--hidden')).toMatchObject([
    { name: TITLE, ids: idsOf(plain) },
    { name: 'Dune Grass', ids: idsOf(scattered) },
  ]);
});

test('a dry run counts as the real one does over several batches, and changes nothing', async () => {
  const indexer = await emptyIndexer();
  const numbers = [...Array(501).keys(), 0];
  const files = numbers.map((n, index) => [`${1000 + index}.nzb`, nzb([nzbFile(`Alder.Creek.${n}`, [`${n}@x`])])]);
  const [folder, before] = [folderWith(Object.fromEntries(files)), await indexer.snapshot()];
  const tally = { ...NOTHING, imported: 501, duplicate: 1 };
  expect(await indexer.json('import', folder, '--dry-run')).toEqual({ ...tally, dryRun: true });
  expect(await indexer.snapshot()).toEqual(before);
  expect(await indexer.json('import', folder)).toEqual(tally);
  expect(await indexer.count('catalog')).toBe(501);
});

test('it creates a store, but not in a dry run', async () => {
  const folder = folderWith({ 'a.nzb': nzb([nzbFile(TITLE, ['a@x'])]) });
  const home = scratch();
  expect(await new Indexer({ INDEXER_HOME: home }).text('import', folder, '--dry-run')).toMatch('Would import 1 NZB');
  expect(readdirSync(home)).toEqual([]);

  const { environment, remove } = await emptyDatabase();
  onTestFinished(remove);
  expect(await new Indexer(environment).json('import', folder)).toEqual({ ...NOTHING, imported: 1 });
});

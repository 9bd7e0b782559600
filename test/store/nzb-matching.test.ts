// An NZB and its posts become one release, whichever comes first.
import { expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { uploadOf } from '../../lib/intake/upload.ts';
import { listed } from '../support/feeds.ts';
import { emptyIndexer, idsOf, setUp } from '../support/indexer.ts';
import { add, asPosted, disguised, folderWith, nzb, nzbFile, passwords } from '../support/nzbs.ts';
import { at, file, hex, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

const TITLE = 'Alder.Creek.S01E01.720p-OWL';
const plain = post(plainFiles(TITLE, 5), { at: at(0) });
const ORDERS = ['before', 'after'];

/** On the server, but in no scanned group. */
const unlisted = (articles: typeof plain) => articles.map((each) => ({ ...each, groups: ['alt.binaries.elsewhere'] }));

async function importing(when: string, articles: typeof plain, xml: string) {
  const { indexer, server } = await setUp(articles);
  if (when === 'after') await indexer.work();
  const tally = await add(indexer, xml);
  await indexer.work();
  return { indexer, server, tally };
}

test.each(ORDERS)('an NZB with other subjects, imported %s the scan, names its release', async (when) => {
  const { indexer } = await importing(when, plain, nzb(disguised(asPosted(plain)).slice(2), 'Dune Grass'));
  expect(await indexer.nzbs('--hidden')).toMatchObject([{ name: 'Dune Grass', ids: idsOf(plain) }]);
});

test.each(ORDERS)('an NZB imported %s the scan joins the pieces of an upload, and adds one', async (when) => {
  const pieces = post(scatter([file('a'), file('b'), file('c'), file('d')]), { at: at(0), counter: false });
  const named = pieces.map((each) => ({
    ...each,
    subject: each.subject.replace(/"(\w{4})\w+"/, '"Birch Lane $1.mkv"'),
  }));
  const { indexer } = await importing(when, named.slice(0, -3), nzb(asPosted(named).slice(1), 'Dune Grass'));
  expect((await indexer.nzbs('--hidden')).at(-1)).toMatchObject({ name: 'Dune Grass', ids: idsOf(named.slice(3)) });
  expect(await indexer.count('catalog')).toBe(2);
});

test('an NZB does not join again what the operator has unmerged', async () => {
  const tracks = post([file('01 Ebb.mp3'), file('02 Flow.mp3')], { at: at(0) });
  const { indexer } = await setUp(tracks);
  await indexer.work();
  await indexer.text('unmerge', 1);
  await add(indexer, nzb(asPosted(tracks), 'Dune Grass'));
  expect(await indexer.count('catalog')).toBe(2);
});

test('an NZB adds at most fifty groups, and no password that no archiver takes', async () => {
  const indexer = await emptyIndexer();
  const files = [nzbFile(TITLE, ['a@x'], { groups: Array.from({ length: 60 }, (_, n) => `alt.binaries.g${n}`) })];
  await add(indexer, nzb(files));
  expect(await indexer.count('newsgroups')).toBe(50);
  const folder = folderWith({ 'long.nzb': nzb(files, null, { password: 'x'.repeat(1025) }) });
  expect((await indexer.attempt('import', folder)).err).toContain('its password is longer');
});

test.each(ORDERS)('a lone file is found without its first articles, imported %s the scan', async (when) => {
  const video = post([file(`${TITLE}.mkv`, 200_000)], { at: at(0) });
  const [whole] = asPosted(video);
  const { indexer } = await importing(
    when,
    video.slice(0, -2),
    nzb([{ ...whole!, segments: whole!.segments.slice(4) }]),
  );
  expect(await indexer.nzbs('--hidden')).toMatchObject([{ name: TITLE, ids: idsOf(video) }]);
});

test.each(ORDERS)('a look-alike that is imported %s the scan stays a release of its own', async (when) => {
  const other = post(plainFiles(TITLE, 5), { at: at(0) });
  const { indexer } = await importing(when, [...plain, ...unlisted(other)], nzb(asPosted(other)));
  expect((await indexer.nzbs()).map(({ ids }) => ids)).toEqual(expect.arrayContaining([idsOf(plain), idsOf(other)]));
});

test.each(ORDERS)('an NZB of one file, imported %s the scan, names nothing', async (when) => {
  const { indexer } = await importing(when, plain, nzb(asPosted(plain).slice(2, 3), 'Dune Grass'));
  expect(await indexer.nzbs('--hidden')).toMatchObject([{ name: TITLE, ids: idsOf(plain) }]);
});

test('an import keeps its id when its posts are scanned', async () => {
  const hidden = post(renamedFiles(TITLE), { at: at(60) });
  const { indexer } = await setUp([...plain, ...hidden]);
  await add(indexer, nzb(asPosted(plain)));
  await add(indexer, nzb(asPosted(hidden), 'Dune Grass'));
  const before = await indexer.nzbs();
  await indexer.work();
  expect(await indexer.nzbs('--hidden')).toEqual(before);
});

test.each([
  ['most', 2, 7, 'blocked'],
  ['a part', 2, 3, null],
])('the id of an import with %s of a later scan leads to that release', async (_, from, to, hidden) => {
  const { indexer } = await setUp(plain);
  await add(indexer, nzb(asPosted(plain).slice(from, to)));
  const [{ id }] = await indexer.nzbs('--hidden');
  await indexer.text('rules:block', '--release', id);
  await indexer.work();
  const [heir, ...others] = await indexer.rows('select release_id, hidden from catalog');
  expect({ others, hidden: heir!.hidden }).toEqual({ others: [], hidden });
  expect(heir!.release_id).not.toBe(id);
  expect(await indexer.rows(`select release_id from former_ids where id = ${id}`)).toEqual([
    { release_id: heir!.release_id },
  ]);
});

test('files that an import added give way to their posts when those come', async () => {
  const { indexer, server, tally } = await importing(
    'after',
    [...plain.slice(0, -6), ...unlisted(plain.slice(-6))],
    nzb(disguised(asPosted(plain))),
  );
  expect(tally).toMatchObject({ completed: 1 });
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(plain) }]);
  expect(await indexer.rows('select posted_at from catalog')).toEqual([{ posted_at: +at(0) / 1000 }]);
  server.add(plain.slice(-6, -3));
  await indexer.work();
  expect(await indexer.nzbs('--hidden')).toMatchObject([{ name: TITLE, ids: idsOf(plain) }]);
});

test('an import gives a pending release the parts that it lacks, once that is in the catalog', async () => {
  const mute = post([file(`${hex(1)}.mkv`, 90_000), file(`${hex(1)}.srt`)], { at: at(0) });
  const onServer = mute.toSpliced(1, 1, ...unlisted([mute[1]!]));
  const { indexer } = await importing('after', onServer, nzb(asPosted(mute).slice(0, 1), 'Dune Grass'));
  expect(await listed(indexer)).toEqual([{ name: 'Dune Grass', ids: idsOf(mute) }]);
});

test('an NZB with one piece more is the same release', async () => {
  const indexer = await emptyIndexer();
  const files = [nzbFile(TITLE, ['a1@x', 'a2@x']), nzbFile('Extras.Reel', ['b@x'])];
  await add(indexer, nzb(files.slice(0, 1)));
  expect(await add(indexer, nzb(files))).toMatchObject({ imported: 0, completed: 1 });
  expect(await indexer.nzbs('--hidden')).toMatchObject([{ name: TITLE, ids: ['a1@x', 'a2@x', 'b@x'] }]);
});

test('importing again adds a password and loses none, and none is printed', async () => {
  const indexer = await emptyIndexer();
  const files = [nzbFile(hex(1), ['a@x'])];
  await add(indexer, nzb(files, 'Dune Grass'));
  expect(await add(indexer, nzb(files, null, { password: 'open sesame' }))).toMatchObject({
    duplicate: 1,
    passwords: 1,
  });
  await add(indexer, nzb(files));
  expect(await passwords(indexer)).toEqual(['open sesame']);
  await indexer.text('edit', 1, '--password', 'barley');
  expect(await add(indexer, nzb(files, null, { password: 'barley' }))).toMatchObject({ passwords: 0 });

  const folder = folderWith({
    'Birch.Lane{{hunter2}}.nzb': 'rubbish',
    'Cedar.Point password=hunter2.nzb': nzb([nzbFile(TITLE, ['b@x'], { subject: '"a.nfo" yEnc (1/1)' })]),
  });
  const { out, err } = await indexer.attempt('import', folder);
  expect(err).toContain('Birch.Lane.nzb: it is not');
  expect(out).toContain(`1 not listed:\n  ${folder}/Cedar.Point.nzb: only sidecars`);
  expect(out + err).not.toContain('hunter2');
});

test.each([
  [
    [1, 0, 3],
    [1, 2, 3],
  ],
  [
    [0, 2, 3],
    [1, 2, 3],
  ],
  [
    [3, 0, 2],
    [3, 1, 2],
  ],
  [
    [1, 1, 2],
    [1, 3, 2],
  ],
  [
    [0, 1, 2],
    [1, 2, 3],
  ],
  [
    [0, 0, 0],
    [1, 2, 3],
  ],
])('segments numbered %j become %j', (parts, expected) => {
  const segments = parts.map((part, index) => ({ part, bytes: 1, messageId: `${index}@x` }));
  const contents = { name: null, password: null, category: null, files: [nzbFile(TITLE, [], { segments })] };
  const stored = uploadOf(contents, { source: 'import', evidence: '', made_at: new Date(), fileName: '' }).files[0]!
    .segments;
  expect(stored.sort((a, b) => a.messageId.localeCompare(b.messageId)).map(({ part }) => part)).toEqual(expected);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rarSet } from '../../lib/demo/packing.ts';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { postShreds } from '../../lib/demo/shred.ts';
import { articlesOf, episode, episodes, listed, whole } from '../support/feeds.ts';
import { idsOf, type Indexer, scratch, setUp } from '../support/indexer.ts';
import { add, asPosted, disguised, nzb, nzbFile, passwords } from '../support/nzbs.ts';
import { spot, SPOT_GROUP, Spotter, workedId } from '../support/spots.ts';
import { at, file, hex, plainFiles, randomStem, renamedFiles } from '../support/uploads.ts';

const ALDER = 'Alder.Creek.S01E01.720p-OWL';

async function indexed(articles) {
  const { indexer, server } = await setUp(articles);
  await indexer.work();
  return { indexer, server };
}

const shown = async (indexer: Indexer, id = 1) => (await indexer.json('show', id)).release;

async function readAgain(indexer: Indexer) {
  await indexer.text('sweep', SAMPLE_GROUP, '--since', 'all', '--until-idle');
  await indexer.work('readable', 'run');
}

test('a password lists an encrypted release, goes out in its NZB, and is printed nowhere', async () => {
  const { indexer } = await indexed(
    post(rarSet(ALDER, [file('a.mkv', 90_000)], 2, { encryptedHeaders: true }), { at: at(0) }),
  );
  const printed = [
    await indexer.text('edit', 1, '--password', 'sesame <&> ü', '--json', '--dry-run'),
    await indexer.text('edit', 1, '--password', 'sesame <&> ü'),
    (await indexer.attempt('edit', 1, '--password', 'sesame\n')).err,
    await indexer.text('search', '--json'),
    await indexer.text('show', 1, '--json'),
  ];
  expect(printed.join()).not.toContain('sesame');
  const folder = scratch();
  await indexer.text('export', '--all', '--out', folder);
  expect(readFileSync(join(folder, readdirSync(folder)[0]!), 'utf8')).toContain('"password">sesame &lt;&amp;&gt; ü<');
  expect(await indexer.json('edit', 1, '--no-password')).toMatchObject({ hidden: 'encrypted' });
});

test("the operator's word survives a merge, a sweep and a dump, and can be taken back", async () => {
  const { indexer } = await setUp(episode(1, 'scattered').articles);
  await indexer.work('scan', 'settle');
  await indexer.text('edit', 4, '--hide', '--category', 'books/comics', '--password', 'sesame');
  await indexer.work();
  await readAgain(indexer);
  const path = join(scratch(), 'backup.gz');
  await indexer.text('db:dump', path);
  await indexer.empty();
  await indexer.text('db:restore', path);
  expect(await shown(indexer)).toMatchObject({
    name: ALDER,
    hidden: 'by-hand',
    category: 'Books/Comics',
    hasPassword: true,
  });
  expect(await indexer.text('edit', 1, '--category', 'films')).toContain('Movies/HD');
  await indexer.text('edit', 1, '--by-rules', '--no-category');
  await indexer.work();
  expect(await shown(indexer)).toMatchObject({ hidden: null, category: 'TV/HD', hasPassword: true });
});

test('--list overrules the rules until --by-rules', async () => {
  const { indexer } = await indexed(post([file(`${ALDER}.mkv`, 200_000)], { at: at(0) }).slice(0, 5));
  expect(await indexer.text('edit', 1, '--list')).toMatch(/listed by hand\nListed\.$/);
  expect(await indexer.nzbs()).toHaveLength(1);
  expect(await indexer.text('edit', 1, '--by-rules')).toContain('Not listed (incomplete)');
});

test('--join undoes an unmerge', async () => {
  const upload = episode(1, 'scattered');
  const { indexer } = await indexed(upload.articles);
  const [first, ...others] = (await indexer.json('unmerge', (await shown(indexer)).id)).releases.map(({ id }) => id);
  expect(await indexer.json('edit', first, '--join', ...others)).toMatchObject({ id: first, joined: others });
  expect(await indexer.text('edit', first, '--join', others[0])).toContain('one release already');
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole([upload]));
});

test('what is deleted stays so after a sweep and a late article', async () => {
  const uploads = episodes(4);
  const late = uploads[3]!.articles.at(-1)!;
  const { indexer, server } = await indexed(articlesOf(uploads).filter((article) => article !== late));
  for (const { name } of uploads.slice(1))
    await indexer.text('edit', (await indexer.json('show', name)).release.id, '--delete');
  server.add([late]);
  await readAgain(indexer);
  expect(await listed(indexer)).toEqual(whole([uploads[0]!]));
  expect(await indexer.count('releases')).toBe(1);
});

test('a deletion keeps out neither a repost, nor other files under the same label, nor an import', async () => {
  const under = (title, minutes) => post(plainFiles(title), { at: at(minutes), label: 'Alder Creek Season 1' });
  const { indexer, server } = await indexed(under(ALDER, 0));
  const folder = scratch();
  await indexer.text('export', 1, '--out', folder);
  await indexer.text('edit', 1, '--delete');
  await indexer.text('import', folder);
  await indexer.work();
  const [{ id }] = await indexer.nzbs();
  await indexer.text('edit', id, '--delete');

  const others = [under('Alder.Creek.S01E02.720p-OWL', 20), under(ALDER, 180)];
  server.add(others.flat());
  await indexer.work();
  expect(new Set((await indexer.nzbs()).map(({ ids }) => ids))).toEqual(new Set(others.map(idsOf)));
});

test('a dry run, or wrong usage, changes nothing', async () => {
  const { indexer } = await indexed(articlesOf(episodes(2, ['plain'])));
  const before = await indexer.snapshot();
  for (const words of [
    ['--hide'],
    ['--list'],
    ['--category', 2040],
    ['--password', 'x'],
    ['--join', 2],
    ['--delete'],
  ]) {
    expect(await indexer.text('edit', 1, ...words, '--dry-run')).toMatch(/nothing changed/i);
  }
  const wrong = [
    [1],
    [9, '--hide'],
    [9, '--delete'],
    [1, '--hide', '--list'],
    [1, '--hide', '--delete'],
    [1, '--password', ''],
    [1, '--category', 'poetry'],
    [1, '--hide', '--join', 2, 9],
    [1, '--join', 'two'],
  ];
  for (const words of wrong) expect((await indexer.attempt('edit', ...words)).code).toBe(2);
  expect(await indexer.snapshot()).toEqual(before);
});

test('a deleted upload that came in shreds is not assembled again', async () => {
  const { indexer } = await indexed(postShreds(renamedFiles(ALDER, 6), { at: at(0) }));
  const [{ id }] = await indexer.nzbs();
  await indexer.text('edit', id, '--delete');
  await indexer.age(10);
  await indexer.work();
  await readAgain(indexer);
  expect(await indexer.nzbs('--hidden')).toEqual([]);
});

test('what came from a posted NZB and was deleted is brought back by no sweep, no spot and no scan of its posts', async () => {
  const ELSEWHERE = 'alt.binaries.elsewhere';
  const upload = post(plainFiles(ALDER), { at: at(0), groups: [ELSEWHERE] });
  const xml = nzb(disguised(asPosted(upload)), ALDER);
  const carrier = post([{ name: `${ALDER}.nzb`, data: Buffer.from(xml) }], { at: at(90), counter: false });
  const { indexer, server } = await setUp([...upload, ...carrier], { groups: [SAMPLE_GROUP, SPOT_GROUP] });
  await indexer.work();
  const [{ id }] = await indexer.nzbs();
  await indexer.text('edit', id, '--delete');
  await indexer.age(70);
  await indexer.work('prune');
  server.add(spot(xml, { title: ALDER, at: at(100), messageId: workedId(0), by: new Spotter() }));
  await readAgain(indexer);
  expect(await indexer.nzbs()).toEqual([]);

  await indexer.text('groups:add', ELSEWHERE, '--since', 'all');
  await indexer.text('scan', '--limit', 3);
  await indexer.work();
  expect((await indexer.nzbs('--hidden')).flatMap(({ ids }) => ids)).toEqual(idsOf(carrier));
});

test('a password in a subject, a file name or a given name is printed nowhere', async () => {
  const [random, inner] = [randomStem(1), 'Birch.Lane.2019.720p-OWL{{sesame}}.mkv'];
  const { indexer } = await indexed([
    ...post(plainFiles(ALDER), { at: at(0), label: `${ALDER} {{sesame}}` }),
    ...post(plainFiles('Cedar.Point.2020.720p-OWL{{sesame}}'), { at: at(20), from: 'b@example.net' }),
    ...post([file(`${hex(1)}.mkv`)], { at: at(40), label: 'password=sesame', from: 'c@example.net' }),
    ...post(rarSet(random, [file(inner)], 2), { at: at(60), from: 'd@example.net' }),
    ...post([file(`${hex(2)}{{sesame}}.mkv`)], { at: at(80), from: 'e@example.net' }),
  ]);
  const printed = [
    JSON.stringify(await add(indexer, nzb([nzbFile('Dune.Grass.2021{{sesame}}', ['a@x'])]), 'Dune Grass.nzb')),
    await indexer.text('rename', 1, 'Alder Creek {{sesame2}}'),
    await indexer.text('search', '--hidden', '--json'),
    await indexer.text('search', '--unnamed', '--json'),
    await indexer.text('show', 'yEnc', '--json'),
  ];
  for (const { id } of await indexer.rows('select id from releases'))
    printed.push(await indexer.text('show', Number(id), '--json'));
  expect(printed.join().match(/.{0,60}sesame/g)).toBeNull();
  expect(await passwords(indexer)).toContain('sesame2');
});

test('rename says that a password stays with the release', async () => {
  const { indexer } = await setUp(post(plainFiles(ALDER), { at: at(0) }));
  await indexer.work();
  expect(await indexer.text('rename', 1, 'Alder Creek')).not.toContain('password');
  expect(await indexer.text('rename', 1, 'Alder Creek {{sesame}}')).toContain('edit 1 --no-password');
  expect(await indexer.text('rename', 1, '--reset')).toContain('edit 1 --no-password');
});

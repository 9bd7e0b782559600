import { readdirSync } from 'node:fs';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { search } from '../../lib/catalog/search.ts';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { rarSet } from '../../lib/demo/rar.ts';
import { removeFamilies } from '../../lib/derive/remove.ts';
import { NEW_UNTIL } from '../../lib/derive/search-index.ts';
import { inBatch } from '../../lib/learning/batch.ts';
import { lockFamilies } from '../../lib/releases/load.ts';
import { loadSettings } from '../../lib/settings.ts';
import { scratch, setUp } from '../support/indexer.ts';
import { at, file, hex, randomStem, renamedFiles } from '../support/uploads.ts';
import { claim, found, giveNames, listing } from './search-fixtures.ts';

test('a name is found however its words are written, and by no other words', async () => {
  const queries = {
    'Harbour.Lights.S02E04.1080p.WEB-OWL': ['harbour lights', 'LIGHTS.harbour', 'harbour s02', 'harbour S02E04 owl'],
    Café_Zoë_à_Tromsø_2019: ['cafe zoe tromso', 'Café', 'Cafe\u0301 2019', 'ＣＡＦＥ'],
    "The.Miller's.Straße.&.L'Étang": ['millers strasse', 'Miller’s', 'miller and etang', 'letang'],
    'Salt.and.Cedar.3x07': ['salt & cedar', 'salt cedar', 'cedar s03e07'],
    'Agents.of.Q.U.I.L.L.S01E01': ['agents of quill', 'Q.U.I.L.L.'],
    '[Moth] Paper Lantern - 005 [720p]': ['paper lantern 05'],
    'Тихая.Гавань.Ёлки.2021': ['тихая гавань', 'ЕЛКИ'],
    '港の灯台守物語.2020': ['灯台', '港の灯台守物語', '港'],
    '바닷가의 등대': ['바닷가', '등대'],
    'नीली.नदी.2018': ['नदी'],
  };
  const { indexer } = await listing(Object.keys(queries));
  for (const [name, ways] of Object.entries(queries)) {
    for (const query of ways) expect(await found(indexer, query), query).toEqual([name]);
  }
  for (const query of ['harbour cedar', 'harb', 'harbour s02e05', '台灯', 'नद', '%', "'; --", '#5040', '{"\\}']) {
    expect(await found(indexer, query), query).toEqual([]);
  }
});

test('the verb prints a table, and says when there is more', async () => {
  const { indexer, ids } = await listing(['Alder.Creek.S01E01.720p-OWL', 'Alder.Creek.S01E02.720p-OWL']);
  const printed = await indexer.text('search', 'alder', '--limit', 1);
  expect(printed).toMatch(new RegExp(`${ids[1]} +Alder.Creek.S01E02.720p-OWL +603 B +\\d+ d +TV/HD`));
  expect(printed).toContain('The latest 1 of 2.');
  expect(await found(indexer)).toHaveLength(2);
  expect(await indexer.text('search', 'birch')).toContain('Nothing found');
  expect(await indexer.attempt('search', 'a'.repeat(301))).toMatchObject({ code: 2 });
});

test('a hidden release shows only with --hidden, until it is listed', async () => {
  const [first, ...rest] = post([file('Alder.Creek.S01E01.720p-OWL.mkv')], { at: at(0) });
  const { indexer, server } = await setUp([first!]);
  await indexer.work('scan', 'settle');
  expect(await found(indexer, 'alder')).toEqual([]);
  expect(await found(indexer)).toEqual([]);
  expect(await indexer.text('search', 'alder', 'creek', '--hidden')).toMatch(/Alder.Creek.* incomplete/);

  server.add(rest);
  await indexer.work('scan', 'settle');
  expect(await found(indexer, 'alder')).toHaveLength(1);
  expect(await indexer.json('search', '--hidden')).toMatchObject({ total: 1, releases: [{ hidden: null }] });
});

test('the index follows a new name, and keeps nothing of a release that is gone', async () => {
  const { indexer, ids } = await listing(['Alder.Creek.S01E01.720p-OWL']);
  await giveNames(indexer, [[ids[0]!, 'Birch.Lane.2019.720p-OWL']]);
  expect(await found(indexer, 'alder')).toEqual([]);
  expect(await found(indexer, 'birch 720p')).toEqual(['Birch.Lane.2019.720p-OWL']);

  await inBatch({ db: indexer.store!.db, settings: loadSettings(indexer.environment) }, async (batch) =>
    removeFamilies(batch, await lockFamilies(batch.trx, ids)),
  );
  expect(await indexer.count('search_terms')).toBe(0);
});

test('the verb has every filter', async () => {
  const [fresh, old, broken] = [
    'Alder.Creek.S01E02.720p.x265-OWL',
    'Alder.Creek.2019.720p.x264-OWL',
    'Alder.Creek.S01E03-OWL',
  ];
  const groups = [SAMPLE_GROUP, 'alt.binaries.other'];
  const { indexer } = await setUp(
    [
      ...post([file(`${old}.mkv`, 90_000)], { at: at(0), groups }),
      ...post([file(`${broken}.mkv`)], { at: at(60) }).slice(0, 1),
      ...post([file(`${hex(1)}.bin`)], { at: at(120), from: 'Moth <moth@example.org>' }),
      ...post([file(`${fresh}.mkv`)], { at: new Date(Date.now() - 3_600_000), from: 'Zoë <zoe@example.org>' }),
    ],
    { groups },
  );
  await indexer.work('scan', 'settle');
  const answers = {
    'alder --without x265,xvid': [old],
    'alder !x264': [fresh],
    '--season 1 --episode 2': [fresh],
    '--category movies': [old],
    '--category TV/HD --category 2040': [fresh, old],
    '--group alt.binaries.other': [old],
    '--poster Zoë': [fresh],
    '--poster zoe@example.org alder': [fresh],
    '--poster example.org': [fresh],
    '--poster %': [],
    '--since 1d': [fresh],
    '--min-size 80kB': [old],
    '--max-size 80kB': [fresh],
    '--offset 1': [old],
    '--hidden': [fresh, broken, old],
    '--reason any': [broken],
    'alder --reason incomplete': [broken],
    '--reason encrypted': [],
    '--unnamed': [null],
    [`--unnamed ${hex(1)} --poster moth --group ${SAMPLE_GROUP}`]: [null],
    '--unnamed alder': [],
    '--unnamed --poster zoe': [],
    '--unnamed --since 1d': [],
  };
  for (const [argv, names] of Object.entries(answers))
    expect(await found(indexer, ...argv.split(' ')), argv).toEqual(names);
  expect(await indexer.text('search', '--unnamed')).toMatch(new RegExp(`SUBJECT.*${hex(1)}`, 's'));
  for (const argv of ['--category pizza', '--min-size big', '--episode 2', '--reason shy', '--offset 100001'])
    expect(await indexer.attempt('search', ...argv.split(' ')), argv).toMatchObject({ code: 2 });
});

test('common words that are seldom together give every match, in order', async () => {
  const longHead = Array.from({ length: 60 }, (_, index) => `w${index}`).join('.');
  const both = [
    `Heron.Plover.${longHead}`,
    `HeronPlover.${longHead}`,
    `${longHead}.Plover.Heron`,
    'Heron.Plover.2020.x265',
  ];
  const apart = Array.from({ length: 320 }, (_, index) =>
    index % 2 ? `Heron.${index}.720p` : `Plover.${index}.1080p`,
  );
  // The first two have their words while those are new, and the third has them too far back to be paired.
  const { indexer, ids } = await listing([...both.slice(0, 2), 'Alder', 'Birch', ...apart]);
  await giveNames(indexer, [
    [ids[5]!, longHead],
    [ids[6]!, longHead],
  ]);
  for (const index of [2, 3]) await giveNames(indexer, [[ids[index]!, both[index]!]]);
  const { db } = indexer.store!;
  expect(await found(indexer, 'heron plover')).toEqual(both.toReversed());
  expect(await found(indexer, 'heron plover !x265', '--offset', 2)).toEqual([both[0]]);
  expect(await indexer.count(`catalog where 'heron' = any (new_terms)`)).toBe(NEW_UNTIL);
  await db.transaction().execute(async (trx) => {
    const state = sql<{ reads: number; workers: string }>`
      select pg_stat_get_xact_numscans('catalog_by_terms'::regclass) as reads,
        current_setting('max_parallel_workers_per_gather') as workers`;
    const [before] = (await state.execute(trx)).rows;
    expect(await search(trx, { text: '720p 1080p', limit: 1 })).toEqual({ hits: [], total: 0, capped: false });
    expect((await state.execute(trx)).rows).toEqual([{ reads: before!.reads + 1, workers: '0' }]);
  });

  await indexer.rows(`update catalog set bytes = 5e9 where release_id = ${ids[4]}`);
  for (const words of ['', 'plover']) expect(await found(indexer, words, '--min-size', '1GB')).toEqual([apart[0]]);
  // Too many for a look-up, though the newest hardly show it.
  await indexer.rows(`update catalog set bytes = 5e9 where release_id in (${ids.toSpliced(211, 112).join()})`);
  expect(await search(db, { minBytes: 1e9, limit: 1, offset: 0 }, 2)).toMatchObject({
    hits: [{ id: ids.at(-1) }],
    total: 2,
    capped: true,
  });
  expect(await search(db, { minBytes: 1e9, limit: 1, offset: 1 })).toMatchObject({
    hits: [{ id: ids[210] }],
    total: 212,
    capped: false,
  });

  await claim(indexer, [{ release_id: ids[0], listed: false }]);
  expect(await found(indexer, 'heron plover')).toHaveLength(3);
  expect(await found(indexer, 'heron plover', '--hidden')).toHaveLength(4);
});

test('a release that waits for a job has one row in the index, and is found with --hidden all the same', async () => {
  const name = 'Alder.Creek.S01E01.720p-OWL';
  const { indexer } = await setUp(post(renamedFiles(name), { at: at(0) }));
  await indexer.work('scan', 'settle', 'probe');
  expect(await indexer.rows('select term from search_terms')).toEqual([{ term: '-?unread' }]);
  for (const argv of ['--hidden', 'alder creek --hidden', 'alder --reason unread', '--reason any --category tv'])
    expect(await found(indexer, ...argv.split(' ')), argv).toEqual([name]);
  for (const argv of ['alder', 'birch --hidden', 'alder --reason gone'])
    expect(await found(indexer, ...argv.split(' ')), argv).toEqual([]);
  await indexer.work();
  expect(await found(indexer, 'alder creek')).toEqual([name]);
  expect(await indexer.count(`search_terms where term like '-%'`)).toBe(0);
});

test('a release is found by the name inside it too, and filed by what is inside', async () => {
  const volumes = rarSet('Evening At The Lake', [file('The Reeds - Low Tide.flac', 90_000)], 2);
  const { indexer } = await setUp(post(volumes, { at: at(0) }));
  await indexer.work();
  expect((await indexer.json('search', 'reeds low tide')).releases).toMatchObject([
    { name: 'Evening At The Lake', alias: 'The Reeds - Low Tide', category: 'Audio/Lossless' },
  ]);
});

test('a release is found by its doubtful label as well as by its name', async () => {
  const volumes = rarSet(randomStem(1), [file('Birch.Lane.2019.720p-OWL.mkv', 90_000)], 2);
  const { indexer } = await setUp(post(volumes, { at: at(0), label: 'Skipper' }));
  await indexer.work();
  for (const words of ['skipper', 'birch lane'])
    expect(await found(indexer, words)).toEqual(['Birch.Lane.2019.720p-OWL']);
});

test("the operator's category decides, and a spot's does not overrule a name", async () => {
  const { indexer, ids } = await listing(['Alder.Creek.S01E01.720p-OWL']);
  const category = async () => (await indexer.json('search')).releases[0].category;
  await claim(indexer, [{ release_id: ids[0], category: 2000 }], 'spot');
  expect(await category()).toBe('TV/HD');
  await claim(indexer, [{ release_id: ids[0], category: 2000 }]);
  expect(await category()).toBe('Movies/HD');
  expect(await found(indexer, '--category', 'tv')).toEqual([]);
});

test('export writes what is listed, and a hidden release when it is asked for', async () => {
  const { indexer, ids } = await listing(['Alder.Creek.2019', '../Birch.Lane.2020']);
  await claim(indexer, [{ release_id: ids[1], listed: false }]);
  const [listed, hidden] = [`Alder.Creek.2019.${ids[0]}.nzb`, `_Birch.Lane.2020.${ids[1]}.nzb`];
  const written = {
    '--all': [listed],
    '--all --hidden': [listed, hidden],
    [`${ids[1]}`]: [hidden],
    '--all --dry-run': [],
  };
  for (const [argv, files] of Object.entries(written)) {
    const folder = scratch();
    await indexer.text('export', ...argv.split(' '), '--out', folder);
    expect(readdirSync(folder).sort(), argv).toEqual(files);
  }
  for (const argv of [[], ['--all', ids[0]!], [99]])
    expect(await indexer.attempt('export', ...argv, '--out', scratch())).toMatchObject({ code: 2 });
});

test('music and books are found by their format, where only their files tell it', async () => {
  const tracks = ['01 Wick.mp3', '02 Ash.mp3'].map((name) => file(name));
  const { indexer } = await setUp([
    ...post([...tracks, file('booklet.pdf', 10)], { at: at(0), label: 'The Reeds - Low Tide (2020)' }),
    ...post(rarSet('Ann Marsh - High Water', [file('book.epub')], 2), { at: at(60) }),
  ]);
  await indexer.work();
  expect(await found(indexer, 'mp3')).toEqual(['The Reeds - Low Tide (2020)']);
  expect(await found(indexer, 'marsh epub')).toEqual(['Ann Marsh - High Water']);
  expect(await found(indexer, 'reeds pdf')).toEqual([]);
});

test('a release is found by each of its groups, however many', async () => {
  const groups = Array.from({ length: 60 }, (_, index) => `alt.binaries.g${index + 10}`);
  const { indexer } = await setUp(post([file('Alder.Creek.2019.mkv', 100)], { at: at(0), groups }), { groups });
  await indexer.work('scan', 'settle');
  expect((await indexer.json('search', 'alder', '--group', groups.at(-1)!)).releases).toMatchObject([{ groups }]);
});

test('a search that looked only through the newest says so', async () => {
  const { indexer, ids } = await listing(['Alder.Creek.2019']);
  await indexer.rows(`update catalog set hidden = 'unread', new_terms = null, terms = terms || '{?unread}'`);
  await indexer.rows(
    `insert into search_terms (term, since, release_id) select '-?unread', now() - n * interval '1 s', ${ids[0]} from generate_series(1, 5000) as n`,
  );
  expect(await indexer.text('search', 'alder', '--reason', 'unread')).toMatch(/Alder.*Only the newest were/s);
  expect(await indexer.text('search', 'birch', '--reason', 'unread')).toMatch(/Nothing found.*Only the newest were/s);
});

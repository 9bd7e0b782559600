import { expect, test } from 'vitest';
import { inBatch } from '../../lib/learning/batch.ts';

import { removeFamilies } from '../../lib/derive/remove.ts';
import { post } from '../../lib/demo/posting.ts';
import { lockFamilies } from '../../lib/releases/load.ts';
import { loadSettings } from '../../lib/settings.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
import { at, file } from '../support/uploads.ts';
import { giveNames, listing } from './search-fixtures.ts';

async function found(indexer: Indexer, ...argv: string[]) {
  return (await indexer.json('search', ...argv)).releases.map(({ name }) => name);
}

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
  expect(printed).toContain('The newest 1 of 2.');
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

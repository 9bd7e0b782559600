import { expect, test, vi } from 'vitest';
import { Guesses } from '../../lib/serve/guesses.ts';
import { emptyIndexer } from '../support/indexer.ts';
import { API_KEY, serve } from './newznab-fixtures.ts';
import { listing } from './search-fixtures.ts';

const API_KEY_ALICE = 'alices-own-key';

test('each person has a key, which their links carry and the log names without showing it', async () => {
  const { url, ask, items, lines } = await serve((await listing(['Birch.Lane.2019.720p-OWL'])).indexer, {
    API_KEY_ALICE,
  });
  const [item] = await items('t=search&q=birch', API_KEY_ALICE);
  expect(item.link).toBe(`${url}/api?t=get&id=1&apikey=${API_KEY_ALICE}`);
  await (await fetch(item.link)).text();
  await ask(`t=search&q=${API_KEY_ALICE}%0Ab{{secret}}&APIKEY=${API_KEY_ALICE}`, API_KEY);
  expect(await (await ask('t=search', `${API_KEY_ALICE.slice(0, -1)}x`)).text()).toContain('Incorrect API key');
  await fetch(`${url}/api/${API_KEY_ALICE}&apikey=slip`);

  await vi.waitUntil(() => lines.length === 5);
  expect(lines.map((line) => /^\S+Z 127\.0\.0\.1 (.*) \d+ ms$/.exec(line)![1])).toEqual([
    'alice GET /api?t=search&q=birch 200',
    'alice GET /api?t=get&id=1 200',
    'default GET /api?t=search&q=***%0Ab 200',
    '- GET /api?t=search 401',
    '- GET /api/*** 404',
  ]);
});

test('personal keys are enough, but no two may be the same', async () => {
  const indexer = await emptyIndexer();
  const { ask } = await serve(indexer, { API_KEY: '', API_KEY_ALICE });
  expect([(await ask('t=search', API_KEY_ALICE)).status, (await ask('t=search', '')).status]).toEqual([200, 401]);
  await expect(serve(indexer, { API_KEY_ALICE, API_KEY_BOB: API_KEY_ALICE })).rejects.toThrow(
    /^The keys of alice and bob are the same/,
  );
});

test('while a guess waits for its refusal, a right key from the same address is let in', async () => {
  const { ask } = await serve(await emptyIndexer());
  for (let slip = 0; slip < 5; slip++) await ask('t=search', 'wrong');
  const answered: number[] = [];
  const guess = ask('t=search', 'wrong').then(({ status }) => answered.push(status));
  answered.push((await ask('t=search')).status);
  await guess;
  expect(answered).toEqual([200, 401]);
});

test('guesses take turns by address, and are forgotten', () => {
  const guesses = new Guesses();
  const waits = Array.from({ length: 20 }, () => guesses.add('a', 0));
  expect([waits[4], waits[5], waits[6], waits[19]]).toEqual([0, 1000, 2000, 10_000]);
  expect(guesses.add('b', 0)).toBe(0);
  expect(guesses.add('a', 60_000)).toBe(1000);
  expect(guesses.add('a', 3_600_000)).toBe(0);
});

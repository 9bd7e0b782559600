import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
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

test('once keys are being guessed behind a proxy, a right one waits for its turn, unless its sender is known', async () => {
  const { url } = await serve(await emptyIndexer());
  const from = (address: string, key: string) =>
    fetch(`${url}/api?t=search&apikey=${encodeURIComponent(key)}`, { headers: { 'X-Forwarded-For': address } });
  await from('192.0.2.1', API_KEY);
  for (let slip = 0; slip < 5; slip++) await from(`198.51.100.${slip}`, 'wrong');
  const [known, stranger] = ['192.0.2.1', '198.51.100.9'].map(async (address) => (await from(address, API_KEY)).status);
  expect(await Promise.race([stranger, sleep(500, 'nothing yet')])).toBe('nothing yet');
  expect(await Promise.race([stranger, known.then((status) => `known ${status}`)])).toBe('known 200');
  expect(await stranger).toBe(200);
});

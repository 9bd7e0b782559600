import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, test, vi } from 'vitest';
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

test('once keys are being guessed, a right one waits for its turn as a wrong one does, and is then let in', async () => {
  const { ask } = await serve(await emptyIndexer());
  for (let slip = 0; slip < 5; slip++) await ask('t=search', 'wrong');
  const answer = ask('t=search').then(({ status }) => status);
  expect(await Promise.race([answer, sleep(500, 'nothing yet')])).toBe('nothing yet');
  expect(await answer).toBe(200);
});

describe('after five wrong keys from an address', () => {
  const ADDRESS = '2001:db8:1:2::1';
  let [guesses, answers] = [new Guesses(), [] as string[]];
  const give = (key: string, more = {}) =>
    void guesses
      .mayAnswer({
        address: ADDRESS,
        program: 'Sonarr',
        key,
        isRight: key.startsWith('right'),
        hasHungUp: () => false,
        ...more,
      })
      .then((may) => answers.push(may ? key : `not ${key}`));
  const within = (milliseconds: number) => vi.advanceTimersByTimeAsync(milliseconds).then(() => answers.splice(0));

  beforeEach(async () => {
    vi.useFakeTimers();
    [guesses, answers] = [new Guesses(), []];
    for (const key of ['right', 'a', 'b', 'c', 'd', 'e']) give(key);
    expect(await within(0)).toHaveLength(6);
    return () => void vi.useRealTimers();
  });

  test('one key a second is looked at, right or wrong, the newest first, and the rest are turned away', async () => {
    for (let guess = 0; guess < 100; guess++) give('wrong', { address: `2001:db8:1:2::${guess}` });
    give('right too');
    give('gone', { hasHungUp: () => true });
    expect(await within(999)).toEqual([]);
    expect(await within(1)).toEqual(['not gone', 'right too']);
    expect(await within(11_000)).toEqual([...Array(9).fill('wrong'), ...Array(91).fill('not wrong')]);
  });

  test('a long key, a client that was let in before, and other addresses do not wait', async () => {
    const long = 'right'.padEnd(32, 'x');
    give('right', { program: 'curl' });
    give(long);
    give('right');
    give('wrong', { address: '192.0.2.1' });
    expect(await within(0)).toEqual([long, 'right', 'wrong']);
  });

  test('they are forgotten in ten minutes', async () => {
    await within(600_000);
    give('wrong');
    expect(await within(0)).toEqual(['wrong']);
  });
});

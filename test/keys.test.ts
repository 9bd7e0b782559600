import { beforeEach, describe, expect, test, vi } from 'vitest';
import { keyWarnings } from '../lib/serve/access.ts';
import { Guesses } from '../lib/serve/guesses.ts';

test('a short key is warned of, by its name alone', () => {
  const holders = [
    { name: 'alice', key: 'sesame' },
    { name: 'bob', key: 'twelve-chars' },
  ];
  expect(keyWarnings({ holders, publicUrl: null })).toEqual([expect.stringMatching(/^(?!.*sesame)The key of alice /)]);
});

describe('after five wrong keys from strangers', () => {
  let [guesses, answers] = [new Guesses(), [] as string[]];
  const give = (client: string, key: string, hasHungUp = () => false) =>
    void guesses
      .mayAnswer({ client, key, isRight: key.startsWith('right'), hasHungUp })
      .then((may) => answers.push(may ? key : `not ${key}`));
  const within = (milliseconds: number) => vi.advanceTimersByTimeAsync(milliseconds).then(() => answers.splice(0));

  beforeEach(async () => {
    vi.useFakeTimers();
    [guesses, answers] = [new Guesses(), []];
    give('Sonarr', 'right');
    for (const key of 'abcde') give(`stranger ${key}`, key);
    expect(await within(0)).toHaveLength(6);
    return () => void vi.useRealTimers();
  });

  test('one key a second is looked at, right or wrong, the newest first, and the rest are turned away', async () => {
    for (let guess = 0; guess < 100; guess++) give(`stranger ${guess}`, 'wrong');
    give('Radarr', 'right too');
    give('curl', 'gone', () => true);
    expect(await within(999)).toEqual([]);
    expect(await within(1)).toEqual(['not gone', 'right too']);
    expect(await within(11_000)).toEqual([...Array(9).fill('wrong'), ...Array(91).fill('not wrong')]);
  });

  test('a long key, and a client that was let in before, do not wait', async () => {
    const long = 'right'.padEnd(32, 'x');
    give('curl', 'right');
    give('curl', long);
    give('Sonarr', 'right again');
    expect(await within(0)).toEqual([long, 'right again']);
  });

  test('who passes for that client gets five more guesses, and then no quick yes either', async () => {
    for (const key of ['f', 'g', 'h', 'i', 'j', 'k', 'right']) give('Sonarr', key);
    expect(await within(999)).toEqual(['f', 'g', 'h', 'i', 'j']);
    expect(await within(1)).toEqual(['right']);
    give('Sonarr', 'right');
    expect(await within(999)).toEqual([]);
  });

  test('they are forgotten in ten minutes', async () => {
    await within(600_000);
    give('stranger', 'wrong');
    expect(await within(0)).toEqual(['wrong']);
  });
});

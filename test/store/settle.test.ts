import { expect, test } from 'vitest';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { episode, header, listed, whole } from '../support/feeds.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
import { BODY, on, OVERVIEW, type Trait } from '../support/server.ts';
import { at, file, hex } from '../support/uploads.ts';

const seconds = (minutes: number) => +at(minutes) / 1000;

/** How many releases still wait after `settle`, once a group's cursors are set like this. */
async function waitingWith(indexer: Indexer, cursors: string, group = SAMPLE_GROUP) {
  await indexer.rows(`update newsgroups set ${cursors} where name = '${group}'`);
  await indexer.work('settle');
  return indexer.count('unsettled');
}
const scannedUntil = (minutes: number) => `caught_up_at = null, high_time = ${seconds(minutes)}`;

test('a crosspost settles once all its groups are scanned 10 minutes past it, and 10 minutes back', async () => {
  const groups = [SAMPLE_GROUP, 'alt.binaries.second'];
  const { indexer } = await setUp(post([file(hex(0), 300)], { at: at(0), groups }), { groups });
  await indexer.work('scan');
  expect(await waitingWith(indexer, scannedUntil(9), groups[1])).toBe(1);
  await indexer.rows(`update newsgroups set floor = low - 1, low_time = ${seconds(-9)} where name = '${SAMPLE_GROUP}'`);
  expect(await waitingWith(indexer, scannedUntil(11), groups[1])).toBe(1);
  expect(await waitingWith(indexer, `low_time = ${seconds(-11)}`)).toBe(0);
});

test('lone files that are neighbours settle together', async () => {
  const files = [0, 8, 16].map((minute) => post([file(hex(minute), 300)], { at: at(minute), counter: false }));
  const { indexer } = await setUp(files.flat());
  await indexer.work('scan');
  expect(await waitingWith(indexer, scannedUntil(25))).toBe(3);
  expect(await waitingWith(indexer, scannedUntil(27))).toBe(0);
});

/** Lets `meanwhile` happen while the server holds back its reply to the next such command. */
function interruption(command: RegExp) {
  const pending: (() => Promise<unknown>)[] = [];
  const trait: Trait = async (_, next) => {
    await pending.shift()?.();
    return next();
  };
  return { trait: on(command, trait), next: (meanwhile: () => Promise<unknown>) => pending.push(meanwhile) };
}

test('a probe whose lease another job has taken over stores nothing', async () => {
  const { trait, next } = interruption(BODY);
  const { indexer, server } = await setUp(episode(1, 'hidden').articles, { traits: [trait] });
  await indexer.work('scan', 'settle');
  next(() => indexer.rows(`update pending_releases set lease = 1, due_at = now() + interval '1 hour'`));
  await indexer.work('probe');
  expect([server.stats.bodies.length, await indexer.count('inspections')]).toEqual([1, 0]);
});

test('articles that are scanned while `name` reads their release are not lost', async () => {
  const { trait, next } = interruption(OVERVIEW);
  const upload = episode(1, 'hidden');
  const { indexer, server } = await setUp(upload.articles.slice(0, -1), { traits: [trait] });
  await indexer.work('scan', 'settle', 'probe');
  server.add(upload.articles.slice(-1));
  next(() => indexer.work('scan'));
  await indexer.work('name', 'probe');
  expect(await listed(indexer)).toEqual(whole([upload]));
});

test.runIf(process.env.TEST_ENGINE === 'postgres')(
  'a long queue gives its pages back once it is worked off',
  async () => {
    const junk = Array.from({ length: 10_000 }, (_, index) => header(`"${hex(index)}.bin" yEnc (1/9${index})`));
    const { indexer } = await setUp(junk);
    await indexer.work('scan', 'settle');
    expect(await indexer.rows(`select pg_relation_size('unsettled') as size`)).toEqual([{ size: 0 }]);
  },
);

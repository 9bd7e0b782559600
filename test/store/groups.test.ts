import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { emptyIndexer, Indexer, scratch, setUp } from '../support/indexer.ts';
import { on, ON_CONNECT, say, startServer } from '../support/server.ts';
import { at, file, hex } from '../support/uploads.ts';

const GROUPS = ['alt.binaries.alder', 'alt.binaries.aspen', 'alt.binaries.birch'];
const namesIn = ({ groups }) => groups.map(({ name }) => name);

test("the server's groups are listed before there is a store, and none is made", async () => {
  const [server, home] = [await startServer([], { groups: GROUPS }), scratch()];
  const indexer = new Indexer({ INDEXER_HOME: home, NNTP_URL: server.url });
  expect(namesIn(await indexer.json('groups:list', '--remote', 'alt.binaries.a*'))).toEqual(GROUPS.slice(0, 2));
  expect(namesIn(await indexer.json('groups:add', '*.birch', '--dry-run'))).toEqual([GROUPS[2]]);
  expect(namesIn(await indexer.json('groups:list', '--remote'))).toEqual(GROUPS);
  expect(await indexer.text('groups:list', '--remote', 'birch')).toContain('Try "*birch*"');
  expect((await indexer.attempt('groups:add', 'alt.binaries.adler')).code).toBe(2);
  expect(readdirSync(home)).toEqual([]);
});

test('groups:add takes patterns, and refuses one that matches nothing or thousands', async () => {
  const many = Array.from({ length: 5001 }, (_, index) => `many.${index}`);
  const server = await startServer([], { groups: [...GROUPS, ...many] });
  const indexer = await emptyIndexer({ NNTP_URL: server.url });
  expect((await indexer.attempt('groups:add', GROUPS[2]!, 'alt.c*')).err).toContain('no group like alt.c*');
  expect((await indexer.attempt('groups:add', '*')).err).toContain('more than 5,000 groups');
  expect(await indexer.count('newsgroups')).toBe(0);
  await indexer.text('groups:add', 'alt.binaries.a*', GROUPS[0]!);
  expect(namesIn(await indexer.json('groups:list'))).toEqual(GROUPS.slice(0, 2));
  expect((await indexer.attempt('groups:remove', 'alt.binaries.a.*')).code).toBe(2);
  await indexer.text('groups:remove', '*', '--dry-run');
  expect((await indexer.json('groups:remove', '*.a?pen')).groups).toEqual([GROUPS[1]]);
  expect(namesIn(await indexer.json('groups:list'))).toEqual([GROUPS[0]]);
});

test('groups:add refuses a mistyped name, but takes one on trust while the server is down', async () => {
  const { indexer } = await setUp([], { groups: GROUPS });
  expect(await indexer.attempt('groups:add', 'alt.binaries.adler')).toMatchObject({
    code: 2,
    err: expect.stringContaining('has no group alt.binaries.adler'),
  });
  indexer.environment.NNTP_URL = (await startServer([on(ON_CONNECT, say('502 account expired'))])).url;
  expect(await indexer.attempt('groups:add', 'alt.binaries.cedar')).toMatchObject({
    code: 0,
    err: expect.stringContaining('could not be checked'),
  });
  expect((await indexer.attempt('groups:add', 'alt.binaries.d*')).code).toBe(1);
  expect(namesIn(await indexer.json('groups:list'))).toEqual([...GROUPS, 'alt.binaries.cedar']);
});

test('a group that is added again keeps its start unless --since is given, and a dry run says so', async () => {
  const { indexer } = await setUp([], { groups: GROUPS });
  const start = async (...words) => (await indexer.json('groups:add', GROUPS[0]!, ...words)).groups[0].since;
  expect([await start('--dry-run'), await start()]).toEqual([0, 0]);
  await start('--since', '2020-01-01');
  expect((await indexer.json('groups:list')).groups[0].since).toBe(Date.UTC(2020, 0, 1) / 1000);
});

test('sweep takes several groups and patterns, but none that was removed', async () => {
  const articles = GROUPS.flatMap((group, index) => post([file(hex(index), 100)], { at: at(index), groups: [group] }));
  const { indexer } = await setUp(articles, { groups: GROUPS });
  await indexer.work('scan');
  expect(await indexer.json('sweep', '*.a*', GROUPS[0]!, '--since', 'all')).toMatchObject({ done: 2 });
  await indexer.text('groups:remove', GROUPS[2]!);
  expect((await indexer.attempt('sweep', GROUPS[2]!, '--since', 'all')).code).toBe(2);
});

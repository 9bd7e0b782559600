import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { emptyIndexer, Indexer, scratch, setUp } from '../support/indexer.ts';
import { startServer } from '../support/server.ts';

const GROUPS = ['alt.binaries.alder', 'alt.binaries.aspen', 'alt.binaries.birch'];
const namesIn = ({ groups }) => groups.map(({ name }) => name);

test("the server's groups are listed before there is a store, and none is made", async () => {
  const [server, home] = [await startServer([], { groups: GROUPS }), scratch()];
  const indexer = new Indexer({ INDEXER_HOME: home, NNTP_URL: server.url });
  expect(namesIn(await indexer.json('groups:list', '--remote', 'alt.binaries.a*'))).toEqual(GROUPS.slice(0, 2));
  expect(namesIn(await indexer.json('groups:add', '*.birch', '--dry-run'))).toEqual([GROUPS[2]]);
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
  expect((await indexer.json('groups:remove', '*.a?pen')).groups).toEqual([GROUPS[1]]);
  expect(namesIn(await indexer.json('groups:list'))).toEqual([GROUPS[0]]);
});

test('a dry run of restore calls a good backup good, beside a store that is in use', async () => {
  const [{ indexer }, path] = [await setUp(), join(scratch(), 'backup.gz')];
  await indexer.text('db:dump', path);
  expect(await indexer.text('db:restore', path, '--dry-run')).toMatch(/is sound\. It has \d+ rows?.*already has data/s);
});

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { rarSet } from '../../lib/demo/packing.ts';
import { post } from '../../lib/demo/posting.ts';
import { Downloads } from '../../lib/serve/download.ts';
import { Indexer, scratch, setUp } from '../support/indexer.ts';
import { writeNzb } from '../support/nzbs.ts';
import { emptyDatabase } from '../support/stores.ts';
import { at, file, hex } from '../support/uploads.ts';
import { attribute, readXml, serve } from './newznab-fixtures.ts';
import { claim, listing } from './search-fixtures.ts';

const NAME = 'Birch.Lane.2019.720p-OWL';

function nzbWith(sizes: number[]) {
  const segments = sizes.map((bytes, index) => ({ part: index + 1, bytes, messageId: `${hex(index)}@example.net` }));
  const subject = `"${NAME}.mkv" yEnc (1/${sizes.length})`;
  return writeNzb({
    name: NAME,
    files: [{ poster: 'a@example.net', date: 1.7e9, subject, groups: ['alt.binaries.a'], segments }],
  });
}

async function importLarge(indexer: Indexer) {
  const path = join(scratch(), 'large.nzb');
  writeFileSync(path, nzbWith(Array(100_000).fill(700_000)));
  await indexer.text('import', path);
}

/** A client that reads the headers, and then nothing. */
async function stall(url: string) {
  const request = get(url, { agent: false }).on('error', () => {});
  onTestFinished(() => void request.destroy());
  return ((await once(request, 'response')) as IncomingMessage[])[0]!;
}

test('with 100 stalled downloads of 100,000 segments, serve answers in a 256 MB heap', async () => {
  const { environment, remove } = await emptyDatabase();
  onTestFinished(remove);
  const indexer = new Indexer({ ...environment, API_KEY: 'key' });
  await importLarge(indexer);
  const { child } = indexer.spawn(['serve', '--port', '0', '--json'], { NODE_OPTIONS: '--max-old-space-size=256' });
  const api = `${JSON.parse(String(await once(child.stdout, 'data'))).url}/api?apikey=key`;

  const stalled = await Promise.all(Array.from({ length: 100 }, () => stall(`${api}&t=get&id=1`)));
  expect(new Set(stalled.map(({ statusCode }) => statusCode))).toEqual(new Set([200]));
  expect(await (await fetch(`${api}&t=search`)).text()).toContain(NAME);
  // A job gets the store meanwhile, and those who were waiting still get what they asked for.
  await indexer.text('rename', 1, 'Alder.Creek.2020');
  const whole = Buffer.concat(await stalled[0]!.toArray()).toString();
  expect([whole.length, whole.split('<segment ').length - 1]).toEqual([
    Number(stalled[0]!.headers['content-length']),
    100_000,
  ]);
});

test('a client that takes nothing is cut off, with the requests behind its first', async () => {
  const { indexer } = await setUp();
  await importLarge(indexer);
  const { url, lines } = await serve(indexer, { API_KEY: 'key' }, undefined, { stallMs: 100 });
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  socket.write('GET /api?t=get&id=1&apikey=key HTTP/1.1\r\nHost: localhost\r\n\r\n'.repeat(2));
  await vi.waitUntil(() => lines.length === 2, 20_000);
  for (const line of lines) expect(line).toMatch(/ cut short$/);
});

test('while waiting downloads hold too much, more are put off', async () => {
  const downloads = new Downloads((await listing([NAME])).indexer.store!.db, 1);
  const body = (await downloads.reply(1)).body as Readable;
  await expect(downloads.reply(1)).rejects.toThrow('Request limit reached');
  await once(body.destroy(), 'close');
  expect(await downloads.reply(1)).toMatchObject({ status: 200 });
});

test('a password goes out in the NZB, letter for letter, and nowhere else', async () => {
  const password = 's3cret <&"> e\u0301\tend';
  const { indexer } = await setUp([
    ...post([file('Alder.Creek.2020.720p-OWL.mkv')], { at: at(0) }),
    ...post(rarSet(NAME, [file(`${NAME}.mkv`)], 2), { at: at(60) }),
  ]);
  await indexer.work('scan', 'settle');
  const { ask, items, lines } = await serve(indexer);
  const flags = async () => (await items('t=search')).map((item) => attribute(item, 'password'));
  // Nobody has looked into the archive yet.
  expect(await flags()).toEqual([[], ['0']]);

  const id = (await indexer.json('search', 'birch')).releases[0].id;
  await claim(indexer, [{ release_id: id, password }]);
  expect(await flags()).toEqual([['1'], ['0']]);
  expect(await (await ask(`t=get&id=${id}`)).text()).toContain(
    '<meta type="password">s3cret &lt;&amp;&quot;&gt; e\u0301&#9;end</meta>',
  );
  const shown = [await (await ask('t=search')).text(), await indexer.text('search', '--json'), ...lines];
  expect(shown.join()).not.toContain('s3cret');
  expect(await items('t=search&q=s3cret')).toEqual([]);
});

test('a segment of unknown size is given a likely one', () => {
  const sizes = (given: number[]) =>
    [readXml(nzbWith(given)).nzb.file.segments.segment].flat().map(({ bytes }) => Number(bytes));
  expect(sizes([0, 500, 20])).toEqual([500, 500, 20]);
  expect(sizes([0])[0]).toBeGreaterThan(0);
});

test('the NZB of a repost takes the parts that it lacks from the other posting', async () => {
  const [first, again] = [0, 600].map((minutes) => post([file(`${NAME}.mkv`, 100_000)], { at: at(minutes) }));
  const { indexer } = await setUp([...first!.toSpliced(1, 1), ...again!.toSpliced(3, 1)]);
  await indexer.work();
  const [nzb, ...others] = await indexer.nzbs();
  const partOf = (id: string) =>
    Math.max(...[first!, again!].map((all) => all.findIndex(({ messageId }) => messageId === id)));
  expect([nzb!.files[0].ids.map(partOf), others]).toEqual([[0, 1, 2, 3, 4], []]);
});

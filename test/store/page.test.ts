import { expect, test } from 'vitest';
import { post, type SampleArticle } from '../../lib/demo/posting.ts';
import { articlesOf, episodes } from '../support/feeds.ts';
import { emptyIndexer, idsOf, readNzb, setUp } from '../support/indexer.ts';
import { cookieFor, giveKey, HOSTILE_NAME, KEY } from '../support/page.ts';
import { at, file, hex } from '../support/uploads.ts';
import { serve } from './newznab-fixtures.ts';

const UPLOADS = episodes(3);
const PATHS = ['/', '/?show=also', '/release?id=1', '/nzb?id=1', '/status'];

const hitsIn = (markup: string) => markup.split('class="name"').length - 1;

async function served(more: SampleArticle[] = []) {
  const { indexer } = await setUp([...articlesOf(UPLOADS), ...post([file(hex(1))], { at: at(200) }), ...more]);
  await indexer.work();
  const { url, lines: log } = await serve(indexer);
  const headers = await cookieFor(url);
  const get = (path: string) => fetch(url + path, { headers });
  return { indexer, url, log, get, read: async (path: string) => (await get(path)).text() };
}

test('without the key, or with a made-up cookie, nothing shows', async () => {
  const { url } = await served();
  for (const path of PATHS) expect(await (await fetch(url + path)).text()).toMatch(/^(?!.*Alder).*Your key/s);
  const forged = await fetch(`${url}/release?id=1`, { headers: { cookie: `indexer=${'A'.repeat(43)}` } });
  expect([forged.status, forged.headers.get('set-cookie')]).toEqual([401, expect.stringContaining('Max-Age=0')]);
  const wrong = await giveKey(url, 'guess');
  expect([wrong.status, wrong.headers.get('set-cookie'), await wrong.text()]).toEqual([
    401,
    null,
    expect.stringContaining('key is wrong'),
  ]);
  expect((await giveKey(url, 'x'.repeat(5000))).status).toBe(413);
});

test('the key leads on to what was asked for, and is in no cookie, page or log line', async () => {
  const { indexer, url, log, read } = await served();
  const before = await indexer.snapshot();
  const { headers } = await giveKey(`${url}/release?id=1`, KEY);
  expect(headers.get('location')).toBe('./release?id=1');
  expect(headers.get('set-cookie')).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect((await giveKey(url, KEY, { origin: 'https://example.net' })).headers.get('set-cookie')).toMatch(/; Secure$/);
  expect([headers.get('set-cookie'), ...(await Promise.all(PATHS.map(read))), ...log].join()).not.toMatch(
    /a.{1,3}key.{1,5}more/,
  );
  expect(await indexer.snapshot()).toEqual(before);
});

test("a cookie is one person's, and lapses with their key", async () => {
  const indexer = await emptyIndexer();
  const both = await serve(indexer, { API_KEY_ALICE: 'alices-key' });
  const headers = await cookieFor(both.url, 'alices-key');
  expect((await fetch(`${both.url}/status`, { headers })).status).toBe(200);
  await expect.poll(() => both.lines.at(-1)).toMatch(/alice.*\/status/);
  expect((await fetch(`${(await serve(indexer)).url}/status`, { headers })).status).toBe(401);
});

test('a release that the rules hide can be downloaded, and one that is blocked or hidden by hand cannot', async () => {
  const start = post([file('Cedar.Point.2020.mkv')], { at: at(300) }).slice(0, 2);
  const { indexer, read, get } = await served(start);
  const { id } = (await indexer.json('show', 'Cedar')).release;
  expect(await read(`/release?id=${id}`)).toMatch(/Not listed.*Download NZB/s);
  expect(readNzb(await read(`/nzb?id=${id}`)).ids).toEqual(idsOf(start));

  await indexer.text('rules:block', '--release', id);
  await indexer.text('edit', 1, '--hide');
  for (const withheld of [id, 1]) {
    expect(await read(`/release?id=${withheld}`)).not.toContain('Download NZB');
    expect((await get(`/nzb?id=${withheld}`)).status).toBe(404);
  }
});

test('nor can one whose spot was withdrawn', async () => {
  const { indexer, get } = await served();
  await indexer.rows(`update releases set imported = true where id = 1`);
  await indexer.rows(
    `insert into claims (release_id, source, evidence, name, listed) values (1, 'spot', 'a@b', 'Dune', false)`,
  );
  await indexer.work('readable');
  expect(await indexer.rows('select hidden from catalog where release_id = 1')).toEqual([{ hidden: 'withdrawn' }]);
  expect((await get('/nzb?id=1')).status).toBe(404);
});

test('hidden and unnamed releases are found on request', async () => {
  const { indexer, read, get } = await served();
  await indexer.text('edit', 1, '--hide', '--password', 'sesame');
  expect(await read('/')).not.toContain(UPLOADS[0]!.name);
  expect(await read('/?show=by-hand')).toContain(UPLOADS[0]!.name);
  expect(await read('/?show=unnamed')).toContain(hex(1));
  expect(await read('/release?id=1')).toMatch(/^(?!.*sesame).*because it was hidden by hand/s);
  const pending = (await indexer.json('show', hex(1))).release.id;
  expect((await get(`/nzb?id=${pending}`)).status).toBe(404);
});

test('each filter narrows the search', async () => {
  const { read } = await served();
  const counts = {
    'category=5000&season=1&episode=2': 1,
    'category=2000': 0,
    'poster=poster3&group=alt.binaries.sample&max=1': 1,
    'group=alt.binaries.other': 0,
    'min=1': 0,
    'days=7': 0,
  };
  for (const [query, count] of Object.entries(counts))
    expect([query, hitsIn(await read(`/?${query}`))]).toEqual([query, count]);
});

test('long lists of releases, files and groups lead on to their rest', async () => {
  const films = Array.from({ length: 52 }, (_, index) =>
    post([file(`Cedar.Point.${1950 + index}.720p.mkv`, 100)], { at: at(300 + index) }),
  );
  const tracks = Array.from({ length: 30 }, (_, index) => file(`Track ${index}.flac`, 100));
  const { indexer, read } = await served([
    ...films.flat(),
    ...post(tracks, { at: at(400), label: 'Birch Lane - Songs (2019)' }),
  ]);
  const follow = async (markup: string, link: RegExp) => read(link.exec(markup)![1]!.replaceAll('&amp;', '&'));
  const NEXT = /rel="next" href="\.(.*?)"/;

  const first = await read('/?q=cedar');
  const second = await follow(first, NEXT);
  expect([hitsIn(first), hitsIn(second), NEXT.test(second)]).toEqual([50, 2, false]);

  const album = await follow(await read('/?q=songs'), /class="name" href="\.(.*?)"/);
  expect(album).not.toContain('Track 29');
  expect(await follow(album, /href="\.([^"]*)">Show all 30/)).toContain('Track 29');

  await indexer.rows(`insert into newsgroups (name, active) select 'g' || n, true from generate_series(10, 24) n`);
  expect(await follow(await read('/status'), NEXT)).toMatch(/16 to 16 of 16.*>g24</);
});

test("posters' and visitors' text stays text, and direction controls are spelled out", async () => {
  const { indexer, read, get } = await served(
    post([file('Cedar.Point.2020.mkv')], { at: at(300), from: '<script>@example.net' }),
  );
  const { id } = (await indexer.json('show', 'Cedar')).release;
  await indexer.text('rename', id, HOSTILE_NAME);
  for (const path of ['/', `/release?id=${id}`, `/?q=${encodeURIComponent(HOSTILE_NAME)}`]) {
    const markup = await read(path);
    expect(markup).toMatch(/&lt;img src=x.*\[U\+202E\]vkm\.exe/);
    expect(markup).not.toMatch(/<img src=x|<script|\u202e/);
  }
  expect((await get('/')).headers.get('content-security-policy')).toMatch(/^default-src 'none'; style-src 'sha256-/);
});

test('a wrong address gets a page that says so', async () => {
  const { get, url } = await served();
  const statuses = {
    '/release?id=999': 404,
    '/release?id=x': 400,
    '/other': 404,
    '/?days=soon': 400,
    '/?show=%00x': 400,
    '/status?from=-1': 400,
    [`/?q=${'a'.repeat(301)}`]: 400,
    '/?q=%00': 200,
  };
  for (const [path, status] of Object.entries(statuses)) {
    const reply = await get(path);
    expect([path, reply.status, reply.headers.get('content-type')]).toEqual([path, status, 'text/html; charset=utf-8']);
  }
  expect((await fetch(url, { method: 'DELETE' })).status).toBe(405);
});

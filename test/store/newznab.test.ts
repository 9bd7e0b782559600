import { expect, test } from 'vitest';
import { par2Set } from '../../lib/demo/packing.ts';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { emptyIndexer, idsOf, readNzb, setUp } from '../support/indexer.ts';
import { at, file } from '../support/uploads.ts';
import { API_KEY, attribute, readXml, serve } from './newznab-fixtures.ts';
import { claim, listing } from './search-fixtures.ts';

const RFC_1123 = /^\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d \+0000$/;

async function errorIn(answer: Promise<Response>) {
  const response = await answer;
  expect(response.headers.get('content-type')).toContain('xml');
  return [response.status, Number(readXml(await response.text()).error.code)];
}

const NAMES = {
  episode: 'Harbour.Lights.S02E04.1080p.WEB-OWL',
  double: 'Harbour.Lights.S02E05-E07.HDTV.x264-OWL',
  pack: 'Harbour.Lights.S02.720p.WEB-OWL',
  special: 'Harbour.Lights.S00E01.720p.WEB-OWL',
  daily: 'The.Evening.Desk.2026.03.04.720p.WEB-OWL',
  anime: '[Moth] Paper Lantern - 05 [1080p]',
  film: 'Harbour.Lights.2019.2160p.BluRay.x265-OWL',
};
const { episode, double, pack, special, daily, anime, film } = NAMES;

test('Prowlarr: caps without a key, then a test search, then a download', async () => {
  const { url, ask, xml } = await serve((await listing([episode])).indexer);
  const { caps } = readXml(await (await ask('t=caps', '')).text());
  expect(caps).toMatchObject({
    limits: { default: '100', max: '100' },
    searching: {
      search: { available: 'yes', supportedParams: 'q,group' },
      'tv-search': { available: 'yes', supportedParams: 'q,season,ep' },
      'movie-search': { available: 'yes', supportedParams: 'q,year' },
    },
  });
  const tv = caps.categories.category.find(({ id }) => id === '5000');
  expect(tv).toMatchObject({ name: 'TV', subcat: expect.arrayContaining([{ id: '5040', name: 'HD' }]) });

  const { rss } = await xml('t=search&extended=1&q=harbour&cat=&limit=100&offset=0');
  expect(rss['xmlns:newznab']).toBe('http://www.newznab.com/DTD/2010/feeds/attributes/');
  const [item] = rss.channel.item;
  expect(item).toMatchObject({
    title: episode,
    guid: { '#text': '1', isPermaLink: 'false' },
    pubDate: expect.stringMatching(RFC_1123),
    enclosure: { url: `${url}/api?t=get&id=1&apikey=a%20key%26more`, length: '603', type: 'application/x-nzb' },
  });
  expect(['category', 'size', 'season', 'episode', 'usenetdate'].flatMap((name) => attribute(item, name))).toEqual([
    '5000',
    '5040',
    '603',
    '2',
    '4',
    'Thu, 14 Mar 2024 08:00:00 +0000',
  ]);

  const download = await fetch(item.enclosure.url);
  expect(download.headers.get('content-type')).toBe('application/x-nzb');
  expect(download.headers.get('content-disposition')).toContain(`attachment; filename="${episode}.nzb"`);
  expect(readNzb(await download.text())).toMatchObject({ name: episode, files: [{ date: at(0).getTime() / 1000 }] });
});

test('the searches of Sonarr, Radarr and NZBHydra2', async () => {
  const { titles } = await serve((await listing(Object.values(NAMES))).indexer);
  const sonarr = 't=tvsearch&cat=5030,5040&extended=1&offset=0&limit=100';
  const radarr = 'cat=2000,2010,2020,2030,2040,2045,2050,2060&extended=1&offset=0&limit=100';
  const answers = {
    [sonarr]: [daily, special, pack, double, episode],
    [`${sonarr}&q=Harbour%20Lights&season=2&ep=4`]: [episode],
    [`${sonarr}&q=Harbour%20Lights&season=2&ep=6`]: [double],
    [`${sonarr}&q=Harbour%20Lights&season=2&ep=8`]: [],
    [`${sonarr}&q=Harbour%20Lights&season=2`]: [pack, double, episode],
    [`${sonarr}&q=Harbour%20Lights&season=00&ep=1`]: [special],
    [`${sonarr}&q=Evening%20Desk&season=2026&ep=03/04`]: [daily],
    [`${sonarr}&q=Evening%20Desk&season=2026&ep=03/05`]: [],
    [`${sonarr}&tvdbid=1234`]: [],
    't=search&cat=5070&q=Paper+Lantern+05': [anime],
    [`t=movie&${radarr}`]: [film],
    [`t=search&${radarr}&q=Harbour%20Lights%202019`]: [film],
    't=movie&q=harbour': [film],
    't=movie&q=harbour&year=2020': [],
    't=movie&imdbid=0012345': [],
    't=search&cat=1000': [],
    [`${sonarr}&tvdbid=1234&q=--x265`]: [],
    't=search&q=harbour+!x265+--720p+-hdtv': [episode],
    't=search&q=--owl': [anime],
    't=search&q=harbour+--"web 720p"&cat=-1': [film, double, episode],
    [`t=movie&group=alt.binaries.absent,${SAMPLE_GROUP}`]: [film],
    't=movie&group=alt.binaries.absent': [],
    't=search&q=2160p&maxage=36500&minsize=603&password=1': [film],
    't=search&q=2160p&maxage=30': [],
    't=search&minsize=604': [],
    't=search&maxsize=602': [],
  };
  for (const [query, expected] of Object.entries(answers)) expect(await titles(query), query).toEqual(expected);
});

test('the searches of Lidarr and for books, and what an item says of its post', async () => {
  const [album, book, special] = [
    'The_Reeds-Low_Tide-WEB-2020-OWL',
    'Ann.Marsh.Low.Tide.ePub-OWL',
    'Harbour.Lights.The.Storm.720p.HDTV',
  ];
  const { indexer, ids } = await listing([album, book, special, episode]);
  await claim(
    indexer,
    [3000, 7000].map((category, index) => ({ release_id: ids[index], category })),
  );
  const { titles, items, ask } = await serve(indexer);
  const answers = {
    't=music&artist=Reeds&album=Low+Tide&year=2020': [album],
    't=music&q=low+tide': [album],
    't=book&author=Ann+Marsh&title=Low+Tide': [book],
    't=book&author=Reeds': [],
    't=tvsearch&q=Harbour+Lights&season=2&ep=4': [episode, special],
    't=tvsearch&q=Harbour+Lights&season=2&ep=5': [special],
    't=tvsearch&season=2&ep=4': [episode],
    't=movie': [special],
    't=search&cat=2000,5000': [episode, special],
  };
  for (const [query, expected] of Object.entries(answers)) expect(await titles(query), query).toEqual(expected);

  const [item] = await items(`t=details&id=${ids[2]}`);
  expect(['category', 'poster', 'group', 'files'].map((name) => attribute(item, name))).toEqual([
    ['2000', '2040', '5000', '5040'],
    ['Sample Poster <poster@sample.invalid>'],
    [SAMPLE_GROUP],
    ['1'],
  ]);
  expect(await errorIn(ask('t=details&id=99'))).toEqual([404, 300]);
});

test('pages follow one another without a gap, and the total always shows whether there is more', async () => {
  const names = Array.from({ length: 1050 }, (_, index) => `Alder.Creek.${index}.S01E01.${index % 2 ? 720 : 480}p`);
  const { xml, titles } = await serve((await listing(names)).indexer);
  for (const query of ['t=tvsearch&cat=5030,5040', 't=search&q=alder+creek']) {
    const pages = [0, 100, 1000].map((offset) => titles(`${query}&offset=${offset}&limit=500`));
    expect((await Promise.all(pages)).flat()).toEqual(names.toReversed().toSpliced(200, 800));
    const totals = [0, 900, 1000, 2000].map(
      async (offset) => (await xml(`${query}&offset=${offset}`)).rss.channel['newznab:response'].total,
    );
    expect(await Promise.all(totals)).toEqual(['1000', '1001', '1050', '1050']);
  }
});

test("a merged release's link goes on working, and a hidden one's does not", async () => {
  const files = [file(`${episode}.mkv`), file(`${double}.mkv`)];
  const pieces = [par2Set(pack, files, 0), ...files.map((each) => [each])].flatMap((piece, index) =>
    post(piece, { at: at(index), from: `poster${index}@example.net` }),
  );
  const partial = post([file(`${film}.mkv`)], { at: at(100) }).slice(0, 1);
  const { indexer } = await setUp([...pieces, ...partial]);
  const { items, ask } = await serve(indexer);
  await indexer.work('scan', 'settle');
  const before = await items('t=search');
  expect(before).toHaveLength(2);

  await indexer.work();
  expect(await items('t=search')).toHaveLength(1);
  for (const { link } of before) expect(readNzb(await (await fetch(link)).text()).ids).toEqual(idsOf(pieces));
  const [hidden] = await indexer.rows(`select release_id from catalog where hidden = 'incomplete'`);
  expect(await errorIn(ask(`t=get&id=${Number(hidden!.release_id)}`))).toEqual([404, 300]);
});

test("a title stays text, in the XML and in the download's name", async () => {
  const name = `../Tom & "Zoë's" <b>]]>\x01\r\nSet-Cookie: a=1; 灯台`;
  const { items } = await serve((await listing([name])).indexer);
  const [item] = await items('t=search');
  expect(item.title).toBe(`../Tom & "Zoë's" <b>]]> Set-Cookie: a=1; 灯台`);

  const download = await fetch(item.link);
  expect(download.headers.get('set-cookie')).toBeNull();
  const [, plain, full] = /^attachment; filename="([^"]+)"; filename\*=UTF-8''([\w%.-]+)$/.exec(
    download.headers.get('content-disposition')!,
  )!;
  expect(plain).toBe("_Tom & _Zo_'s_ _b_]]____Set-Cookie_ a=1_ __.nzb");
  expect(decodeURIComponent(full!)).toBe("_Tom & _Zoë's_ _b_]]____Set-Cookie_ a=1; 灯台.nzb");
  expect(readXml(await download.text()).nzb.head.meta['#text']).toBe(item.title);
});

test("wrong requests get Newznab's errors", async () => {
  const { url, ask, titles, warnings } = await serve(await emptyIndexer());
  for (const key of ['', 'a key', `${API_KEY}x`]) {
    for (const query of ['t=search', 't=get&id=1']) expect(await errorIn(ask(query, key))).toEqual([401, 100]);
  }
  const errors = {
    'q=a': [400, 200],
    't=get': [400, 200],
    't=tvsearch&ep=4': [400, 200],
    't=get&id=1e99': [400, 201],
    't=search&limit=-1': [400, 201],
    't=search&offset=100001': [400, 201],
    't=search&cat=tv': [400, 201],
    't=tvsearch&season=1&ep=%00': [400, 201],
    [`t=search&q=${'a'.repeat(301)}`]: [400, 201],
    't=register': [400, 202],
    't=get&id=999999999999999': [404, 300],
  };
  for (const [query, expected] of Object.entries(errors)) expect(await errorIn(ask(query)), query).toEqual(expected);
  expect(await errorIn(fetch(`${url}/api?t=caps`, { method: 'POST' }))).toEqual([405, 203]);
  expect(await titles('t=search&q=null%00%ff%22%7B&maxage=999999999999999&minsize=999999999999999')).toEqual([]);
  expect(warnings).toEqual([]);
});

test('trouble with the store is an error to the client and a line in the log, without the key', async () => {
  const indexer = await emptyIndexer();
  const { ask, warnings } = await serve(indexer, {}, indexer.store!.db.withSchema('absent'));
  expect(await errorIn(ask('t=get&id=1'))).toEqual([503, 900]);
  expect(warnings).toEqual([expect.stringMatching(/^indexer serve: relation "absent\.\w+" does not exist$/)]);
});

test('links lead to PUBLIC_URL', async () => {
  const { items } = await serve((await listing([film])).indexer, { PUBLIC_URL: 'https://example.net/nzb/' });
  expect((await items('t=search'))[0].enclosure.url).toMatch(/^https:\/\/example\.net\/nzb\/api\?t=get&/);
});

test('behind a proxy that has TLS, links keep to it, since they hold the key', async () => {
  const { url } = await serve((await listing([film])).indexer);
  const headers = { 'X-Forwarded-Proto': 'https' };
  const feed = await (await fetch(`${url}/api?t=search&apikey=${encodeURIComponent(API_KEY)}`, { headers })).text();
  expect(feed).toContain(`<link>${url.replace('http:', 'https:')}/api?t=get&`);
});

test('serve does not start without a key, with a wrong PUBLIC_URL or on a port that is taken', async () => {
  const indexer = await emptyIndexer();
  const { port } = new URL((await serve(indexer)).url);
  const start = () => indexer.attempt('serve', '--port', port);
  expect(await start()).toMatchObject({ code: 2, err: expect.stringContaining('openssl rand') });

  indexer.environment.API_KEY = API_KEY;
  expect(await start()).toMatchObject({ code: 1, err: expect.stringContaining('give another --port') });
  for (const PUBLIC_URL of ['example.net', 'ftp://example.net', 'https://me:secret@example.net', 'http://a.test/?b']) {
    Object.assign(indexer.environment, { PUBLIC_URL });
    const { code, err } = await start();
    expect(code).toBe(2);
    expect(err).toMatch(/^indexer serve: PUBLIC_URL must(?!.*secret)/);
  }
});

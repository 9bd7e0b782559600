// Does a search take as long in a large catalog as in a small one?
//   TEST_DATABASE_URL=postgres://… npm run bench -- search [--releases N]
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeNzb } from '../support/nzbs.ts';
import { API_KEY, fillCatalog, inTurns, serving, SMALL } from './catalog.ts';
import { rig, round } from './rig.ts';

const MAX_RATIO = 3;
const ROUNDS = 41;
/** The one release that can be downloaded. */
const IMPORTED = 100_000_000;

const SEARCHES = {
  'common word': 't=search&q=1080p',
  'rare word': 't=search&q=kestrel',
  'rare and common word': 't=search&q=kestrel+web',
  'two common words': 't=search&q=1080p+x264',
  episode: 't=tvsearch&q=harbour+lights&season=2&ep=4&cat=5030,5040',
  'title and year': 't=search&q=harbour+lights+2019&cat=2000',
  category: 't=search&cat=2040',
  'excluded word': 't=search&q=1080p+--x265',
  newsgroup: 't=search&q=1080p&group=alt.binaries.bench1',
  poster: 't=search&poster=poster7',
  'one release': `t=details&id=${IMPORTED}`,
  'RSS page': 't=search',
  'far down the feed': 't=search&offset=5000',
  'five common words': 't=search&q=heron+720p+x265+web+owl',
  'a season': 't=tvsearch&season=3',
  'films of a day': 't=movie&q=x264&maxage=1',
  "Sonarr's third RSS page": 't=tvsearch&cat=5030,5040&offset=200',
};
/** Nothing matches, though each word is common. */
const NEVER_TOGETHER = {
  'two tags, never together': 't=search&q=1080p+720p',
  'two plain words, never together': 't=search&q=heron+plover',
  'a tag and a category, never together': 't=search&q=480p&cat=2040,5040',
  'two posters, never together': 't=search&poster=poster3+poster4',
  music: 't=music&artist=harbour&album=lights',
  books: 't=book&title=heron',
  'a size that nothing has': 't=search&minsize=900000000000',
  'a common word in such a size': 't=search&q=1080p&maxsize=1000',
};
/** As those, but that the oldest few have both. */
const SELDOM_TOGETHER = { 'two plain words, seldom together': 't=search&q=heron+curlew' };

const OTHER_CALLS = { caps: ['t=caps', /<caps>/], get: [`t=get&id=${IMPORTED}`, /<segment /] } as const;

async function serveCatalog(releases: number) {
  const store = await rig('postgres', { API_KEY });
  await fillCatalog(store, releases);
  const [index] = await store.rows(
    `select pg_total_relation_size('search_terms') + pg_relation_size('catalog_by_terms') as bytes`,
  );
  console.log(`${releases} releases: ${Math.round(index!.bytes! / releases)} bytes of index each`);

  const folder = store.environment.INDEXER_HOME!;
  const segments = [{ part: 1, bytes: 700_000, messageId: 'one@example.net' }];
  const file = { poster: 'a@example.net', date: 1.7e9, subject: '"a.mkv" yEnc (1/1)', groups: ['a.b'], segments };
  writeFileSync(join(folder, 'one.nzb'), writeNzb({ name: 'Birch.Lane.2019', files: [file] }));
  await store.script(`alter table releases alter column id restart with ${IMPORTED}`);
  await store.indexer(`import ${join(folder, 'one.nzb')}`);

  const { url, stop } = await serving(store);
  return {
    ask: async (query: string, shown: RegExp) =>
      assert.match(await (await fetch(`${url}/api?${query}&apikey=${API_KEY}`)).text(), shown),
    search: async () => assert.equal((await store.indexer('search heron curlew')).report.total, 3),
    export: async () => assert.equal((await store.indexer(`export ${IMPORTED} --out ${folder}`)).report.exported, 1),
    stop: () => stop().then(store.remove),
  };
}

/** Prints the median time of each call of the API, and of the verbs. */
export async function search(releases = 1_000_000): Promise<void> {
  const stores = [await serveCatalog(SMALL), await serveCatalog(releases)];
  async function compare(rounds: number, ask: (store: (typeof stores)[number]) => Promise<void>) {
    const [few, many] = (await inTurns(stores, rounds, ask)) as [number, number];
    if (many > MAX_RATIO * few) process.exitCode = 1;
    return { [`ms at ${SMALL}`]: round(few), [`ms at ${releases}`]: round(many), ratio: round(many / few) };
  }
  try {
    const results: Record<string, object> = {};
    for (const [name, query] of Object.entries({ ...SEARCHES, ...NEVER_TOGETHER, ...SELDOM_TOGETHER })) {
      const shown = name in NEVER_TOGETHER ? /total="0"/ : name in SELDOM_TOGETHER ? /total="3"/ : /<item>/;
      results[name] = await compare(ROUNDS, (store) => store.ask(query, shown));
    }
    for (const [name, [query, shown]] of Object.entries(OTHER_CALLS))
      results[name] = await compare(ROUNDS, (store) => store.ask(query, shown));
    for (const verb of ['search', 'export'] as const)
      results[`\`indexer ${verb}\``] = await compare(7, (store) => store[verb]());
    console.table(results);
  } finally {
    await Promise.all(stores.map((store) => store.stop()));
  }
}

// Does a search take as long in a large catalog as in a small one?
//   TEST_DATABASE_URL=postgres://… npm run bench -- search [--releases N]
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { nameTerms } from '../../lib/derive/entry.ts';
import { TERMS_VERSION } from '../../lib/titles/search-terms.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { type Rig, rig, round, timed } from './rig.ts';

const SMALL = 10_000;
const MAX_RATIO = 3;
const ROUNDS = 41;
const API_KEY = 'bench';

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
  'one release': 't=details&id=1',
  'RSS page': 't=search',
  "Sonarr's third RSS page": 't=tvsearch&cat=5030,5040&offset=200',
};
/** Nothing matches, though each word is in a third of the catalog. */
const NEVER_TOGETHER = {
  'two tags, never together': 't=search&q=1080p+720p',
  'two plain words, never together': 't=search&q=heron+plover',
  'a size that nothing has': 't=search&minsize=900000000000',
  'a common word in such a size': 't=search&q=1080p&maxsize=1000',
};
/** As those, but that the oldest few have both. */
const SELDOM_TOGETHER = { 'two plain words, seldom together': 't=search&q=heron+curlew' };

/**
 * Fills the catalog and its index, but no other table: these releases can be found and not downloaded. Three in five
 * are episodes. Titles are two of 500 words, so every word grows with the catalog. The oldest are what is searched for.
 */
export async function fillCatalog({ script, rows }: Rig, releases: number): Promise<void> {
  const pick = (choices: number, salt: number) => `abs(hashint4(id * 8 + ${salt}) % ${choices})`;
  const word = (salt: number) => `case ${pick(500, salt)} when 0 then 'harbour' when 1 then 'lights'
    else translate(left(md5(${pick(500, salt)}::text), 6), '0123456789ae', 'ghiklmnvprst') end`;
  await script(`
    create temporary table made as
    select id, now() - (${releases} - id) * interval '30 seconds' as since,
      case when id <= 6 then 'harbour' when id <= 11 then 'kestrel' else ${word(0)} end as first,
      case when id <= 6 then 'lights' else ${word(1)} end as second,
      case when id <= 3 then 's02e04' when id > 6 and ${pick(5, 2)} < 3 then
        's' || to_char(1 + ${pick(10, 3)}, 'fm00') || 'e' || to_char(1 + ${pick(20, 4)}, 'fm00') end as episode,
      case when id <= 6 then 2019 else 1960 + ${pick(66, 5)} end::text as year,
      (array['480p', '720p', '1080p'])[1 + ${pick(3, 6)}] as resolution,
      (array['x264', 'x265'])[1 + ${pick(2, 7)}] as codec,
      case when id <= 3 then array['heron', 'curlew'] else array[(array['heron', 'plover', 'curlew'])[1 + ${pick(3, 8)}]] end as birds,
      'poster' || ${pick(10, 9)} as poster, 1 + ${pick(2, 10)} as group_id
    from generate_series(1, ${releases}) as id;

    create temporary view categorised as
    select *, case when episode is null then 2000 else 5000 end + case resolution when '480p' then 30 else 40 end as category
    from made;

    insert into newsgroups (name) values ('alt.binaries.bench1'), ('alt.binaries.bench2') on conflict do nothing;

    insert into catalog (release_id, posted_at, bytes, payload_bytes, stored_at, listed_at, feed_at, files, completeness,
                         encrypted, source, name_source, category, poster, terms_version, name, terms)
    select id, extract(epoch from since) - 3600, 2e9, 19e8, since, since, since, 20, 1, false, 'subject', 'subject',
      category, poster, ${TERMS_VERSION},
      concat_ws('.', first, second, coalesce(episode, year), resolution, array_to_string(birds, '.'), 'WEB', codec || '-OWL'),
      array_remove(array[
        '#' || category, first, nullif(second, first), first || second, coalesce(episode, year), left(episode, 3),
        case when episode is null then 's?' end, resolution, 'web', codec, 'owl', '&' || group_id, '@' || poster
      ] || birds, null)
    from categorised;

    insert into search_terms (release_id, since, term) select release_id, feed_at, unnest(terms) collate "C" from catalog
    where release_id <= ${releases} order by 3, 2, 1 on conflict do nothing;

    drop table made cascade`);
  await script('vacuum analyze catalog, search_terms');

  // SQL is much faster at this than the indexer, but must write the same.
  for (const { name, terms } of await rows('select name, terms from catalog order by release_id limit 50')) {
    assert.deepEqual(
      new Set((terms! as string[]).filter((term) => !/^[&@]/.test(term))),
      new Set(nameTerms([name!]).terms),
    );
  }
}

async function serveCatalog(releases: number) {
  const store = await rig('postgres', { API_KEY });
  await fillCatalog(store, releases);
  await store.script(`insert into releases (id, first_posted, last_posted, poster_hash, file_total, chunked, key, poster, files, ranges)
    values (1, 0, 0, 0, 0, true, '', '', '[]', '[]')`);
  const [index] = await store.rows(
    `select pg_total_relation_size('search_terms') + pg_relation_size('catalog_by_terms') as bytes`,
  );
  console.log(`${releases} releases: ${Math.round(index!.bytes! / releases)} bytes of index each`);

  const command = [join(PACKAGE_ROOT, 'dist/bin/indexer.js'), 'serve', '--port', '0', '--json'];
  const server = spawn(process.execPath, command, { env: store.environment, stdio: ['ignore', 'pipe', 'ignore'] });
  const { url } = JSON.parse(String(await once(server.stdout, 'data')));
  return {
    async ask(query: string) {
      const { result, seconds } = await timed(async () =>
        (await fetch(`${url}/api?${query}&apikey=${API_KEY}`)).text(),
      );
      assert.match(result, Object.values(NEVER_TOGETHER).includes(query) ? /total="0"/ : /<item>/);
      return 1000 * seconds;
    },
    async stop() {
      server.kill();
      await once(server, 'exit');
      await store.remove();
    },
  };
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** Prints the median time of each search through the API. The two catalogs take turns, so load hits both alike. */
export async function search(releases = 1_000_000): Promise<void> {
  const [small, large] = [await serveCatalog(SMALL), await serveCatalog(releases)];
  async function compare(query: string, rounds: number) {
    const times: [number, number][] = [];
    while (times.length < rounds) times.push([await small.ask(query), await large.ask(query)]);
    const [few, many] = [median(times.map(([ms]) => ms)), median(times.map(([, ms]) => ms))];
    return { [`ms at ${SMALL}`]: round(few), [`ms at ${releases}`]: round(many), ratio: round(many / few) };
  }
  try {
    const results: Record<string, { ratio: number }> = {};
    for (const [name, query] of Object.entries({ ...SEARCHES, ...NEVER_TOGETHER, ...SELDOM_TOGETHER }))
      results[name] = await compare(query, ROUNDS);
    console.table(results);
    if (Object.values(results).some(({ ratio }) => ratio > MAX_RATIO)) process.exitCode = 1;
  } finally {
    await Promise.all([small.stop(), large.stop()]);
  }
}

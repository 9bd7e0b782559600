// Does a search take as long in a large catalog as in a small one?
//   npm run build && TEST_DATABASE_URL=postgres://… npx tsx test/bench/search.ts [releases]
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { categoryOf } from '../../lib/titles/categories.ts';
import { termsOf } from '../../lib/titles/search-terms.ts';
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
  'RSS page': 't=search',
  "Sonarr's third RSS page": 't=tvsearch&cat=5030,5040&offset=200',
};
/** The worst case, which is not flat: each word is in a third of the catalog, and no name has both. */
const NEVER_TOGETHER = 't=search&q=1080p+720p';

/**
 * Fills the catalog and its index, but no other table: these releases can be found and not downloaded. Three in five
 * are episodes. Titles are two of 500 words, so every word grows with the catalog. The oldest are what is searched for.
 */
export async function fillCatalog({ script, rows }: Rig, releases: number): Promise<void> {
  const pick = (choices: number, salt: number) => `abs(hashint4(id * 8 + ${salt}) % ${choices})`;
  const word = (salt: number) => `case ${pick(500, salt)} when 0 then 'harbour' when 1 then 'lights'
    else translate(left(md5(${pick(500, salt)}::text), 6), '0123456789', 'ghiklmnopr') end`;
  await script(`
    create temporary table made as
    select id, now() - (${releases} - id) * interval '30 seconds' as since,
      case when id <= 6 then 'harbour' when id <= 11 then 'kestrel' else ${word(0)} end as first,
      case when id <= 6 then 'lights' else ${word(1)} end as second,
      case when id <= 3 then 's02e04' when id > 6 and ${pick(5, 2)} < 3 then
        's' || to_char(1 + ${pick(10, 3)}, 'fm00') || 'e' || to_char(1 + ${pick(20, 4)}, 'fm00') end as episode,
      case when id <= 6 then 2019 else 1960 + ${pick(66, 5)} end::text as year,
      (array['480p', '720p', '1080p'])[1 + ${pick(3, 6)}] as resolution,
      (array['x264', 'x265'])[1 + ${pick(2, 7)}] as codec
    from generate_series(1, ${releases}) as id;

    create temporary view categorised as
    select *, case when episode is null then 2000 else 5000 end + case resolution when '480p' then 30 else 40 end as category
    from made;

    insert into catalog (release_id, posted_at, bytes, payload_bytes, stored_at, listed_at, files, completeness,
                         encrypted, source, name_source, category, name)
    select id, extract(epoch from since) - 3600, 2e9, 19e8, since, since, 20, 1, false, 'subject', 'subject', category,
      concat_ws('.', first, second, coalesce(episode, year), resolution, 'WEB', codec || '-OWL')
    from categorised;

    insert into search_terms (release_id, since, term)
    select id, since, term from categorised, unnest(array[
      first, nullif(second, first), coalesce(episode, year), resolution, 'web', codec, 'owl', '#' || category,
      left(episode, 3), first || ' ' || coalesce(episode, year),
      nullif(second, first) || ' ' || coalesce(episode, year)
    ]) as term where term is not null;

    drop table made cascade`);
  await script('vacuum analyze catalog, search_terms');

  // SQL is much faster at this than the indexer, but must write the same.
  const sample = await rows(`
    select name, category, array_agg(term) as terms from search_terms join catalog using (release_id)
    where search_terms.release_id <= 50 group by release_id, name, category`);
  for (const { name, category, terms } of sample) {
    assert.equal(category, categoryOf(name!, ''));
    assert.deepEqual(new Set(terms), new Set(termsOf(name!, category!)));
  }
}

async function serveCatalog(releases: number) {
  const store = await rig('postgres', { API_KEY });
  await fillCatalog(store, releases);
  const [index] = await store.rows(`select pg_total_relation_size('search_terms') as bytes`);
  console.log(`${releases} releases: ${Math.round(index!.bytes! / releases)} bytes of index each`);

  const command = [join(PACKAGE_ROOT, 'dist/bin/indexer.js'), 'serve', '--port', '0', '--json'];
  const server = spawn(process.execPath, command, { env: store.environment, stdio: ['ignore', 'pipe', 'inherit'] });
  const { url } = JSON.parse(String(await once(server.stdout, 'data')));
  return {
    async ask(query: string) {
      const { result, seconds } = await timed(async () =>
        (await fetch(`${url}/api?${query}&apikey=${API_KEY}`)).text(),
      );
      assert.match(result, query === NEVER_TOGETHER ? /total="0"/ : /<item>/);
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
    for (const [name, query] of Object.entries(SEARCHES)) results[name] = await compare(query, ROUNDS);
    console.table({ ...results, 'common words, never together': await compare(NEVER_TOGETHER, 3) });
    if (Object.values(results).some(({ ratio }) => ratio > MAX_RATIO)) process.exitCode = 1;
  } finally {
    await Promise.all([small.stop(), large.stop()]);
  }
}

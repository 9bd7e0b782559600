// A made-up catalog of any size, and `serve` in front of it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { nameTerms } from '../../lib/derive/entry.ts';
import { NEW_UNTIL } from '../../lib/derive/search-index.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { TERMS_VERSION } from '../../lib/titles/search-terms.ts';
import { type Rig, timed } from './rig.ts';

export const SMALL = 10_000;
export const API_KEY = 'the-benchmark-key';

/**
 * Fills the catalog and its indexes, but no other table: these releases can be found and not downloaded. Three in five
 * are episodes. Titles are two of 500 words, so every word grows with the catalog. The oldest are what is searched for.
 */
export async function fillCatalog({ script, rows }: Rig, releases: number): Promise<void> {
  const pick = (choices: number, salt: number) => `abs(hashint4(id * 8 + ${salt}) % ${choices})`;
  const word = (salt: number) => `(select words from vocabulary)[1 + ${pick(500, salt)}]`;
  const since = `date_trunc('second', now()) - (${releases} - id) * interval '30 seconds'`;
  const [byTerms] = await rows(`select pg_get_indexdef('catalog_by_terms'::regclass) as definition`);

  // The two large indexes are built afterwards, from rows in their order, which is many times faster.
  await script(`
    set local work_mem = '1GB'; set local maintenance_work_mem = '2GB'; set local max_parallel_maintenance_workers = 0;
    set local enable_seqscan = on; set local enable_hashjoin = on; set local enable_sort = off;
    truncate catalog, search_terms;
    drop index catalog_by_terms;
    alter table search_terms drop constraint search_terms_pkey;
    insert into newsgroups (name) values ('alt.binaries.bench1'), ('alt.binaries.bench2') on conflict do nothing;

    create temporary table made on commit drop as
    with vocabulary as (
      select '{harbour,lights}'::text[] || array_agg(translate(left(md5(n::text), 6), '0123456789ae', 'ghiklmnvprst')) as words
      from generate_series(2, 499) as n
    ), drawn as (
      select id,
        case when id <= 6 then 'harbour' when id <= 11 then 'kestrel' else ${word(0)} end as first,
        case when id <= 6 then 'lights' else ${word(1)} end as second,
        case when id <= 3 then 's02e04' when id > 6 and ${pick(5, 2)} < 3 then
          's' || to_char(1 + ${pick(10, 3)}, 'fm00') || 'e' || to_char(1 + ${pick(20, 4)}, 'fm00') end as episode,
        case when id <= 6 then 2019 else 1960 + ${pick(66, 5)} end::text as year,
        (array['480p', '720p', '1080p'])[1 + ${pick(3, 6)}] as resolution,
        (array['x264', 'x265'])[1 + ${pick(2, 7)}] as codec,
        case when id <= 3 then array['heron', 'curlew'] else array[(array['heron', 'plover', 'curlew'])[1 + ${pick(3, 8)}]] end as birds,
        'poster' || ${pick(10, 9)} as poster, 1 + ${pick(2, 10)} as group_id
      from generate_series(1, ${releases}) as id offset 0
    )
    select id, category, poster,
      concat_ws('.', first, second, coalesce(episode, year), resolution, array_to_string(birds, '.'), 'WEB', codec || '-OWL') as name,
      array_remove(array[
        '#' || category, first, nullif(second, first), first || second, coalesce(episode, year), left(episode, 3),
        case when episode is null then 's?' end, resolution, 'web', codec, 'owl', '&' || group_id, '@' || poster
      ] || birds, null) as terms
    from drawn, lateral (
      select case when episode is null then 2000 else 5000 end + case resolution when '480p' then 30 else 40 end as category
    ) as filed;

    create temporary table lists on commit drop as
    select term collate "C", array_agg(id) as ids from (select id, unnest(terms) as term from made) as each group by term;

    insert into catalog (release_id, posted_at, bytes, payload_bytes, stored_at, listed_at, feed_at, files, completeness,
                         encrypted, source, name_source, category, poster, terms_version, name, terms, new_terms)
    select id, extract(epoch from ${since}) - 3600, 1e8::float8 * 2 ^ (${pick(9000, 11)} / 1000::float8), 1e8, ${since}, ${since}, ${since},
      20, 1, false, 'subject', 'subject', category, poster, ${TERMS_VERSION}, name, terms, coalesce(new_terms, '{}')
    from made left join (
      select id, array_agg(term) as new_terms from lists, unnest(ids[:${NEW_UNTIL}]) as id group by id
    ) as firsts using (id);

    insert into search_terms (release_id, since, term)
    select id, ${since}, term from (select term, unnest(ids) as id from (select * from lists order by term) as sorted) as each;

    alter table search_terms add primary key (term, since, release_id);
    ${byTerms!.definition};
    alter index catalog_by_terms alter column 1 set statistics 0`);
  await script('vacuum analyze catalog, search_terms');

  // SQL is much faster at this than the indexer, but must write the same.
  const seen: string[] = [];
  for (const entry of await rows('select name, terms, new_terms from catalog order by release_id limit 200')) {
    const terms: string[] = entry.terms!;
    assert.deepEqual(new Set(terms.filter((term) => !/^[&@]/.test(term))), new Set(nameTerms([entry.name!]).terms));
    const isNew = (term: string) => seen.filter((other) => other === term).length < NEW_UNTIL;
    assert.deepEqual(new Set(entry.new_terms), new Set(terms.filter(isNew)));
    seen.push(...terms);
  }
}

/** Starts `serve` on a store. */
export async function serving({ environment }: Pick<Rig, 'environment'>) {
  const command = [join(PACKAGE_ROOT, 'dist/bin/indexer.js'), 'serve', '--port', '0', '--json', '--quiet'];
  const server = spawn(process.execPath, command, { env: environment, stdio: ['ignore', 'pipe', 'inherit'] });
  const { url }: { url: string } = JSON.parse(String(await once(server.stdout, 'data')));
  async function stop() {
    if (server.kill()) await once(server, 'exit');
  }
  return { url, pid: server.pid, stop };
}

/** The median milliseconds that `ask` takes of each store. They take turns, so that load hits all alike. */
export async function inTurns<Store>(stores: Store[], rounds: number, ask: (store: Store) => Promise<unknown>) {
  const times = stores.map((): number[] => []);
  for (let turn = 0; turn < rounds; turn++) {
    for (const [index, store] of stores.entries()) times[index]!.push(1000 * (await timed(() => ask(store))).seconds);
  }
  return times.map((each) => each.sort((a, b) => a - b)[rounds >> 1]!);
}

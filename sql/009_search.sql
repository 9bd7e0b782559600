alter table catalog
  -- Its place in the feed.
  add column feed_at timestamptz,
  add column poster text not null default '',
  -- Null where it is not known.
  add column needs_password boolean,
  -- All that it is found by, under the rules of terms_version. search_terms has a row for each.
  add column terms text[] not null default '{}',
  -- Those of its terms that few entries had before it. Null while it waits for a job, and is indexed only by its reason.
  add column new_terms text[] default '{}',
  add column terms_version smallint not null default 1;

-- Stored releases keep their terms and their places, and gain the terms for their groups, poster and reason. Pairs of
-- words are now in catalog_by_terms.
delete from search_terms where term like '% %';

insert into search_terms (release_id, since, term)
select release_id, coalesce(listed_at, stored_at), case when hidden is null then '' else '-' end || term
from catalog join releases on releases.id = release_id, lateral (
  select '&' || (place ->> 0) from json_array_elements(releases.ranges::json) as place
  union select '@' || word from regexp_split_to_table(lower(releases.poster), '[^[:alnum:]]+') as word
  where length(word) between 1 and 32
  union select '?' || hidden where hidden is not null
) as added (term)
on conflict do nothing;

-- A row whose time or mark is not its release's could never be found again to be deleted.
delete from search_terms where not exists (
  select from catalog
  where catalog.release_id = search_terms.release_id and coalesce(listed_at, stored_at) = since
    and (hidden is not null) = (term like '-%')
);

update catalog set
  feed_at = coalesce(catalog.listed_at, catalog.stored_at),
  needs_password = nullif(catalog.encrypted, false),
  poster = coalesce(releases.poster, ''),
  terms = coalesce(stored.terms, '{}')
from catalog as old
  left join releases on releases.id = old.release_id
  left join (select release_id, array_agg(regexp_replace(term, '^-', '')) as terms from search_terms group by 1) as stored
    on stored.release_id = old.release_id
where old.release_id = catalog.release_id;

alter table catalog alter column feed_at set not null;

create index catalog_by_size on catalog (bytes);

-- A `readable` that was left half done starts again, since every release's terms are now outdated.
delete from memos where name = 'readable';

-- Two common terms that are seldom together have a short list of their own under this key. 20 bits keep the index small;
-- whoever reads it checks the terms themselves.
create function pair_key(one text, other text) returns integer language sql immutable parallel safe
return (hashtext(one)::bigint + hashtext(other)) & 1048575;

-- A key for each two terms, and for each with itself. A new term, which may well never come again, is paired with ''
-- alone, and so are those of a very long name, whose pairs would be too many.
create function term_keys(terms text[], new_terms text[]) returns integer[] language sql immutable strict parallel safe
return (
  with known as materialized (select array(select term from unnest(terms) as term where term <> all (new_terms)) as terms)
  select array(
    select pair_key(one, other) from unnest(terms[:48]) as one, unnest(terms[:48]) as other where one <= other collate "C"
    union all select pair_key(unnest(new_terms || terms[49:]), ''))
  from known);

-- Every search reads the list of recent additions, and its pages are never given back, so it is short.
create index catalog_by_terms on catalog using gin (term_keys(terms, new_terms)) with (gin_pending_list_limit = 64);

-- Statistics of arrays are slow to gather and to read, and no plan depends on these.
alter index catalog_by_terms alter column 1 set statistics 0;
alter table catalog alter column terms set statistics 0, alter column new_terms set statistics 0;

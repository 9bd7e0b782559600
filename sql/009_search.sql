alter table catalog
  -- Its place in the feed.
  add column feed_at timestamptz,
  add column poster text not null default '',
  -- Null where it is not known.
  add column needs_password boolean,
  -- All that it is found by, under the rules of terms_version. search_terms has a row for each.
  add column terms text[] not null default '{}',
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
  feed_at = coalesce(listed_at, stored_at),
  needs_password = nullif(encrypted, false),
  poster = coalesce((select poster from releases where id = release_id), '');

update catalog set terms = stored.terms
from (select release_id, array_agg(regexp_replace(term, '^-', '')) as terms from search_terms group by 1) as stored
where stored.release_id = catalog.release_id;

alter table catalog alter column feed_at set not null;

create index catalog_by_size on catalog (bytes);

-- A `readable` that was left half done starts again, since every release's terms are now outdated.
delete from memos where name = 'readable';

-- A key for each term and, if `paired`, for each two of them. Two common words that are seldom together then have a
-- short list of their own. 16 bits keep the index small; whoever reads it checks the terms themselves.
create function term_keys(terms text[], paired boolean) returns integer[]
language sql immutable strict parallel safe as $$
  select array(
    select hashtext(one || ' ' || other) & 65535
    from unnest(terms) as one, unnest(case when paired then terms else '{""}' end) as other
    where one collate "C" >= other and one not like '@%' and other not like '@%')
$$;

-- A very long name's pairs would be too many, and most hidden releases are listed a moment later, so neither has any.
-- Every search reads the list of recent additions, and its pages are never given back, so it is short.
create index catalog_by_terms on catalog using gin (term_keys(terms, cardinality(terms) <= 48 and hidden is null))
  with (gin_pending_list_limit = 64);

-- Hashes of the Message-IDs of what the operator has deleted, so that no stranger's NZB and no scan brings it back.
create table deleted_articles (hash bigint primary key);

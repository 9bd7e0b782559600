-- Hashes of a few of each release's Message-IDs, by which an NZB and its release find each other.
create table marks (
  mark bigint not null,
  release_id bigint not null,
  primary key (mark, release_id)
);
create index marks_by_release on marks (release_id);
create index releases_from_nzbs on releases (id) where imported;

-- The first article of each catalogued file. `markOf` in lib/derive/marks.ts gives the same numbers.
insert into marks (mark, release_id)
select distinct ('x' || left(md5(file -> 5 -> 0 ->> 2), 12))::bit(48)::bigint, id
from releases, json_array_elements(files::json) as file
where chunked and file -> 5 -> 0 is not null;

-- The ids of releases that have given way to another with the same articles.
create table former_ids (
  id bigint primary key,
  release_id bigint not null
);
create index former_ids_by_release on former_ids (release_id);

-- The NZBs that Usenet itself carries, posted as a file or announced by a spot, and the parts that one has for a release.
create table offers (
  posted_at bigint not null,
  stored_at timestamptz not null default now(),
  due_at timestamptz,
  -- How often its articles were not to be had.
  attempts smallint not null default 0,
  -- Of the spot, or of the file's first article.
  message_id text primary key,
  source text not null,
  state text not null,
  -- The spot's title, or the file's name.
  title text not null,
  category text,
  -- From the posted file's subject.
  password text,
  -- A hash of the key that signed the spot.
  signer text,
  -- The posted file's articles, or the parts, until they have been fetched.
  articles jsonb,
  -- Why it was refused.
  error text
);
create index offers_in_turn on offers (state, posted_at, message_id) where state <> 'done';
create index offers_put_off on offers (due_at) where state = 'missing';
create index offers_by_age on offers (stored_at) where source = 'nzb' and state = 'done';

-- Requests to withdraw a spot, which may be read before the spot is.
create table spot_removals (
  posted_at bigint not null,
  spot_id text not null,
  -- A hash of the key that signed the request, or 'moderator'.
  signer text not null,
  primary key (spot_id, signer)
);

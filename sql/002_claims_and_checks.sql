-- What somebody says of a release. A null says nothing.
create table claims (
  release_id bigint not null,
  made_at timestamptz not null default now(),
  -- How many of the release's articles a stranger's NZB had.
  articles integer,
  category smallint,
  -- The operator's word on listing it. False in a spot's claim: the spot was withdrawn.
  listed boolean,
  source text not null,
  -- What the claim rests on: a twin's hash, or the Message-ID of a spot or a posted NZB.
  evidence text not null,
  name text,
  password text,
  primary key (release_id, source, evidence)
);
create index claims_by_evidence on claims (evidence) where evidence <> '';

-- A name that an import gave cannot be told from one that the operator gave later, so both count as the operator's.
insert into claims (release_id, source, evidence, name)
select id, 'operator', '', given_name from releases where given_name is not null
union all
select id, 'twin', encode(twin_hash, 'hex'), twin_name from releases where twin_hash is not null;

alter table releases drop column given_name, drop column twin_name, drop column twin_hash;

-- Whether the providers still have a release, and when to ask again.
create table checks (
  release_id bigint primary key,
  due_at timestamptz,
  checked_at timestamptz,
  lease integer,
  -- How many rounds in a row have come out as the last.
  rounds integer not null default 0,
  -- Of the last round: the articles asked for, and those that no provider had.
  asked integer not null default 0,
  missing integer not null default 0,
  gone boolean not null default false,
  -- The members that are postings found to be gone, and so give way to a repost.
  dead bigint[] not null default '{}'
);
create index checks_in_turn on checks (due_at nulls first);
create index checks_to_retry on checks (due_at) where gone or checked_at is null;
create index checks_by_lease on checks (lease) where lease is not null;

-- With a time, these take their turn behind new releases.
insert into checks (release_id, due_at) select release_id, now() from catalog where hidden is null;

alter table checks set (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);

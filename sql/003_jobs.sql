alter table troubles rename to failures;
alter index troubles_pkey rename to failures_pkey;
alter index troubles_by_retry rename to failures_by_retry;

-- What is set aside is tried again too.
update failures set retry_at = now() + interval '1 day' where retry_at is null;
alter table failures alter column retry_at set not null;

alter table pending_releases rename column crowd to neighbourhood;
alter index pending_by_crowd rename to pending_by_neighbourhood;

-- A row for each provider that failed when it was last used. Provider 1 is NNTP_URL, provider 2 NNTP_URL_2, and so on.
create table providers (
  number smallint primary key,
  failing_since timestamptz not null,
  failed_at timestamptz not null,
  -- A mark of the login that it refused.
  refused_login text,
  error text not null
);
delete from memos where name = 'refused login';

alter table connection_slots add column provider smallint not null default 1;

-- The bytes fetched on each day (since 1970, UTC).
create table provider_usage (
  day integer not null,
  provider smallint not null,
  bytes bigint not null,
  purpose text not null,
  primary key (day, provider, purpose)
) with (fillfactor = 50);

with moved as (delete from counters where name in ('header-bytes', 'probe-bytes') returning *)
insert into provider_usage (day, provider, purpose, bytes)
select day, 1, case name when 'header-bytes' then 'headers' else 'climbs' end, sum(value) from moved group by day, name;

-- What is counted for each group is also counted for all of them, so that a day is read in a few rows.
insert into counters (day, name, group_id, value)
select day, 'all:' || name, 0, sum(value) from counters where group_id <> 0 group by day, name;

-- A climb that a verdict has dropped, and that is probed only as far as the sample's share of the allowance goes.
alter type climb_state add value 'sampled' after 'spared';

alter table pending_classes drop column checks, drop column locked;

-- An urgent candidate is of a release that is offered, and has an archive that nobody has looked into yet.
alter table probe_candidates
  add column urgent boolean not null default false,
  add column posted_at bigint not null default 0;
drop index candidates_in_turn;
create index candidates_in_turn on probe_candidates (readable, release_id) where not urgent;
create index looks_in_turn on probe_candidates (posted_at desc, release_id) where urgent;

-- A listed release may have an archive that was not looked into. `probe` works out its true target, if it has one.
insert into probe_candidates (release_id, bytes, readable, message_id)
select release_id, 0, true, '' from catalog
where hidden is null and not exists (
  select from inspections where inspections.release_id = catalog.release_id and kind in ('rar', 'zip'))
on conflict do nothing;

-- The releases that have a target which was missing or damaged, and when to try it again.
create table missed_probes (
  release_id bigint primary key,
  retry_at timestamptz not null,
  retries smallint not null default 0
);
create index missed_in_turn on missed_probes (retry_at);

insert into missed_probes (release_id, retry_at)
select distinct release_id, now() from inspections where outcome <> 'read';

create index catalog_without_payload on catalog (stored_at) where hidden = 'no-payload' and source <> 'import';

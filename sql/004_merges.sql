-- A sidecar that is due for a look is a task like any other. `fold_candidates` keeps those that wait for their upload.
insert into tasks (task, release_id) select 'sidecar', release_id from fold_candidates where due;
alter table fold_candidates drop column due, drop column version;

-- The titles of a release's archives, by which the rest of their volumes are found.
create table volume_sets (
  release_id bigint not null,
  posted_at bigint not null,
  stored_at timestamptz not null default now(),
  title_hash integer not null,
  primary key (release_id, title_hash)
);
create index volumes_by_title on volume_sets (title_hash, posted_at);
create index volumes_by_age on volume_sets (stored_at);

-- Version 1 of `moved` was the bare list.
alter table release_merges alter column moved type jsonb using jsonb_build_object('version', 2, 'families', moved::jsonb);

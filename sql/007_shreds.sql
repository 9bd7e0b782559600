-- Set where the row is no upload but a stretch of shreds: its stream, its count and its targets.
alter table releases add column stretch jsonb;
create index stretches_by_time on releases (first_posted) where stretch is not null;

-- What `assemble` has learnt from each article that it fetched, so that it never fetches one twice.
create table shred_answers (
  -- The stretch.
  release_id bigint not null,
  message_id text primary key,
  answer text not null
);
create index answers_by_stretch on shred_answers (release_id);

-- The lowest article of each file that `assemble` has made, by which it knows the file when it meets it again.
create table assembled_files (
  release_id bigint primary key,
  message_id text not null unique
);

-- What the operator has deleted, so that reading its headers again does not bring it back.
create table deleted_releases (
  first_posted bigint not null,
  last_posted bigint not null,
  key bytea not null,
  -- A short hash of each file's name.
  files integer[] not null,
  primary key (last_posted, key)
);

-- Hashes of the Message-IDs of what the operator has deleted, so that no stranger's NZB and no scan brings it back.
create table deleted_articles (hash bigint primary key);

-- What the operator has deleted, so that reading its headers again does not bring it back.
create table deleted_releases (
  first_posted bigint not null,
  last_posted bigint not null,
  key bytea not null,
  -- A short hash of each file's name.
  files integer[] not null,
  primary key (last_posted, key)
);

-- What is counted for each group is also counted for all of them, so that a day is read in a few rows.
insert into counters (day, name, group_id, value)
select day, 'all:' || name, 0, sum(value) from counters where group_id <> 0 group by day, name;

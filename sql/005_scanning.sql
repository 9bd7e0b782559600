-- Article numbers behind a group's cursors whose overview rows have not been read, and when to ask for them again.
create table overview_gaps (
  first_article bigint not null,
  last_article bigint not null,
  -- The post time near them.
  posted_at bigint not null,
  found_at timestamptz not null default now(),
  due_at timestamptz not null default now(),
  group_id integer not null,
  numbering integer not null,
  attempts integer not null default 0,
  cause text not null,
  -- The first and last number of each hole, in order.
  holes bigint[] not null,
  -- The server's answer, where it refused them.
  error text,
  primary key (group_id, numbering, first_article, last_article, cause)
);
create index gaps_in_turn on overview_gaps (due_at);
create index gaps_refused on overview_gaps (group_id) where cause = 'refused';

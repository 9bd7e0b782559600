import { CLASS_VERSION, pendingClass } from '../../lib/db/pending-class.ts';
import { post } from '../../lib/demo/posting.ts';
import type { Hook } from '../../lib/demo/server.ts';
import { at, file, hex } from '../support/uploads.ts';
import type { Rig } from './rig.ts';

export interface Backlog {
  pending: number;
  /** Par2 sets that wait for `merge`. */
  sets: number;
  /** Files that share one hash, which the first set describes. */
  shared: number;
}

const TABLES = ['releases', 'pending_releases', 'par2_sets', 'par2_files', 'file_hashes', 'tasks'];
/** The backlog's releases are numbered from here, so that those which a scan adds come first in every queue. */
const FIRST_ID = 1_000_000;

/** Serves a body for every article of the backlog, without holding any. */
export const backlogBodies: Hook = ({ command, answer }) => {
  const reply = answer();
  const id = /^BODY <(\w+)@backlog>/.exec(command)?.[1];
  if (!id) return reply;
  const body = post([file(hex(id), 600)], { at: at(0) })[0]!.body()!;
  return Buffer.from(
    `222 0 <${id}@backlog>\r\n${body.toString('latin1')}`.replaceAll('\r\n.', '\r\n..') + '.\r\n',
    'latin1',
  );
};

/** Fills an empty store with one-article releases that wait for a probe. Every fifth is long discarded, for `prune`. */
export async function fillBacklog(store: Rig, { pending, sets, shared }: Backlog) {
  const indexes = await store.rows(`
    select indrelid::regclass::text as of, indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition, indisprimary as is_key
    from pg_index where indrelid::regclass::text in ('${TABLES.join("', '")}')`);
  const drop = indexes.map(({ of, name, is_key }) =>
    is_key ? `alter table ${of} drop constraint ${name};` : `drop index ${name};`,
  );
  const create = indexes.map(
    ({ of, name, definition, is_key }) =>
      `${definition}; ${is_key ? `alter table ${of} add primary key using index ${name};` : ''}`,
  );
  const ids = (count: number) => `(select generate_series(${FIRST_ID}, ${FIRST_ID + count - 1})::bigint as id) as ids`;
  const posted = `${at(0).getTime() / 1000} - id % 170000`;
  const digest = (salt: string) => `decode(md5(${salt}), 'hex')`;
  const klass = pendingClass(30e6, hex(0), false);

  // Indexes are built afterwards, which is many times faster.
  await store.script(`
    set local maintenance_work_mem = '${store.engine === 'postgres' ? '1GB' : '64MB'}'; set local enable_seqscan = on;
    truncate ${TABLES.join(', ')}; ${drop.join('')}
    insert into newsgroups (id, name) values (1000, 'alt.binaries.backlog');
    insert into releases (id, first_posted, last_posted, poster_hash, file_total, chunked, key, poster, files, ranges)
      select id, ${posted}, ${posted}, hashtext(name), 1, false, decode(left(name, 24), 'hex'), left(name, 10) || ' <poster@example.net>',
        '[["[1/1] - \\"' || name || '\\" yEnc (1/1)",1,[[1,1]],30000000,' || ${posted} || ',[[1,1100,"' || name || '@backlog"]]]]',
        '[[1000,1,[[' || id || ',' || id || ']]]]'
      from (select id, md5(id::text) as name from ${ids(pending)} offset 0) as named;
    insert into pending_releases (release_id, since, state, target_bytes, klass, class_version)
      select id, now() - interval '8 days' + id / 2000 * interval '1 second',
        case when id % 5 = 4 then 'discarded' else 'waiting' end::climb_state, 1100 + id % 200, ${klass}, ${CLASS_VERSION} from ${ids(pending)};
    insert into pending_classes (klass, waiting) values (${klass}, ${pending * 0.8});
    insert into par2_sets (release_id, posted_at, stored_at, file_count, group_id, recovery, set_id)
      select id, ${posted}, now() - id % 2 * interval '8 days', 1, 1000, false, ${digest("'set' || id")} from ${ids(sets)};
    insert into par2_files (size, set_id, file_id, hash, name)
      select 6000000, ${digest("'set' || id")}, ${digest("'file' || id")}, ${digest("'hash' || id")}, id || '.bin' from ${ids(sets)};
    insert into file_hashes (release_id, size, posted_at, file, group_id, hash)
      select id + 1, 6000000, ${posted}, 0, 1000, ${digest(`'hash${FIRST_ID}'`)} from ${ids(shared)};
    insert into tasks (task, release_id) select 'par2', id from ${ids(sets)} union all select 'twin', id from ${ids(shared)};
    ${create.join('')}
    analyze ${TABLES.join(', ')};`);
}

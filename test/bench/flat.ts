import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { SampleServer } from '../../lib/demo/server.ts';
import { type Backlog, backlogBodies, fillBacklog } from './backlog.ts';
import { everyday } from './feeds.ts';
import { ENGINES, type Rig, rig, round, timed } from './rig.ts';

const SMALL: Backlog = { pending: 60_000, sets: 40_000, shared: 100 };
const ROUNDS = 3;

const VERBS = [
  'scan',
  'settle',
  'merge --limit 3000',
  'probe --limit 2000',
  'fold',
  'name',
  'rules:classes',
  `sweep ${SAMPLE_GROUP} --since all`,
  'prune --limit 4000',
  'pending:classes --limit 10000',
  'readable --limit 5000',
  'run --limit 500',
  'status',
  'search alder creek',
  'show 1',
  'export --all --out',
];

/** The embedded store never has any, and a new database has none for a while. */
const FORGET_STATISTICS = `
  delete from pg_statistic using pg_class where oid = starelid and relnamespace = 'public'::regnamespace;
  update pg_class set reltuples = -1, relpages = 0 where relnamespace = 'public'::regnamespace;
  do $$ declare name text; begin
    for name in select tablename from pg_tables where schemaname = 'public'
    loop execute format('alter table %I set (autovacuum_enabled = off)', name); end loop;
  end $$`;

/** Rows that PostgreSQL has read so far, from tables or through indexes. */
async function rowsRead(store: Rig): Promise<number> {
  if (store.engine !== 'postgres') return 0;
  // A connection reports its figures as it closes.
  await sleep(100);
  const [row] = await store.rows(`
    select ((select sum(seq_tup_read) from pg_stat_user_tables) + (select sum(idx_tup_read) from pg_stat_user_indexes))::bigint as count`);
  return row!.count;
}

async function measure(store: Rig, verb: string) {
  const before = await rowsRead(store);
  const argv = verb.endsWith('--out') ? `${verb} ${join(store.environment.INDEXER_HOME!, 'nzb')}` : verb;
  const { seconds, report } = await store.indexer(argv);
  const items = Math.max(1, report.done ?? report.exported ?? 1);
  return { items, perItem: seconds / items, rows: (await rowsRead(store)) - before };
}

/** One round of every verb on a large store, beside the same round on a small one. The best of three counts. */
export async function flat(large: Backlog, { unanalysed = false } = {}) {
  const server = await SampleServer.start({ hook: backlogBodies });
  // With no class ever dropped, every probe round does the same work.
  const settings = { NNTP_URL: server.url, PENDING_DROP_CLIMBS: '1000000000' };
  const stores = [await rig(ENGINES[0]!, settings), await rig(ENGINES[0]!, settings)];
  try {
    await fillBacklog(stores[0]!, SMALL);
    const { seconds } = await timed(() => fillBacklog(stores[1]!, large));
    console.log(
      `${ENGINES[0]}: ${JSON.stringify(large)} built in ${round(seconds)} s, ${round((await stores[1]!.bytes()) / 1e9)} GB`,
    );
    if (unanalysed) for (const store of stores) await store.script(FORGET_STATISTICS);
    for (const store of stores) await store.indexer(`groups:add ${SAMPLE_GROUP} --since all`);

    const results = new Map(VERBS.map((verb) => [verb, stores.map(() => [] as Awaited<ReturnType<typeof measure>>[])]));
    for (let turn = 0; turn < ROUNDS; turn++) {
      server.add(everyday(turn * 1000));
      for (const verb of VERBS)
        for (const [side, store] of stores.entries()) results.get(verb)![side]!.push(await measure(store, verb));
    }
    const table = [...results].map(([verb, sides]) => {
      const [small, big] = sides.map((runs) => runs.reduce((best, run) => (run.perItem < best.perItem ? run : best)));
      const [smallRows, largeRows] = sides.map((runs) => Math.max(...runs.map(({ rows }) => rows)));
      const times = { 'small ms/item': round(small!.perItem * 1000), 'large ms/item': round(big!.perItem * 1000) };
      return [
        verb.split(' ')[0],
        { items: big!.items, ...times, ratio: round(big!.perItem / small!.perItem), smallRows, largeRows },
      ];
    });
    console.table(Object.fromEntries(table));
  } finally {
    await Promise.all([server.stop(), ...stores.map((store) => store.remove())]);
  }
}

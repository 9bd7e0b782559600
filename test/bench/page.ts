// Does each screen of the page, and `status`, take as long in a large store, or with many groups, as in a small one?
//   npm run build && TEST_DATABASE_URL=postgres://… npx tsx test/bench/main.ts page
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { today } from '../../lib/db/counters.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { fillBacklog } from './backlog.ts';
import { API_KEY, fillCatalog, inTurns, serving, SMALL } from './catalog.ts';
import { node, type Rig, rig, round } from './rig.ts';

const [FEW_GROUPS, MANY_GROUPS] = [20, 2000];
const MAX_RATIO = 2;
const PROGRAM = join(PACKAGE_ROOT, 'dist/bin/indexer.js');

/** Each with something that it must show. */
const SCREENS: Record<string, [path: string, shown: RegExp]> = {
  browse: ['/', /class="name"/],
  search: ['/?q=harbour+lights&category=5000', /class="name"/],
  'listed or not': ['/?q=1080p&show=also', /class="name"/],
  unnamed: ['/?show=unnamed', /class="name"/],
  release: ['/release?id=1000007', /waits for a probe/],
  index: ['/status', /% plain/],
};

/** Groups that have each been scanned on every day of the last two weeks. */
function fillGroups({ script }: Rig, groups: number) {
  return script(`
    insert into newsgroups (id, name, active, caught_up_at)
    select id, 'alt.binaries.g' || id, true, extract(epoch from now()) from generate_series(1001, ${1000 + groups}) as id;
    insert into counters (day, name, group_id, value)
    select day, name, id, id from generate_series(${today() - 13}, ${today()}) as day, generate_series(1001, ${1000 + groups}) as id,
      unnest(array['headers', 'skipped', 'listed', 'plain-articles', 'obfuscated-articles', 'shredded-articles']) as name;
    insert into counters (day, name, group_id, value)
    select day, 'all:' || name, 0, sum(value) from counters where group_id > 0 group by day, name;
    analyze counters, newsgroups`);
}

/** As many releases are pending as are in the catalog. */
async function serveStore(releases: number, groups: number) {
  const store = await rig('postgres', { API_KEY });
  await fillCatalog(store, releases);
  await fillBacklog(store, { pending: releases, sets: releases, shared: 1 });
  await fillGroups(store, groups);
  await store.script('vacuum');
  const { url, stop } = await serving(store);
  const entered = await fetch(url, { method: 'POST', body: `key=${API_KEY}`, redirect: 'manual' });
  const headers = { cookie: entered.headers.get('set-cookie')!.split(';')[0]! };
  return {
    screen: async (path: string, shown: RegExp) =>
      assert.match(await (await fetch(url + path, { headers })).text(), shown),
    status: async () => assert.match((await node([PROGRAM, 'status'], store.environment)).stdout, /% plain/),
    stop: () => stop().then(store.remove),
  };
}

/** Prints the median time of each screen. */
export async function page(releases = 1_000_000): Promise<void> {
  const stores = [
    await serveStore(SMALL, FEW_GROUPS),
    await serveStore(releases, FEW_GROUPS),
    await serveStore(SMALL, MANY_GROUPS),
  ];
  async function compare(rounds: number, ask: (store: (typeof stores)[number]) => Promise<void>) {
    const [small, large, wide] = (await inTurns(stores, rounds, ask)) as [number, number, number];
    if (Math.max(large, wide) > MAX_RATIO * small) process.exitCode = 1;
    return {
      [`ms at ${SMALL}`]: round(small),
      [`ratio at ${releases}`]: round(large / small),
      [`ratio at ${MANY_GROUPS} groups`]: round(wide / small),
    };
  }
  try {
    const results: Record<string, object> = {};
    for (const [name, screen] of Object.entries(SCREENS))
      results[name] = await compare(41, (store) => store.screen(...screen));
    console.table({ ...results, '`indexer status`': await compare(7, (store) => store.status()) });
  } finally {
    await Promise.all(stores.map((store) => store.stop()));
  }
}

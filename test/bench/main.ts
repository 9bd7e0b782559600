import { parseArgs } from 'node:util';
import { check } from './check.ts';
import { day } from './day.ts';
import { downloads } from './downloads.ts';
import { flat } from './flat.ts';
import { manyGroups } from './groups.ts';
import { matching, spots } from './nzbs.ts';
import { page } from './page.ts';
import { poll } from './poll.ts';
import { ENGINES } from './rig.ts';
import { search } from './search.ts';
import { idle, levelling, probers, scaling, scan } from './throughput.ts';
import { upgrade } from './upgrade.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { pending: { type: 'string', default: '500000' }, releases: { type: 'string', default: '1000000' } },
});
const pending = Number(values.pending);
const releases = Number(values.releases);
const backlog = {
  pending,
  sets: Math.min(3_500_000, Math.round(0.7 * pending)),
  shared: Math.min(190_000, pending - 1),
};

const benchmarks = {
  flat: () => flat(backlog),
  unanalysed: () => flat(backlog, { unanalysed: true }),
  scan,
  scaling,
  levelling,
  idle,
  downloads: () => downloads(),
  poll,
  day: () => day(0.002),
  groups: () => manyGroups(2000),
  spots: () => spots(releases / 10),
  matching: () => matching(releases),
  check: () => check(releases),
  upgrade: () => upgrade(releases / 4),
  ...(ENGINES.includes('postgres') && { probers, search: () => search(releases), page: () => page(releases) }),
};

const unknown = positionals.filter((name) => !(name in benchmarks));
if (unknown.length > 0 || !(pending >= 100_000)) {
  console.error(
    `usage: npm run bench -- [${Object.keys(benchmarks).join('] [')}] [--pending N, from 100000] [--releases N]`,
  );
  console.error('TEST_DATABASE_URL, a superuser URL, adds PostgreSQL.');
  process.exit(2);
}
for (const name of positionals.length > 0 ? positionals : Object.keys(benchmarks)) {
  console.log(`\n${name}`);
  await benchmarks[name]();
}

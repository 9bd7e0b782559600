import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SampleServer } from '../../lib/demo/server.ts';
import { nzbPieces } from '../../lib/formats/nzb.ts';
import { readSpot } from '../../lib/formats/spot.ts';
import { announcement, spot, SPOT_GROUP, Spotter, workedId } from '../support/spots.ts';
import { hex } from '../support/uploads.ts';
import { ENGINES, rig, type Rig, round } from './rig.ts';

const SMALL = 10_000;
const MATCHED = 300;
const ROUNDS = 3;
/** Each self-signed spot's proof of work takes 65,000 hashes to make, so only one in this many has one. */
const SIGNED_EVERY = 500;

/** An upload of `files` files, each of ten articles. */
function nzbOf(number: number, files: number, name: string | null = null) {
  const fileOf = (index: number) => ({
    poster: `${hex(number).slice(0, 8)}@example.net`,
    date: 1_200_000_000 + number,
    subject: `[${index + 1}/${files}] - "${hex(number)}.part${index + 1}.mkv" yEnc (1/10)`,
    groups: ['alt.binaries.old'],
    segments: Array.from({ length: 10 }, (_, part) => ({
      part: part + 1,
      bytes: 700_000,
      messageId: `${hex(`${number} ${index} ${part}`)}@bench`,
    })),
  });
  return [...nzbPieces({ name, files: Array.from({ length: files }, (_, index) => fileOf(index)) })].join('');
}

/** How long the checks of a self-signed spot take, which `scan` does not pay for the others. */
function msToVerify(by: Spotter) {
  const messageId = workedId(0);
  const { subject, from: poster } = announcement({ title: 'Alder Creek', at: new Date(0), messageId, by });
  const started = performance.now();
  for (let turn = 0; turn < 1000; turn++) {
    if (!readSpot({ number: 1, subject, poster, messageId, time: 0, bytes: 1 })) throw new Error('A spot was refused');
  }
  return (performance.now() - started) / 1000;
}

/** Spots from `groups:add` to the catalog. All have signed XML. Most are dated before 2011, and need no other signature. */
export async function spots(count: number) {
  const server = await SampleServer.start({ groups: [SPOT_GROUP] });
  const store = await rig(ENGINES[0]!, { NNTP_URL: server.url });
  try {
    const by = new Spotter();
    for (let number = 0; number < count; number++) {
      const at = new Date((1_200_000_000 + 60 * number) * 1000);
      const proof =
        number % SIGNED_EVERY === 0
          ? { messageId: workedId(number / SIGNED_EVERY) }
          : { messageId: `s${number}@spot.invalid`, kind: '11a01' };
      server.add(spot(nzbOf(number, 3), { title: `Alder Creek ${number} (2008)`, at, by, ...proof }));
    }
    await store.indexer(`groups:add ${SPOT_GROUP} --since all`);
    const before = await store.bytes();
    const scanned = await store.indexer('scan --until-idle');
    const fetched = await store.indexer('probe --until-idle');
    console.table({
      [store.engine]: {
        spots: count,
        catalogued: (await store.rows('select count(*) from catalog'))[0]!.count,
        'self-signed': Math.ceil(count / SIGNED_EVERY),
        'ms to verify one': round(msToVerify(by)),
        'scanned/s': round(count / scanned.seconds),
        'taken/s': round(count / fetched.seconds),
        'bytes/spot': round(((await store.bytes()) - before) / count),
      },
    });
  } finally {
    await Promise.all([server.stop(), store.remove()]);
  }
}

/** Releases that have nothing but their marks, six each. */
function fill(store: Rig, releases: number) {
  const ids = `generate_series(1000001, ${1_000_000 + releases}) as id`;
  return store.script(`
    insert into releases (id, first_posted, last_posted, poster_hash, file_total, chunked, key, poster, files, ranges)
      select id, id, id, id, 0, true, decode(left(md5(id::text), 24), 'hex'), 'poster', '[]', '[]' from ${ids};
    insert into marks select ('x' || left(md5(id || ' ' || file), 12))::bit(48)::bigint, id from ${ids}, generate_series(1, 6) as file order by 1;
    analyze`);
}

/** Imports NZBs that are new, then each with one file more, into a small store and a large one. The best of three counts. */
export async function matching(large: number) {
  const stores = [await rig(ENGINES[0]!), await rig(ENGINES[0]!)];
  try {
    await fill(stores[0]!, SMALL);
    await fill(stores[1]!, large);
    const best = { imported: [Infinity, Infinity], completed: [Infinity, Infinity] };
    for (let turn = 0; turn < ROUNDS; turn++) {
      for (const [fate, files] of [
        ['imported', 5],
        ['completed', 6],
      ] as const) {
        const folder = join(stores[0]!.environment.INDEXER_HOME!, `${fate}${turn}`);
        mkdirSync(folder);
        for (let number = turn * MATCHED; number < (turn + 1) * MATCHED; number++) {
          writeFileSync(join(folder, `${number}.nzb`), nzbOf(number, files, `Birch Lane ${number}`));
        }
        for (const [side, store] of stores.entries()) {
          const { seconds, report } = await store.indexer(`import ${folder}`);
          if (report[fate] !== MATCHED) throw new Error(`Only ${report[fate]} of ${MATCHED} NZBs were ${fate}`);
          best[fate][side] = Math.min(best[fate][side]!, (1000 * seconds) / MATCHED);
        }
      }
    }
    const rows = Object.entries(best).map(([fate, [small, big]]) => [
      fate,
      { [`ms at ${SMALL}`]: round(small!), [`ms at ${large}`]: round(big!), ratio: round(big! / small!) },
    ]);
    console.table(Object.fromEntries(rows));
  } finally {
    await Promise.all(stores.map((store) => store.remove()));
  }
}

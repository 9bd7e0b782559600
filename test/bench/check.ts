import { FIRST_STEP } from '../../lib/check/survey.ts';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { SampleServer } from '../../lib/demo/server.ts';
import { parseServerUrl } from '../../lib/nntp/address.ts';
import { NewsClient } from '../../lib/nntp/client.ts';
import { at, file } from '../support/uploads.ts';
import { ENGINES, rig, type Rig, round, timed } from './rig.ts';

const CONNECTIONS = 8;
const ROUND = 2000;

/** It has no par2, so a check asks for as many of its articles as it may. */
const UPLOAD = post([file('Quiet.Mill.2020.1080p-WREN.mkv', 100)], { at: at(0), articleSize: 1 });

/** A store of this many listed releases, all due for a check: copies of one that was scanned. */
async function storeOf(releases: number, url: string): Promise<Rig> {
  const store = await rig(ENGINES[0]!, { NNTP_URL: url });
  for (const verb of [`groups:add ${SAMPLE_GROUP} --since all`, 'scan', 'settle']) await store.indexer(verb);
  const copies = Object.entries({
    releases: 'id',
    chunks: 'release_id',
    catalog: 'release_id',
    checks: 'release_id',
  }).map(
    ([table, id]) => `insert into ${table} select copy.* from (select * from ${table} limit 1) as one,
      generate_series(2, ${releases}) as n, json_populate_record(one::text::${table}, json_build_object('${id}', n)) as copy; analyze ${table};`,
  );
  await store.script(`${copies.join('')}`);
  return store;
}

async function lockstep(url: string): Promise<number> {
  const client = new NewsClient(parseServerUrl(url), { connections: CONNECTIONS });
  const ask = (count: number) =>
    Promise.all(
      Array.from({ length: CONNECTIONS }, async () => {
        for (const { messageId } of UPLOAD.slice(0, count)) await client.stat(messageId);
      }),
    );
  await ask(10);
  const { seconds } = await timed(() => ask(40));
  await client.close();
  return (CONNECTIONS * 40) / seconds;
}

/** STATs a second at 50 ms a round trip, against one at a time; and a round of `check` on a large store and a small. */
export async function check(large: number) {
  const server = await SampleServer.start({ latencyMs: 50 });
  server.add(UPLOAD);
  const stores = [await storeOf(10_000, server.url), await storeOf(large, server.url)];
  try {
    const seconds = [Infinity, Infinity];
    for (let turn = 0; turn < 3; turn++) {
      for (const [side, store] of stores.entries())
        seconds[side] = Math.min(seconds[side]!, (await store.indexer(`check --limit ${ROUND}`)).seconds);
    }
    const [perSecond, oneAtATime] = [(FIRST_STEP.quick * ROUND) / seconds[0]!, await lockstep(server.url)];
    console.table({
      [ENGINES[0]!]: {
        'STATs a second': round(perSecond),
        'one at a time': round(oneAtATime),
        times: round(perSecond / oneAtATime),
        [`a round at ${large} over 10000`]: round(seconds[1]! / seconds[0]!),
      },
    });
  } finally {
    await Promise.all([server.stop(), ...stores.map((store) => store.remove())]);
  }
}

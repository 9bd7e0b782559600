import { fileURLToPath } from 'node:url';
import { type SampleArticle, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { type Hook, SampleServer } from '../../lib/demo/server.ts';
import { backlogBodies, fillBacklog } from './backlog.ts';
import { bigUpload, junk } from './feeds.ts';
import { ENGINES, node, type Rig, rig, round, timed } from './rig.ts';

const ADD_GROUP = `groups:add ${SAMPLE_GROUP} --since all`;

async function withRig<T>(engine: string, server: SampleServer, work: (store: Rig) => Promise<T>) {
  const store = await rig(engine, { NNTP_URL: server.url });
  await store.indexer(ADD_GROUP);
  return work(store).finally(store.remove);
}

async function withServer<T>(articles: SampleArticle[], options, work: (server: SampleServer) => Promise<T>) {
  const server = await SampleServer.start(options);
  server.add(articles);
  return work(server).finally(() => server.stop());
}

/** Each overview is rendered once, so that from then on the server only copies bytes. */
function renderingOnce(): Hook {
  const replies = new Map<string, Buffer>();
  return ({ command, answer }) => {
    if (!command.includes('OVER ')) return answer();
    if (!replies.has(command)) replies.set(command, Buffer.from(answer() as string, 'latin1'));
    return replies.get(command)!;
  };
}

/** Headers a second at the floor. It has a process of its own, as the indexer has. */
async function floor(server: SampleServer, count: number) {
  const script = fileURLToPath(new URL('floor.ts', import.meta.url));
  return Number((await node(['--import', 'tsx', script, server.url, String(count)])).stdout);
}

/** Scanning a million headers of large readable uploads, beside the floor. */
export async function scan() {
  const articles = Array.from({ length: 400 }, (_, index) =>
    bigUpload(`Alder.Creek.S01E${index}.720p-OWL`, 25, 100, 3 * index),
  ).flat();
  const hook = renderingOnce();
  const table = {};
  for (const latencyMs of [0, 50]) {
    await withServer(articles, { hook, latencyMs }, async (server) => {
      if (latencyMs === 0) {
        // The floor and the indexer ask for different ranges, and neither is to wait for their rendering.
        await withRig(ENGINES[0]!, server, (store) => store.indexer('scan --until-idle'));
        await floor(server, articles.length);
        table['floor'] = {
          'headers/s': round(await floor(server, articles.length)),
        };
      }
      for (const engine of ENGINES) {
        await withRig(engine, server, async (store) => {
          const before = await store.bytes();
          const rate = articles.length / (await store.indexer('scan --until-idle')).seconds;
          const size = engine === 'postgres' && {
            'bytes/header': round(((await store.bytes()) - before) / articles.length),
          };
          table[`${engine}, ${latencyMs} ms`] = {
            'headers/s': round(rate),
            'of floor': round(rate / table['floor']['headers/s']),
            ...size,
          };
        });
      }
    });
  }
  console.table(table);
}

/** The worst cases for a scan and for an export, at one size and at ten times that. */
export async function scaling() {
  const scanJunk = (count: number) =>
    withServer(junk(count, 0), {}, (server) =>
      withRig(ENGINES[0]!, server, (store) => store.indexer('scan --until-idle')),
    );
  const exportOne = (count: number) =>
    withServer(bigUpload('Alder.Creek.2019.2160p-OWL', count / 1000, 1000, 0), {}, (server) =>
      withRig(ENGINES[0]!, server, async (store) => {
        await store.indexer('run --until-idle');
        return store.indexer(`export 1 --out ${store.environment.INDEXER_HOME}`);
      }),
    );
  const table = {};
  for (const [name, work, size] of [
    ['scan of junk', scanJunk, 30_000],
    ['export of one release', exportOne, 100_000],
  ] as const) {
    const [once, tenfold] = [(await work(size)).seconds, (await work(10 * size)).seconds];
    table[name] = {
      articles: size,
      seconds: round(once),
      'at ten times': round(tenfold),
      ratio: round(tenfold / once),
    };
  }
  console.table(table);
}

/** One prober and four, at two connections each and 200 ms a round trip. */
export async function probers() {
  const table = {};
  for (const count of [1, 4]) {
    await withServer([], { hook: backlogBodies, latencyMs: 200 }, (server) =>
      withRig('postgres', server, async (store) => {
        await fillBacklog(store, { pending: 50_000, sets: 0, shared: 0 });
        const settings = { NNTP_CONNECTIONS: String(2 * count), PENDING_DROP_CLIMBS: '1000000000' };
        const { seconds } = await timed(() =>
          Promise.all(Array.from({ length: count }, () => store.indexer('probe --max-seconds 15', settings))),
        );
        const { bodies, peakConnections } = server.stats;
        table[count] = {
          'bodies/s': round(bodies.length / seconds),
          'fetched twice': bodies.length - new Set(bodies).size,
          peakConnections,
        };
      }),
    );
  }
  console.table({ ...table, ratio: { 'bodies/s': round(table[4]['bodies/s'] / table[1]['bodies/s']) } });
}

/** The store's size in MB after each of twelve "weeks" of 30,000 junk posts. */
export async function levelling() {
  const older = (table: string, column: string, days = 8) =>
    `update ${table} set ${column} = ${column} - interval '${days} days';`;
  for (const engine of ENGINES) {
    await withServer([], {}, (server) =>
      withRig(engine, server, async (store) => {
        const sizes: number[] = [];
        for (let week = 0; week < 12; week++) {
          server.add(junk(30_000, week * 10_000));
          await store.indexer('run --until-idle');
          await store.script(
            older('pending_releases', 'since') +
              older('file_hashes', 'stored_at') +
              older('pending_signatures', 'seen_at'),
          );
          await store.indexer('prune --until-idle');
          // This stands in for a week of autovacuum. The embedded store has to see to that itself.
          if (engine === 'postgres') await store.script('vacuum');
          sizes.push(Math.round((await store.bytes()) / 1e6));
        }
        console.log(`${engine}: ${sizes.join(' ')} MB`);
      }),
    );
  }
}

const IDLE_VERBS = 'scan,settle,probe,merge,fold,name,check,rules:classes,sweep,prune,run,run --until-idle'.split(',');

/**
 * Jobs with nothing to do, beside Node doing nothing. They take turns, and the best of ten counts. None has a heap
 * limit, which slows Node's own start.
 */
export async function idle() {
  await withServer(junk(10, 0), {}, (server) =>
    withRig(ENGINES[0]!, server, async (store) => {
      await store.indexer('run --until-idle');
      const best = new Map<string, number>();
      for (let turn = 0; turn < 10; turn++) {
        for (const verb of IDLE_VERBS) {
          const bare = await timed(() => node(['-e', '0']));
          const own = await store.indexer(verb, { NODE_OPTIONS: '' });
          for (const [name, { seconds }] of Object.entries({ 'bare Node': bare, [verb]: own }))
            best.set(name, Math.min(seconds, best.get(name) ?? Infinity));
        }
      }
      const row = (seconds: number) => ({ ms: round(seconds * 1000), ratio: round(seconds / best.get('bare Node')!) });
      console.table(Object.fromEntries([...best].map(([name, seconds]) => [name, row(seconds)])));
    }),
  );
}

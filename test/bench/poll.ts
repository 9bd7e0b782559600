import { setTimeout as sleep } from 'node:timers/promises';
import { SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { SampleServer } from '../../lib/demo/server.ts';
import { backlogBodies, fillBacklog } from './backlog.ts';
import { API_KEY, serving } from './catalog.ts';
import { everyday } from './feeds.ts';
import { rig, round, timed } from './rig.ts';

/** Sonarr's poll of the feed on the embedded store, alone and while `run` works off a backlog. */
export async function poll() {
  const server = await SampleServer.start({ hook: backlogBodies });
  const store = await rig('embedded', { NNTP_URL: server.url, API_KEY, PENDING_DROP_CLIMBS: '1000000000' });
  await store.indexer(`groups:add ${SAMPLE_GROUP} --since all`);
  await fillBacklog(store, { pending: 60_000, sets: 1000, shared: 100 });
  server.add(everyday(0));
  const { url, stop } = await serving(store);
  try {
    async function pollsDuring(work: Promise<unknown>) {
      let isOver = false;
      const [seconds, ended] = [[] as number[], work.finally(() => (isOver = true))];
      while (!isOver) {
        await sleep(1000 * Math.random());
        seconds.push(
          (await timed(async () => (await fetch(`${url}/api?t=tvsearch&cat=5030,5040&apikey=${API_KEY}`)).text()))
            .seconds,
        );
      }
      await ended;
      seconds.sort((a, b) => a - b);
      return {
        polls: seconds.length,
        'median s': round(seconds[seconds.length >> 1]!),
        'slowest s': round(seconds.at(-1)!),
      };
    }
    console.table({
      'beside run': await pollsDuring(store.indexer('run --max-seconds 25')),
      alone: await pollsDuring(sleep(5000)),
    });
  } finally {
    await Promise.all([stop(), server.stop()]);
    await store.remove();
  }
}

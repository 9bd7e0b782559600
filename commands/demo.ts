import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { type Call, defineVerb } from '../lib/cli/verb.ts';
import { sampleFeed } from '../lib/demo/feed.ts';
import { describeTour } from '../lib/demo/screen.ts';
import { SampleServer } from '../lib/demo/server.ts';
import { takeTour, type Tour } from '../lib/demo/tour.ts';
import type { Context } from '../lib/jobs/job.ts';
import { listen } from '../lib/serve/server.ts';

/** The key is made for this one run, and opens nothing but the sample. */
async function serveUntilStopped(context: Context, call: Call, tour: Tour): Promise<null> {
  const key = randomBytes(6).toString('hex');
  const access = { holders: [{ name: 'demo', key }], publicUrl: null };
  const { url, close } = await listen(context, access, { host: '127.0.0.1', port: 0 });
  const invitation = `Open ${url}/ and give the key ${key}. Ctrl-C ends the demo.`;
  call.print({ json: { ...tour, url, key }, text: `${describeTour(tour)}\n\n${invitation}` });
  if (!call.signal.aborted) await once(call.signal, 'abort');
  await close();
  return null;
}

export default defineVerb<{ out?: string; serve?: boolean }>({
  options: [
    new Option('--out <folder>', 'where to leave the NZBs (default: a new temporary folder)'),
    new Option('--serve', "then leave the demo's index open to a browser, until it is stopped"),
  ],
  async run(call) {
    const folder = call.options.out ?? (await mkdtemp(join(tmpdir(), 'indexer-demo-')));
    await mkdir(folder, { recursive: true });
    const home = await mkdtemp(join(tmpdir(), 'indexer-demo-store-'));
    const [feed, server] = [sampleFeed(), await SampleServer.start()];
    try {
      server.add(feed.flatMap(({ articles }) => articles));
      // None of the user's settings comes along, so neither their store nor their provider is touched.
      const environment = { INDEXER_HOME: home, NNTP_URL: server.url, MIN_FREE_BYTES: '0' };
      return await withStore({ ...call, environment, store: undefined }, 'create', async (context) => {
        const tour = await takeTour(context, feed, folder);
        return call.options.serve ? serveUntilStopped(context, call, tour) : { json: tour, text: describeTour(tour) };
      });
    } finally {
      await server.stop();
      await rm(home, { recursive: true, force: true });
    }
  },
});

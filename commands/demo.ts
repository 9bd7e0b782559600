import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { sampleFeed } from '../lib/demo/feed.ts';
import { describeTour } from '../lib/demo/screen.ts';
import { SampleServer } from '../lib/demo/server.ts';
import { takeTour } from '../lib/demo/tour.ts';

export default defineVerb<{ out?: string }>({
  options: [new Option('--out <folder>', 'where to leave the NZBs (default: a new temporary folder)')],
  async run(call) {
    const folder = call.options.out ?? (await mkdtemp(join(tmpdir(), 'indexer-demo-')));
    await mkdir(folder, { recursive: true });
    const home = await mkdtemp(join(tmpdir(), 'indexer-demo-store-'));
    const [feed, server] = [sampleFeed(), await SampleServer.start()];
    try {
      server.add(feed.flatMap(({ articles }) => articles));
      // None of the user's settings comes along, so neither their store nor their provider is touched.
      const environment = { INDEXER_HOME: home, NNTP_URL: server.url, MIN_FREE_BYTES: '0' };
      const tour = await withStore({ ...call, environment, store: undefined }, 'create', (context) =>
        takeTour(context, feed, folder),
      );
      return { json: tour, text: describeTour(tour) };
    } finally {
      await server.stop();
      await rm(home, { recursive: true, force: true });
    }
  },
});

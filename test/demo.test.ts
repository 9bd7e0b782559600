import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Indexer, readNzb, scratch } from './support/indexer.ts';
import { startServer } from './support/server.ts';

test("the demo names its feed on one screen, and leaves the user's store and provider alone", async () => {
  const [home, out, provider] = [scratch(), scratch(), await startServer()];
  writeFileSync(join(home, 'indexer.env'), 'not even settings');
  const indexer = new Indexer({ INDEXER_HOME: home, NNTP_URL: provider.url, DATABASE_URL: 'nonsense' });
  const screen = await indexer.text('demo', '--out', out);

  const nzbs = readdirSync(out).map((file) => readNzb(readFileSync(join(out, file), 'utf8')));
  expect(nzbs.map(({ name, files }) => `${name} ${files.length}`).sort()).toEqual([
    'Copper.Tides.S03E01.720p.WEB-OWL 8',
    'Harbour.Lights.S02E04.1080p.WEB-OWL 1',
    'Harbour.Lights.S02E04.1080p.WEB-OWL 2',
    'Lantern.Parade.2024.1080p-HERON 2',
    'Paper.Comets.2019.2160p-MOTH 6',
    'Saltmarsh.Signal.2023.1080p-WREN 7',
    'The.Glass.Orchard.2021.1080p-FERN 7',
    'Tin.Meridian.S01E07.720p.WEB-KITE 6',
  ]);
  for (const words of ['7 joined via par2', '2 joined via sidecar', 'same hash', 'needs a password', 'nothing tells']) {
    expect(screen).toContain(words);
  }
  expect(screen).toContain(`Wrote 8 NZBs to ${out}`);
  expect(screen.split('\n').length).toBeLessThan(24);
  expect(readdirSync(home)).toEqual(['indexer.env']);
  expect(provider.stats.peakConnections).toBe(0);
});

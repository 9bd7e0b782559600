import { once } from 'node:events';
import { readdir, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { GROUP, type Inn } from './inn.ts';
import { LOOPBACK, run } from './programs.ts';

/** Nyuu's own --date would stamp all articles alike, so its clock is set back an hour instead: enough to settle. */
const EARLIER_CLOCK = `
  const now = Date.now;
  globalThis.Date = class extends Date {
    constructor(...given) { super(...(given.length > 0 ? given : [Date.now()])); }
    static now() { return now() - 3_600_000; }
  };`;

/** Posts a folder's files with nyuu, each article under a random subject and poster. Returns nyuu's own NZB. */
export async function postAsShreds(folder: string, inn: Inn): Promise<string> {
  const [clock, nzb] = [`${folder}.cjs`, `${folder}.nzb`];
  await writeFile(clock, EARLIER_CLOCK);
  const server = ['--host', LOOPBACK, '--port', String(inn.port), '--connections', '8'];
  const headers = [
    '--groups',
    GROUP,
    '--subject',
    '${rand(20)}',
    '--from',
    '${rand(10)} <${rand(10)}@${rand(6)}.test>',
  ];
  const articles = ['--article-size', '100000'];
  const env = { ...process.env, NODE_OPTIONS: `--require ${clock}` };
  await run('nyuu', [...server, ...headers, ...articles, '--out', nzb, ...(await readdir(folder))], {
    cwd: folder,
    env,
  });
  return nzb;
}

/** A relay to INN that counts the bodies asked for. */
export async function countBodies(inn: Inn): Promise<{ url: string; bodies: () => number }> {
  const sent: Buffer[][] = [];
  const relay = createServer((client) => {
    const [server, commands] = [connect(inn.port, LOOPBACK), [] as Buffer[]];
    sent.push(commands);
    client.on('data', (data) => commands.push(data)).on('error', () => server.destroy());
    client.pipe(server.on('error', () => client.destroy())).pipe(client);
  });
  await once(relay.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => void relay.close());
  return {
    url: `nntp://${LOOPBACK}:${(relay.address() as AddressInfo).port}`,
    bodies: () =>
      sent.flatMap(
        (commands) =>
          Buffer.concat(commands)
            .toString('latin1')
            .match(/^BODY /gm) ?? [],
      ).length,
  };
}

import { chmod, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, LOOPBACK, run, waitForPort } from './programs.ts';

export const GROUP = 'alt.binaries.test';

const BIN = '/usr/lib/news/bin';
const PATHS = ['etc', 'db', 'run', 'log', 'tmp', 'filter', 'http', 'spool'];
const SPOOLS = ['articles', 'overview', 'incoming', 'outgoing', 'archive'];

export interface Inn {
  port: number;
  url: string;
  /** Takes articles down. Their ids are without angle brackets. */
  cancel: (messageIds: string[]) => Promise<void>;
  stop: () => Promise<void>;
}

/** Debian's InterNetNews on loopback, in a folder of its own. It takes root to start it as the user `news`. */
export async function startInn(): Promise<Inn> {
  const home = await mkdtemp(join(tmpdir(), 'indexer-inn-'));
  const port = await freePort();
  for (const folder of [...PATHS, ...SPOOLS.map((spool) => `spool/${spool}`)]) await mkdir(join(home, folder));
  for (const [path, lines] of Object.entries(files(home, port))) {
    await writeFile(join(home, path), lines.map((line) => `${line}\n`).join(''));
  }
  await chmod(home, 0o755);
  await run('chown', ['-R', 'news:news', home]);

  const env = { ...process.env, INNCONF: join(home, 'etc/inn.conf') };
  const asNews = (program: string, ...args: string[]): Promise<string> =>
    run('setpriv', ['--reuid=news', '--regid=news', '--clear-groups', join(BIN, program), ...args], { env });
  await asNews('makedbz', '-i', '-o', '-s', '100000');
  await asNews('innd');
  await waitForPort(port);

  const stop = async (): Promise<void> => {
    // innd is slow to heed SIGTERM.
    await asNews('ctlinnd', 'shutdown', 'done');
    await rm(home, { recursive: true, maxRetries: 5 });
  };
  const cancel = async (messageIds: string[]): Promise<void> => {
    for (const id of messageIds) await asNews('ctlinnd', 'cancel', `<${id}>`);
  };
  return { port, url: `nntp://${LOOPBACK}:${port}`, cancel, stop };
}

function files(home: string, port: number): Record<string, string[]> {
  return {
    'etc/inn.conf': [
      'domain: example.test',
      'pathhost: news.example.test',
      'mta: "/bin/true %s"',
      'hismethod: hisv6',
      'ovmethod: tradindexed',
      `bindaddress: ${LOOPBACK}`,
      `port: ${port}`,
      'artcutoff: 0',
      'nnrpdloadlimit: 0',
      'pathnews: /usr/lib/news',
      `pathbin: ${BIN}`,
      ...PATHS.map((path) => `path${path}: ${join(home, path)}`),
    ],
    'etc/newsfeeds': ['ME:!*::'],
    // With no peers, every connection goes straight to the reader daemon.
    'etc/incoming.conf': [],
    'etc/storage.conf': ['method tradspool {', 'newsgroups: *', 'class: 0', '}'],
    'etc/readers.conf': [
      `auth local {\n hosts: ${LOOPBACK}\n default: "<local>"\n}`,
      'access local {\n users: "<local>"\n newsgroups: "*"\n access: RPA\n}',
    ],
    'etc/expire.ctl': ['/remember/:11'],
    'db/active': ['control', 'control.cancel', 'junk', GROUP].map((group) => `${group} 0000000000 0000000001 y`),
    'db/active.times': [],
    'db/history': [],
    'db/newsgroups': [],
  };
}

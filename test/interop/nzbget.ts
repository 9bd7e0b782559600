import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { vi } from 'vitest';
import type { Inn } from './inn.ts';
import { freePort, LOOPBACK, run, waitForPort } from './programs.ts';
import { hashesIn } from './uploads.ts';

// NZBGet exits 0 even when every article is missing, so both ways of downloading return the hashes of what came.

/** Settings under which NZBGet does all that it would for a user. */
export const REPAIR_AND_UNPACK = {
  ParRepair: 'yes',
  Unpack: 'yes',
  SevenZipCmd: '7z',
  UnpackCleanupDisk: 'yes',
  HealthCheck: 'none',
};

export async function downloadFile(nzb: string, inn: Inn, scratch: string, more = {}): Promise<string[]> {
  const { config, destination } = await configure(inn, scratch, more);
  await run('nzbget', ['-c', config, nzb]);
  return hashesIn(destination);
}

/** Only NZBGet's server mode fetches an NZB by itself, or heeds its password. A path will do for `url`. */
export async function downloadUrl(url: string, inn: Inn, scratch: string, more = {}): Promise<string[]> {
  const { config, destination, controlPort, log } = await configure(inn, scratch, more);
  const server = spawn('nzbget', ['-c', config, '--server'], { stdio: 'ignore' });
  const exited = once(server, 'exit');
  try {
    await waitForPort(controlPort);
    await run('nzbget', ['-c', config, '--append', url]);
    const isInHistory = async (): Promise<boolean> => /^\[\d+\]/m.test(await run('nzbget', ['-c', config, '-L', 'H']));
    await vi.waitUntil(isInHistory, { timeout: 50_000, interval: 250 });
    return await hashesIn(destination);
  } catch (cause) {
    throw new Error(`NZBGet did not finish. Its log:\n${await readFile(log, 'utf8').catch(String)}`, { cause });
  } finally {
    // Its handler for SIGTERM takes locks and waits for its threads, and nothing that it holds is wanted.
    server.kill('SIGKILL');
    await exited;
  }
}

async function configure(inn: Inn, scratch: string, more = {}) {
  const home = await mkdtemp(join(scratch, 'nzbget-'));
  const [config, destination, controlPort] = [join(home, 'nzbget.conf'), join(home, 'done'), await freePort()];
  const settings = {
    MainDir: home,
    DestDir: destination,
    TempDir: join(home, 'tmp'),
    QueueDir: join(home, 'queue'),
    NzbDir: join(home, 'nzb'),
    LockFile: join(home, 'lock'),
    LogFile: join(home, 'log'),
    InterDir: '',
    WebDir: '',
    ConfigTemplate: '',
    OutputMode: 'log',
    UpdateCheck: 'none',
    NzbLog: 'no',
    DetailTarget: 'log',
    // By default, one request that gets no answer holds it up for longer than a test waits.
    ArticleTimeout: 10,
    ArticleInterval: 1,
    UrlTimeout: 10,
    UrlInterval: 1,
    // Every file is fetched and left as it came: a repair would hide a wrong NZB.
    Unpack: 'no',
    ParCheck: 'force',
    ParRepair: 'no',
    ControlIP: LOOPBACK,
    ControlPort: controlPort,
    'Server1.Host': LOOPBACK,
    'Server1.Port': inn.port,
    'Server1.Connections': 4,
    ...more,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  await writeFile(config, lines.join(''));
  return { config, destination, controlPort, log: settings.LogFile };
}

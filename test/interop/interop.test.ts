// The indexer between programs that share no code with it: par2, 7z and zip pack, nyuu posts, INN serves and NZBGet
// downloads. It needs root and what .ci/install-tools installs, and runs only with INTEROP=1.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { XMLParser } from 'fast-xml-parser';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../nntp/helpers.ts';
import { GROUP, startInn, type Inn } from './inn.ts';
import { downloadFile, downloadUrl } from './nzbget.ts';
import { freePort, LOOPBACK, run, waitForPort } from './programs.ts';
import { RECIPES, upload, type Upload } from './uploads.ts';

const CLI = fileURLToPath(new URL('../../dist/bin/indexer.js', import.meta.url));
const API_KEY = 'interop-test-key';

const uploads = new Map<string, Upload>();
let scratch: string;
let inn: Inn;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'indexer-interop-'));
  inn = await startInn();
  for (const recipe of RECIPES) uploads.set(recipe.title, await upload(recipe, inn, scratch));
});

afterAll(async () => {
  await inn.stop();
  await rm(scratch, { recursive: true });
});

// If this passes, a failed download further on is the indexer's fault.
test("NZBGet completes nyuu's own NZB", async () => {
  const { nzb, hashes } = uploads.get(RECIPES[0]!.title)!;
  expect(await downloadFile(nzb, inn, scratch)).toEqual(hashes);
});

test('INN gives the same overview and body with COMPRESS DEFLATE as without', async () => {
  const [plain, compressed] = [connect(inn.url), connect(inn.url, { compress: true })];
  expect(await compressed.describe()).toMatchObject({ compression: 'COMPRESS DEFLATE' });

  const { low, high } = (await plain.group(GROUP))!;
  const overview = (await plain.overview(GROUP, low, high)).toString('latin1');
  expect((await compressed.overview(GROUP, low, high)).toString('latin1')).toBe(overview);
  expect(compressed.bytesRead).toBeLessThan(plain.bytesRead / 2);

  const ids = Array.from(overview.matchAll(/\t<(\S+@nyuu)>\t/g), ([, id]) => id!);
  expect(ids).toHaveLength(high - low + 1);
  const [expected, bodies] = await Promise.all(
    [plain, compressed].map((client) => Promise.all(ids.map(async (id) => (await client.body(id))!))),
  );
  expect(Buffer.concat(bodies!).equals(Buffer.concat(expected!))).toBe(true);
});

describe('the indexer', () => {
  const exported: { name: string | undefined; path: string }[] = [];
  let env: NodeJS.ProcessEnv;

  beforeAll(async () => {
    env = { PATH: process.env.PATH, NNTP_URL: inn.url, INDEXER_HOME: join(scratch, 'home'), API_KEY };
    const indexer = (...args: string[]): Promise<string> => run(process.execPath, [CLI, ...args], { env });
    const out = join(scratch, 'nzbs');
    await indexer('migrate');
    await indexer('groups:add', GROUP, '--since', 'all');
    await indexer('run', '--until-idle');
    await indexer('export', '--all', '--out', out);
    for (const file of await readdir(out)) {
      const path = join(out, file);
      exported.push({ name: /<meta type="name">(.*?)</.exec(await readFile(path, 'utf8'))?.[1], path });
    }
  });

  test('exports each upload once, under its title', () => {
    expect(new Set(exported.map(({ name }) => name))).toEqual(new Set(uploads.keys()));
    expect(exported).toHaveLength(uploads.size);
  });

  test.each(RECIPES)('writes an NZB that NZBGet completes for an upload $story', async ({ title }) => {
    const nzb = exported.find(({ name }) => name === title);
    expect(nzb).toBeDefined();
    expect(await downloadFile(nzb!.path, inn, scratch)).toEqual(uploads.get(title)!.hashes);
  });

  test('serves an NZB that NZBGet fetches by its URL', async () => {
    const port = await freePort();
    const server = spawn(process.execPath, [CLI, 'serve', '--port', String(port)], { env, stdio: 'inherit' });
    const exited = once(server, 'exit');
    onTestFinished(async () => {
      server.kill();
      await exited;
    });
    await waitForPort(port);

    const response = await fetch(`http://${LOOPBACK}:${port}/api?t=search&q=kestrel+point&apikey=${API_KEY}`);
    const { item } = new XMLParser({ ignoreAttributes: false }).parse(await response.text()).rss.channel;
    const url: string = item.enclosure['@_url'];
    expect(new URL(url).host).toBe(`${LOOPBACK}:${port}`);
    expect(await downloadUrl(url, inn, scratch)).toEqual(uploads.get(item.title)!.hashes);
  });
});

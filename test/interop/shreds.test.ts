// Shreds from the real nyuu, through INN, to NZBGet. It needs what interop.test.ts needs.
import { mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { noise } from '../../lib/demo/packing.ts';
import { randomStem } from '../support/uploads.ts';
import { GROUP, type Inn, startInn } from './inn.ts';
import { downloadFile } from './nzbget.ts';
import { run } from './programs.ts';
import { countBodies, postAsShreds } from './shredding.ts';
import { hashesIn } from './uploads.ts';

const CLI = fileURLToPath(new URL('../../dist/bin/indexer.js', import.meta.url));
const RENAMED = 'The.Cinder.Almanac.2022.1080p.WEB.x264-DEMO';
const NAMED = 'Wicker.Observatory.2020.720p.WEB.x264-DEMO';
/** 280 articles. */
const VIDEO_BYTES = 27_950_000;

let scratch: string;
let inn: Inn;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'indexer-interop-'));
  inn = await startInn();
});

afterAll(async () => {
  await inn.stop();
  await rm(scratch, { recursive: true });
});

/** Posts a video with its par2 set, and returns the files' hashes. */
async function posted(title: string, { renamed }: { renamed: boolean }) {
  const folder = await mkdtemp(join(scratch, 'upload-'));
  await writeFile(join(folder, `${title}.mkv`), noise(title, VIDEO_BYTES));
  await run('par2', ['create', '-q', '-b100', '-c3', `${title}.par2`, `${title}.mkv`], { cwd: folder });
  for (const name of renamed ? await readdir(folder) : [])
    await rename(join(folder, name), join(folder, randomStem(name)));
  await postAsShreds(folder, inn);
  return hashesIn(folder);
}

test("NZBGet gets the original bytes from our NZBs of nyuu's shreds, of which we fetch a few", async () => {
  const hashes = [await posted(RENAMED, { renamed: true }), await posted(NAMED, { renamed: false })];

  const counter = await countBodies(inn);
  const env = { PATH: process.env.PATH, NNTP_URL: counter.url, INDEXER_HOME: join(scratch, 'home') };
  const indexer = (...args: string[]) => run(process.execPath, [CLI, ...args], { env });
  const out = join(scratch, 'nzbs');
  await indexer('groups:add', GROUP, '--since', 'all');
  await indexer('run', '--until-idle');
  await indexer('export', '--all', '--out', out);

  const nzbs = (await readdir(out)).sort();
  expect(nzbs).toEqual([expect.stringContaining(RENAMED), expect.stringContaining(NAMED)]);
  for (const [index, nzb] of nzbs.entries())
    expect(await downloadFile(join(out, nzb), inn, scratch)).toEqual(hashes[index]);
  // Of some 580 articles in 8 files.
  expect(counter.bodies()).toBeGreaterThan(8);
  expect(counter.bodies()).toBeLessThan(50);
});

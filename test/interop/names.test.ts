// Uploads whose name takes more than one subject or one file, packed by 7z, zip, par2 and mkvmerge and posted by nyuu.
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { afterAll, beforeAll, expect, test } from 'vitest';
import { noise } from '../../lib/demo/packing.ts';
import { partition } from '../../lib/lists.ts';
import { type Exported, indexAndExport } from './export.ts';
import { GROUP, type Inn, startInn } from './inn.ts';
import { downloadFile } from './nzbget.ts';
import { LOOPBACK, run } from './programs.ts';
import { hashesIn } from './uploads.ts';

const HOUR_MS = 3_600_000;

interface Recipe {
  story: string;
  title: string;
  /** Leaves the files to post in `folder`. */
  pack: (folder: string, title: string) => Promise<void>;
  /** Files that are left out, and posted two hours later. */
  late?: RegExp;
}

async function fill(folder: string, sizes: Record<string, number>): Promise<void> {
  for (const [path, size] of Object.entries(sizes)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), noise(path, size));
  }
}

const split = async (cwd: string, stem: string) =>
  run('7z', ['a', '-sdel', '-mx=1', '-v1m', `${stem}.7z`, ...(await readdir(cwd))], { cwd });

const RECIPES: Recipe[] = [
  {
    story: 'a hidden season pack',
    title: 'Tin.Lantern.S02.720p.WEB.h264-DEMO',
    async pack(folder) {
      const episodes = [1, 2, 3].map((n) => [`Tin.Lantern.S02E0${n}.720p.WEB.h264-DEMO.mkv`, 900_000 + 1000 * n]);
      await fill(folder, Object.fromEntries(episodes));
      await split(folder, 'Zk3Qw8Lp0Xv7Rt2YmB4n');
    },
  },
  {
    story: 'a hidden album in a folder',
    title: 'Ida Brook - Wax Garden (2014) FLAC',
    async pack(cwd, title) {
      const tracks = ['01 Wick', '02 Flame', '03 Ash', '04 Smoke', '05 Dark'];
      await fill(cwd, Object.fromEntries(tracks.map((track) => [`${title}/${track}.flac`, 800_000])));
      await run('zip', ['-qrm', 'Hj6Tc1Ns9Dk4Wq7XbV2r.zip', title], { cwd });
    },
  },
  {
    story: 'an upload and its fill',
    title: 'The.Glass.Ferry.2020.1080p.BluRay.x264-DEMO',
    async pack(folder, title) {
      await fill(folder, { [`${title}.mkv`]: 3_500_000 });
      await split(folder, title);
    },
    late: /\.003$/,
  },
  {
    story: 'a video that has only its Title',
    title: 'Rain.on.Cinder.Street.2017.1080p.WEB.x264-DEMO',
    async pack(cwd, title) {
      const stem = 'Pm5Gy2Fz8Lc3Jv6KdS9w';
      await fill(cwd, { filler: 2_000_000 });
      await writeFile(join(cwd, 'a.srt'), '1\n00:00:00,000 --> 00:00:01,000\nHello\n');
      await run('mkvmerge', ['-q', '--title', title, '--attach-file', 'filler', '-o', `${stem}.mkv`, 'a.srt'], { cwd });
      for (const name of ['filler', 'a.srt']) await rm(join(cwd, name));
      await run('par2', ['create', '-q', '-b50', '-c3', `${stem}.par2`, `${stem}.mkv`], { cwd });
    },
  },
];

let exported: Exported[];
const hashes = new Map<string, string[]>();
let scratch: string;
let inn: Inn;

async function post(cwd: string, files: string[], hoursAgo: number): Promise<void> {
  const date = new Date(Date.now() - hoursAgo * HOUR_MS).toUTCString();
  const headers = ['--groups', GROUP, '--from', 'Poster <poster@example.test>', '--date', date];
  await run('nyuu', ['--host', LOOPBACK, '--port', String(inn.port), ...headers, ...files], { cwd });
}

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'indexer-interop-'));
  inn = await startInn();
  for (const [index, { title, pack, late }] of RECIPES.entries()) {
    const folder = await mkdtemp(join(scratch, 'upload-'));
    await pack(folder, title);
    hashes.set(title, await hashesIn(folder));
    const [later, first] = partition(await readdir(folder), (name) => late?.test(name) ?? false);
    await post(folder, first, 24 - 3 * index);
    if (late) await post(folder, later, 22 - 3 * index);
  }

  exported = await indexAndExport(inn, scratch);
}, 180_000);

afterAll(async () => {
  await inn.stop();
  await rm(scratch, { recursive: true });
});

test('each upload is exported once, under its title', () => {
  expect(exported.map(({ name }) => name ?? '').sort()).toEqual(RECIPES.map(({ title }) => title).sort());
});

test.each(RECIPES)('NZBGet completes $story', async ({ title }) => {
  const nzb = exported.find(({ name }) => name === title);
  expect(nzb).toBeDefined();
  expect(await downloadFile(nzb!.path, inn, scratch)).toEqual(hashes.get(title));
});

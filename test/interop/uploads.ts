import { createHash } from 'node:crypto';
import { mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { noise } from '../../lib/demo/packing.ts';
import { GROUP, type Inn } from './inn.ts';
import { LOOPBACK, run } from './programs.ts';

export interface Recipe {
  title: string;
  story: string;
  /** Turns the one file in `folder`, `<title>.mkv`, into the files to post. */
  pack: (folder: string, title: string) => Promise<void>;
}

export interface Upload {
  /** The NZB that nyuu wrote. */
  nzb: string;
  hashes: string[];
}

const PAYLOAD_BYTES = 3_000_000;
const HOUR_MS = 3_600_000;

export const RECIPES: Recipe[] = [
  {
    title: 'Harbour.Lights.2019.1080p.WEB.x264-DEMO',
    story: 'posted under its name',
    pack: (folder, title) => protect(folder, title),
  },
  {
    title: 'The.Salt.Orchard.S01E02.720p.HDTV.x264-DEMO',
    story: 'in a zip under a random name',
    pack: async (folder, title) => {
      await run('zip', ['-qm', `${randomName(title)}.zip`, `${title}.mkv`], { cwd: folder });
    },
  },
  {
    title: 'Winter.at.Kestrel.Point.2021.2160p.WEB.x265-DEMO',
    story: 'in 7z volumes under a random name',
    pack: async (folder, title) => {
      await split(folder, randomName(title));
      await protect(folder, randomName(title));
    },
  },
  {
    title: 'A.Map.of.Quiet.Rivers.2018.720p.BluRay.x264-DEMO',
    story: 'renamed, with its name only in the par2',
    pack: async (folder, title) => {
      await protect(folder, randomName(title));
      await rename(join(folder, `${title}.mkv`), join(folder, `${randomName(title)}.mkv`));
    },
  },
  {
    title: 'Paper.Lantern.Society.2020.1080p.BluRay.x264-DEMO',
    story: 'scattered, each file under a random name of its own',
    pack: async (folder, title) => {
      await split(folder, title);
      await protect(folder, title);
      for (const name of await readdir(folder)) await rename(join(folder, name), join(folder, randomName(name)));
    },
  },
];

/** Packs an upload in a new folder under `scratch`, and posts it with nyuu, dated far enough back to be settled. */
export async function upload(recipe: Recipe, inn: Inn, scratch: string): Promise<Upload> {
  const folder = await mkdtemp(join(scratch, 'upload-'));
  await writeFile(join(folder, `${recipe.title}.mkv`), noise(recipe.title, PAYLOAD_BYTES));
  await recipe.pack(folder, recipe.title);

  const nzb = `${folder}.nzb`;
  const date = new Date(Date.now() - (24 - RECIPES.indexOf(recipe)) * HOUR_MS).toUTCString();
  const server = ['--host', LOOPBACK, '--port', String(inn.port)];
  const headers = ['--groups', GROUP, '--from', 'Poster <poster@example.test>', '--date', date];
  await run('nyuu', [...server, ...headers, '--out', nzb, ...(await readdir(folder))], { cwd: folder });
  return { nzb, hashes: await hashesIn(folder) };
}

/** The sorted hashes of all files under `folder`, whatever their names. */
export async function hashesIn(folder: string): Promise<string[]> {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const contents = await Promise.all(files.map((file) => readFile(join(file.parentPath, file.name))));
  return contents.map((content) => createHash('sha256').update(content).digest('hex')).sort();
}

async function protect(folder: string, stem: string): Promise<void> {
  await run('par2', ['create', '-q', '-b50', '-c3', `${stem}.par2`, ...(await readdir(folder))], { cwd: folder });
}

async function split(folder: string, stem: string): Promise<void> {
  const contents = await readdir(folder);
  await run('7z', ['a', '-mx=1', '-v1m', `${stem}.7z`, ...contents], { cwd: folder });
  for (const name of contents) await rm(join(folder, name));
}

function randomName(seed: string): string {
  return noise(`name of ${seed}`, 30).toString('base64').replace(/\W/g, '').slice(0, 24);
}

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GROUP, type Inn } from './inn.ts';
import { run } from './programs.ts';

const CLI = fileURLToPath(new URL('../../dist/bin/indexer.js', import.meta.url));

export interface Exported {
  name: string | undefined;
  path: string;
}

/** Indexes all that INN has into a new store under `scratch`, and exports what is listed. */
export async function indexAndExport(inn: Inn, scratch: string): Promise<Exported[]> {
  const out = join(scratch, 'nzbs');
  const env = { PATH: process.env.PATH, NNTP_URL: inn.url, INDEXER_HOME: join(scratch, 'home') };
  const calls = [
    ['groups:add', GROUP, '--since', 'all'],
    ['run', '--until-idle'],
    ['export', '--all', '--out', out],
  ];
  for (const call of calls) await run(process.execPath, [CLI, ...call], { env });
  const nameIn = async (path: string) => /<meta type="name">(.*?)</.exec(await readFile(path, 'utf8'))?.[1];
  const paths = (await readdir(out)).map((file) => join(out, file));
  return Promise.all(paths.map(async (path) => ({ name: await nameIn(path), path })));
}

// Whether what is listed downloads and opens, and what is hidden would not: with INN, nyuu, par2, 7z and NZBGet.
import { createHash } from 'node:crypto';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { noise } from '../../lib/demo/packing.ts';
import { ENTRY_POINT } from '../support/indexer.ts';
import { GROUP, type Inn, startInn } from './inn.ts';
import { downloadFile, downloadUrl, REPAIR_AND_UNPACK } from './nzbget.ts';
import { LOOPBACK, run } from './programs.ts';

const HOUR_MS = 3_600_000;
let [scratch, first, second]: [string, Inn, Inn] = [] as never;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'indexer-interop-'));
  [first, second] = [await startInn(), await startInn()];
  await indexer({}, 'groups:add', GROUP, '--since', 'all');
});

afterAll(async () => {
  await Promise.all([first.stop(), second.stop()]);
  await rm(scratch, { recursive: true });
});

const indexer = (settings, ...args: string[]) =>
  run(process.execPath, [ENTRY_POINT, ...args], {
    env: { NNTP_URL: first.url, INDEXER_HOME: join(scratch, 'home'), ...settings },
  });

/** A folder with a video of 30 articles, and that video's hash. */
async function video(title: string, recoverySlices: number) {
  const [folder, data] = [await mkdtemp(join(scratch, 'upload-')), noise(title, 3_000_000)];
  await writeFile(join(folder, `${title}.mkv`), data);
  if (recoverySlices > 0)
    await run('par2', ['create', '-q', '-s120000', `-c${recoverySlices}`, `${title}.par2`, `${title}.mkv`], {
      cwd: folder,
    });
  return { folder, hash: createHash('sha256').update(data).digest('hex') };
}

/** Posts a folder, and returns the Message-IDs of its largest file. They are the same on every server for one `tag`. */
async function post(folder: string, inn: Inn, { tag = 'first', hoursAgo = 20, options = [] as string[] } = {}) {
  const [nzb, date] = [
    `${folder}.${tag}.${inn.port}.nzb`,
    new Date(Math.floor(Date.now() / HOUR_MS - hoursAgo) * HOUR_MS).toUTCString(),
  ];
  const id = `${tag}.\${filenum}.\${part}.${folder.slice(-6)}@example.test`;
  const headers = ['--groups', GROUP, '--from', 'Poster <poster@example.test>', '--date', date, '--message-id', id];
  await run(
    'nyuu',
    [
      '--host',
      LOOPBACK,
      '--port',
      String(inn.port),
      '--article-size',
      '100000',
      ...headers,
      ...options,
      '--out',
      nzb,
      ...(await readdir(folder)),
    ],
    { cwd: folder },
  );
  const files = (await readFile(nzb, 'utf8'))
    .split('<file')
    .map((file) => Array.from(file.matchAll(/>([^<>]+)<\/segment>/g), ([, found]) => found!));
  return files.sort((a, b) => b.length - a.length)[0]!;
}

/** Runs the jobs, and returns how the title stands, with our NZB of it. */
async function indexed(title: string, settings = {}) {
  await indexer(settings, 'run', '--until-idle');
  const { releases } = JSON.parse(await indexer(settings, 'search', '--hidden', '--json', title));
  expect(releases).toHaveLength(1);
  const { files } = JSON.parse(await indexer(settings, 'export', String(releases[0].id), '--out', scratch, '--json'));
  return { ...releases[0], nzb: files[0] };
}

const download = (nzb: string, more = {}) => downloadFile(nzb, first, scratch, { ...REPAIR_AND_UNPACK, ...more });

test('an encrypted archive unpacks from our NZB', async () => {
  const title = 'Salt.Orchard.2019.1080p.WEB.x264-DEMO';
  const { folder, hash } = await video(title, 0);
  await run('7z', ['a', '-mx=0', '-mhe=on', '-popen&sesame', '-sdel', `${title}.7z`, `${title}.mkv`], { cwd: folder });
  await post(folder, first, { options: ['--comment', `${title} {{open&sesame}}`] });
  const { name, hidden, nzb } = await indexed(title);
  expect({ name, hidden }).toEqual({ name: title, hidden: null });
  expect(await downloadUrl(nzb, first, scratch, REPAIR_AND_UNPACK)).toContain(hash);
});

test.each([
  ['Kestrel.Point.2020.1080p.WEB.x264-DEMO', 7, null],
  ['Quiet.Rivers.2021.1080p.WEB.x264-DEMO', 2, 'incomplete'],
])('%s, damaged, with %i recovery slices, is listed just if NZBGet can repair it', async (title, slices, hidden) => {
  const { folder, hash } = await video(title, slices);
  await first.cancel((await post(folder, first)).slice(8, 12));
  const found = await indexed(title);
  expect(found.hidden).toBe(hidden);
  expect((await download(found.nzb)).includes(hash)).toBe(hidden === null);
});

test('a takedown hides a release, and its repost brings it back', async () => {
  const title = 'Paper.Lanterns.S01E02.720p.WEB.x264-DEMO';
  const { folder, hash } = await video(title, 2);
  const posted = await post(folder, first);
  const { id } = await indexed(title);
  await first.cancel(posted);
  expect(await indexer({}, 'check', String(id))).toContain('it is gone');
  expect(await indexed(title)).toMatchObject({ hidden: 'gone' });

  await post(folder, first, { tag: 'again', hoursAgo: 16 });
  const { hidden, nzb } = await indexed(title);
  expect(hidden).toBeNull();
  expect(await readFile(nzb, 'utf8')).not.toContain('>first.');
  expect(await download(nzb)).toContain(hash);
});

test('a second server fills a gap', async () => {
  const title = 'Winter.Ferry.2022.1080p.WEB.x264-DEMO';
  const { folder, hash } = await video(title, 0);
  await post(folder, second, { hoursAgo: 12 });
  await first.cancel((await post(folder, first, { hoursAgo: 12 })).slice(8, 16));
  const { hidden, nzb } = await indexed(title, { NNTP_URL_2: second.url });
  expect(hidden).toBeNull();
  expect(
    await download(nzb, {
      'Server2.Host': LOOPBACK,
      'Server2.Port': second.port,
      'Server2.Connections': 2,
      'Server2.Level': 1,
    }),
  ).toContain(hash);
});

// nyuu posts an encrypted upload whose headers tell nothing, and then its own NZB with the password.
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { noise } from '../../lib/demo/packing.ts';
import { GROUP, startInn } from './inn.ts';
import { downloadUrl, REPAIR_AND_UNPACK } from './nzbget.ts';
import { LOOPBACK, run } from './programs.ts';
import { hashesIn } from './uploads.ts';

const CLI = fileURLToPath(new URL('../../dist/bin/indexer.js', import.meta.url));
const TITLE = 'The.Tin.Lighthouse.2022.1080p.WEB.x264-DEMO';
const STEM = 'hT4kq9ZxW2mLr7VbN3cy';
const PASSWORD = 'salt&pepper mill';
const HOUR_MS = 3_600_000;

test('NZBGet unpacks an encrypted, shredded upload that only its posted NZB leads to', async () => {
  const [inn, scratch] = [await startInn(), await mkdtemp(join(tmpdir(), 'indexer-interop-'))];
  onTestFinished(async () => {
    await inn.stop();
    await rm(scratch, { recursive: true });
  });
  const nyuu = (hoursAgo: number, cwd: string, ...args: string[]) => {
    const date = new Date(Date.now() - hoursAgo * HOUR_MS).toUTCString();
    return run('nyuu', ['--host', LOOPBACK, '--port', String(inn.port), '--groups', GROUP, '--date', date, ...args], {
      cwd,
    });
  };

  const cwd = join(scratch, 'upload');
  await mkdir(cwd);
  await writeFile(join(cwd, `${TITLE}.mkv`), noise(TITLE, 3_000_000));
  const [film] = await hashesIn(cwd);
  await run('7z', ['a', '-mx=0', '-v1m', '-mhe=on', '-sdel', `-p${PASSWORD}`, `${STEM}.7z`, `${TITLE}.mkv`], { cwd });
  await run('par2', ['create', '-q', '-b50', '-c3', `${STEM}.par2`, ...(await readdir(cwd))], { cwd });
  const shredded = [
    '--article-size',
    '50K',
    '--subject',
    '${rand(24)}',
    '--message-id',
    '${rand(32)}@example.test',
    '--from',
    'nobody@example.test',
  ];
  const nzb = ['--out', join(scratch, `${TITLE}.nzb`), '--nzb-password', PASSWORD];
  await nyuu(5, cwd, ...shredded, ...nzb, ...(await readdir(cwd)));
  await nyuu(4, scratch, '--from', 'poster@example.test', '--article-size', '2K', `${TITLE}.nzb`);

  const env = { PATH: process.env.PATH, NNTP_URL: inn.url, INDEXER_HOME: join(scratch, 'home') };
  const indexer = (...args: string[]) => run(process.execPath, [CLI, ...args], { env });
  const out = join(scratch, 'nzbs');
  await indexer('groups:add', GROUP, '--since', 'all');
  await indexer('run', '--until-idle');
  await indexer('export', '--all', '--out', out);
  const exported = await readdir(out);
  expect(exported).toEqual([expect.stringContaining(TITLE)]);
  expect(await downloadUrl(join(out, exported[0]!), inn, scratch, REPAIR_AND_UNPACK)).toContain(film);
});

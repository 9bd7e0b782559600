// Other tests trust the sample archives, so the real tools vouch for them here.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { noise, par2Set, rarSet, sevenZipSet, type SampleFile } from '../../lib/demo/packing.ts';
import { run } from './programs.ts';

const film = { name: 'Harbour.Lights.mkv', data: noise('film', 300_001) };
const notes = { name: 'notes.nfo', data: noise('notes', 90) };

async function folderWith(files: SampleFile[]): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'indexer-packing-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const { name, data } of files) await writeFile(join(folder, name), data);
  return folder;
}

test('par2 repairs a file with a sample set', async () => {
  const damaged = { ...film, data: Buffer.from(film.data).fill(0, 5000, 15_000) };
  const cwd = await folderWith([damaged, notes, ...par2Set('set', [film, notes], 2)]);
  await run('par2', ['repair', '-q', 'set.par2'], { cwd });
  expect((await readFile(join(cwd, film.name))).equals(film.data)).toBe(true);
});

test.each([
  ['rar', 1, rarSet],
  ['rar', 3, rarSet],
  ['7z', 1, sevenZipSet],
  ['7z', 3, sevenZipSet],
])('7z unpacks a sample %s of %d volumes', async (_, volumes, pack) => {
  const files = pack('set', [film, notes], volumes);
  const cwd = await folderWith(files);
  await run('7z', ['x', files[0]!.name], { cwd });
  for (const { name, data } of [film, notes]) expect((await readFile(join(cwd, name))).equals(data)).toBe(true);
});

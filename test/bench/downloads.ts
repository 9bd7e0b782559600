// How much memory does `serve` need for the largest NZBs?
//   npm run bench -- downloads
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nzbPieces } from '../../lib/formats/nzb.ts';
import { API_KEY, serving } from './catalog.ts';
import { ENGINES, rig, round, timed } from './rig.ts';

const RELEASES = [1, 2, 3, 4];
const PARTS = 500;

function largeNzb(number: number, segments: number) {
  const name = `Birch.Lane.S0${number}.2160p.BluRay-OWL`;
  const files = Array.from({ length: Math.ceil(segments / PARTS) }, (_, file) => ({
    poster: 'poster@example.net',
    date: 1.7e9,
    subject: `"${name}.part${file + 1}.rar" yEnc (1/${PARTS})`,
    groups: ['alt.binaries.bench'],
    segments: Array.from({ length: PARTS }, (_, part) => ({
      part: part + 1,
      bytes: 739_000 + part,
      messageId: `${hash('md5', `${number} ${file} ${part}`)}@example.net`,
    })),
  }));
  return { name, files };
}

/** Downloads four different NZBs at once from a server with a 256 MB heap. By default, each is 64 MB. */
export async function downloads(segments = 640_000): Promise<void> {
  const [store, folder] = [await rig(ENGINES[0]!, { API_KEY }), mkdtempSync(join(tmpdir(), 'indexer-bench-'))];
  for (const number of RELEASES) {
    await writeFile(join(folder, 'large.nzb'), nzbPieces(largeNzb(number, segments)));
    await store.indexer(`import ${join(folder, 'large.nzb')}`);
  }
  const { url, pid, stop } = await serving(store);
  try {
    const fetchOne = async (id: number) => (await fetch(`${url}/api?t=get&id=${id}&apikey=${API_KEY}`)).text();
    const { result, seconds } = await timed(() => Promise.all(RELEASES.map(fetchOne)));
    for (const xml of result) assert.equal(xml.split('<segment ').length - 1, Math.ceil(segments / PARTS) * PARTS);
    const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]);
    const exported = await store.indexer(`export --all --out ${folder}`);
    console.table({
      [store.engine]: {
        'MB each': round(result[0]!.length / 1e6),
        'seconds to serve': round(seconds),
        'peak MB': round(peak / 1000),
        'seconds to export': round(exported.seconds),
      },
    });
  } finally {
    await stop();
    rmSync(folder, { recursive: true });
    await store.remove();
  }
}

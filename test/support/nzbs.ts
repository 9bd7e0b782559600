import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SampleArticle } from '../../lib/demo/posting.ts';
import { type Nzb, type NzbFile, nzbPieces } from '../../lib/formats/nzb.ts';
import { escapeXml } from '../../lib/formats/xml.ts';
import { groupBy } from '../../lib/lists.ts';
import { type Indexer, scratch } from './indexer.ts';

export const writeNzb = (contents: Nzb) => [...nzbPieces(contents)].join('');

export function nzbFile(stem: string, ids: string[], changes: Partial<NzbFile> = {}): NzbFile {
  return {
    poster: 'a@example.net',
    date: 1_700_000_000,
    subject: `"${stem}.mkv" yEnc (1/${ids.length})`,
    groups: ['alt.binaries.old'],
    segments: ids.map((messageId, index) => ({ part: index + 1, bytes: 700_000, messageId })),
    ...changes,
  };
}

export function nzb(files: NzbFile[], name: string | null = null, meta: Record<string, string> = {}) {
  const head = Object.entries(meta).map(([type, text]) => `<meta type="${type}">${escapeXml(text)}</meta>`);
  return writeNzb({ name, files }).replace(/(?=<\/nzb>)/, () =>
    head.length > 0 ? `<head>${head.join('')}</head>` : '',
  );
}

/** The files of the NZB that the poster's program would write. */
export function asPosted(articles: SampleArticle[]): NzbFile[] {
  return [...groupBy(articles, ({ subject }) => subject.replace(/\(\d+\/\d+\)$/, '')).values()].map((parts) => {
    const { from, date, subject, groups } = parts[0]!;
    const segments = parts.map(({ bytes, messageId }, index) => ({ part: index + 1, bytes, messageId }));
    return { poster: from, date: Date.parse(date) / 1000, subject, groups, segments };
  });
}

/** As some sites hand them out: with nothing of the real headers but the Message-IDs. */
export function disguised(files: NzbFile[]): NzbFile[] {
  return files.map((file, index) => ({
    ...file,
    poster: 'site@example.org',
    date: 1_600_000_000,
    subject: `[${index + 1}/${files.length}] "Zk3q9XbT7wLp2RmV8c${/\.(?:part\d+\.rar|(?:vol[\d+]+\.)?par2|mkv)/.exec(file.subject)?.[0] ?? index}" yEnc`,
  }));
}

export function folderWith(files: Record<string, string | Buffer>) {
  const folder = scratch();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

export const add = (indexer: Indexer, xml: string, name = 'upload.nzb') =>
  indexer.json('import', join(folderWith({ [name]: xml }), name));

/** The passwords in the NZBs of the listed releases. */
export async function passwords(indexer: Indexer) {
  const folder = scratch();
  await indexer.text('export', '--all', '--out', folder);
  return readdirSync(folder).map(
    (file) => /<meta type="password">([^<]*)/.exec(readFileSync(join(folder, file), 'utf8'))?.[1],
  );
}

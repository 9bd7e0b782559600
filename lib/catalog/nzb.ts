import type { Db } from '../db/schema.ts';
import type { Nzb, NzbFile } from '../formats/nzb.ts';
import { idOf } from '../lists.ts';
import { findPartCounter } from '../names/counters.ts';
import { assess } from '../releases/assess.ts';
import { loadArticles } from '../releases/chunks.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { articlesOf } from '../releases/postings.ts';
import { groupsOf } from '../releases/release.ts';
import { groupNamer } from './group-names.ts';

/** Most file systems allow 255 bytes, and the id and the extension need some. */
const MAX_NAME_BYTES = 200;

const order = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** The same order however the files were scanned. */
function inPostingOrder({ posted: a }: KnownFile, { posted: b }: KnownFile): number {
  return (a.about.fileIndex ?? 0) - (b.about.fileIndex ?? 0) || order(a.subject, b.subject) || a.postedAt - b.postedAt;
}

/** NZBGet takes a size behind the part counter for the name of a file that has no extension. */
function withoutTrailingSize(subject: string): string {
  const end = findPartCounter(subject)?.end;
  return end !== undefined && /^\s*\d+$/.test(subject.slice(end)) ? subject.slice(0, end) : subject;
}

/** A family's NZB, with the articles that its chunks hold. */
export async function nzbOf(db: Db, family: Family): Promise<Nzb> {
  const articles = await loadArticles(db, family.members.map(idOf));
  const namesOf = await groupNamer(db, family.members.flatMap(groupsOf));
  const files = family.files.toSorted(inPostingOrder).map((file): NzbFile => ({
    poster: file.release.poster,
    date: file.posted.postedAt,
    subject: withoutTrailingSize(file.posted.subject),
    groups: namesOf([file, ...file.copies].flatMap(({ release }) => groupsOf(release))),
    segments: articlesOf(file, articles),
  }));
  return {
    name: family.entry?.name ?? null,
    password: assess(family, []).password,
    files: files.filter(({ segments }) => segments.length > 0),
  };
}

/** A name that is a file's on any system, in no other folder and not hidden. Downloaders read `{{…}}` as a password. */
export function safeFileName(name: string | null): string {
  const safe = (name ?? '').replace(/[\p{C}/\\:*?"<>|{}]/gu, '_').replace(/^[\s.-]+/, '');
  const cut = Buffer.from(safe)
    .subarray(0, MAX_NAME_BYTES)
    .toString()
    .replace(/[\s.\ufffd]+$/, '');
  return cut.replace(/^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, '_$&') || 'unnamed';
}

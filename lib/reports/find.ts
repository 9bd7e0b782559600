import type { Db } from '../db/schema.ts';
import type { Context } from '../jobs/job.ts';
import { idOf } from '../lists.ts';
import { unpackChunk } from '../releases/chunks.ts';
import { loadFamilies } from '../releases/load.ts';
import type { PostedFile } from '../releases/posted-file.ts';
import { readRelease, type Release } from '../releases/release.ts';
import { mayContain } from '../releases/sieve.ts';
import type { Span } from '../releases/spans.ts';

export interface Lookup {
  query: string;
  /** What the query is as a Message-ID, if it can be one. */
  messageId: string | null;
  /** Newest first, each release once and under the id that it goes by now. */
  matches: { id: number; name: string | null; subject: string; postedAt: number }[];
  /** How many releases it looked at, and the lowest id among them. */
  looked: number;
  lowestId: number | null;
  stopped: 'end' | 'enough' | 'time';
}

const MAX_MATCHES = 10;
/** Few enough that their chunks fit in memory together. */
const PAGE_SIZE = 250;
const MESSAGE_ID = /^<([!-=?-~]+)>$|^([!-;=?-~]+@[!-;=?-~]+)$/;

const mentions = ({ subject }: PostedFile, text: string): boolean => subject.toLowerCase().includes(text.toLowerCase());

async function nextPage(db: Db, below: number): Promise<number[]> {
  const query = db.selectFrom('releases').select('id').where('id', '<', below);
  return (await query.orderBy('id', 'desc').limit(PAGE_SIZE).execute()).map(idOf);
}

async function sifted(db: Db, [from, to]: Span, text: string): Promise<Release[]> {
  const rows = await db
    .selectFrom('releases')
    .selectAll()
    .where((where) => where.between('id', from, to))
    .where(mayContain('files', text))
    .execute();
  return rows.map(readRelease);
}

async function holderOfArticle(db: Db, [from, to]: Span, messageId: string): Promise<number | undefined> {
  const chunks = await db
    .selectFrom('chunks')
    .select(['release_id', 'data'])
    .where((where) => where.between('release_id', from, to))
    .execute();
  const holds = (data: Buffer): boolean =>
    [...unpackChunk(data).values()].flat().some((article) => article.messageId === messageId);
  const chunk = chunks.find(({ data }) => holds(data));
  if (chunk) return chunk.release_id;
  // A pending release has no chunks, only the samples that it keeps for probing.
  return (await sifted(db, [from, to], messageId)).find(({ files }) =>
    files.some(({ samples }) => samples.some((article) => article.messageId === messageId)),
  )?.id;
}

/** Adds the releases that the search does not have yet, each with the subject that matched or else its first. */
async function addMatches(db: Db, { matches, query }: Lookup, ids: number[]): Promise<void> {
  for (const family of (await loadFamilies(db, ids)).reverse()) {
    if (matches.length === MAX_MATCHES || matches.some(({ id }) => id === family.id)) continue;
    const { posted } = family.files.find((file) => mentions(file.posted, query)) ?? family.files[0]!;
    matches.push({
      id: family.id,
      name: family.entry?.name ?? null,
      subject: posted.subject,
      postedAt: posted.postedAt,
    });
  }
}

/** Looks for a Message-ID or a part of a subject. No index covers either, so it walks from the newest release down. */
export async function findReleases(context: Context, query: string, seconds: number): Promise<Lookup> {
  const { db } = context;
  const deadline = performance.now() + seconds * 1000;
  const [, bracketed, bare] = MESSAGE_ID.exec(query) ?? [];
  const messageId = bracketed ?? bare ?? null;
  const search: Lookup = { query, messageId, matches: [], looked: 0, lowestId: null, stopped: 'end' };

  for (;;) {
    const page = await nextPage(db, search.lowestId ?? Number.MAX_SAFE_INTEGER);
    if (page.length === 0) return search;
    context.signal.throwIfAborted();
    if (search.looked > 0 && performance.now() > deadline) return { ...search, stopped: 'time' };
    const span: Span = [page.at(-1)!, page[0]!];
    search.lowestId = span[0];
    search.looked += page.length;
    context.progress('show: releases', search.looked, null);

    const holder = messageId === null ? undefined : await holderOfArticle(db, span, messageId);
    const bySubject = (await sifted(db, span, query)).filter(({ files }) =>
      files.some((file) => mentions(file, query)),
    );
    await addMatches(db, search, holder === undefined ? bySubject.map(idOf) : [holder]);
    if (holder !== undefined || search.matches.length === MAX_MATCHES) return { ...search, stopped: 'enough' };
  }
}

import { sql } from 'kysely';
import { MAX_QUERY_LENGTH } from '../../catalog/filter.ts';
import { search } from '../../catalog/search.ts';
import type { Db } from '../../db/schema.ts';
import type { Hidden } from '../../db/tables/facts.ts';
import type { Context } from '../../jobs/job.ts';
import { idOf, releaseIdOf } from '../../lists.ts';
import { assess } from '../../releases/assess.ts';
import { loadBlocks } from '../../releases/blocks.ts';
import { unpackChunk } from '../../releases/chunks.ts';
import { loadFamilies } from '../../releases/load.ts';
import type { PostedFile } from '../../releases/posted-file.ts';
import { readRelease, type Release } from '../../releases/release.ts';
import { looseLike, mayContain } from '../../releases/sieve.ts';
import type { Span } from '../../releases/spans.ts';
import { shownSubject } from './files.ts';

export interface Lookup {
  query: string;
  /** What the query is as a Message-ID, if it can be one. */
  messageId: string | null;
  /** Newest first, each release once and under the id that it goes by now. */
  matches: { id: number; name: string | null; subject: string; postedAt: number; hidden: Hidden | null }[];
  /** How many releases it looked at, and the lowest id among them. */
  looked: number;
  lowestId: number | null;
  stopped: 'end' | 'enough' | 'time';
}

const MAX_MATCHES = 10;
/** Few enough that their chunks fit in memory together. */
const PAGE_SIZE = 250;
const MESSAGE_ID = /^<([!-=?-~]+)>$|^([!-;=?-~]+@[!-;=?-~]+)$/;

/** As long as a person will wait at a prompt. */
export const LOOKUP_SECONDS = 20;
/** Once a name has matched, subjects are looked through only for a moment: for what has just been posted. */
const AFTER_NAMES_SECONDS = 1;

const contains = (whole: string | null, text: string): boolean => !!whole?.toLowerCase().includes(text.toLowerCase());
const mentions = ({ subject }: PostedFile, text: string): boolean => contains(subject, text);

/** The search index knows whole words only. */
async function withPartOfName(db: Db, [from, to]: Span, text: string): Promise<number[]> {
  const rows = await db
    .selectFrom('catalog')
    .select(['release_id', 'name'])
    .where((where) => where.between('release_id', from, to))
    .where('name', 'ilike', looseLike(text))
    .execute();
  return rows.filter(({ name }) => contains(name, text)).map(releaseIdOf);
}

async function withWordsInName(db: Db, text: string): Promise<number[]> {
  if (text.length > MAX_QUERY_LENGTH) return [];
  return (await search(db, { text, hidden: 'also', limit: MAX_MATCHES })).hits.map(idOf);
}

/** The releases that the spot or posted NZB with this Message-ID speaks for. */
async function announcedBy(db: Db, messageId: string): Promise<number[]> {
  const claims = db.selectFrom('claims').select('release_id').where('evidence', '<>', sql.lit(''));
  return (await claims.where('evidence', '=', messageId).execute()).map(releaseIdOf);
}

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

/** Adds the releases that the look-up does not have yet, each with the subject that matched or else its first. */
async function addMatches(db: Db, { matches, query }: Lookup, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  const blocks = await loadBlocks(db);
  for (const family of (await loadFamilies(db, ids)).reverse()) {
    if (matches.length === MAX_MATCHES || matches.some(({ id }) => id === family.id)) continue;
    const { posted } = family.files.find((file) => mentions(file.posted, query)) ?? family.files[0]!;
    matches.push({
      id: family.id,
      name: family.entry?.name ?? null,
      subject: shownSubject(posted),
      postedAt: posted.postedAt,
      hidden: assess(family, blocks).hidden,
    });
  }
}

/**
 * Looks for a name, a Message-ID or a part of a subject. No index covers the last two, so it walks from the newest
 * release down.
 */
export async function findReleases(context: Context, query: string, seconds?: number): Promise<Lookup> {
  const { db } = context;
  const [, bracketed, bare] = MESSAGE_ID.exec(query) ?? [];
  const messageId = bracketed ?? bare ?? null;
  const lookup: Lookup = { query, messageId, matches: [], looked: 0, lowestId: null, stopped: 'end' };
  await addMatches(db, lookup, await (messageId === null ? withWordsInName(db, query) : announcedBy(db, messageId)));
  if (messageId !== null && lookup.matches[0]) return { ...lookup, stopped: 'enough' };
  const deadline = performance.now() + 1000 * (seconds ?? (lookup.matches[0] ? AFTER_NAMES_SECONDS : LOOKUP_SECONDS));

  while (lookup.matches.length < MAX_MATCHES) {
    const page = await nextPage(db, lookup.lowestId ?? Number.MAX_SAFE_INTEGER);
    if (page.length === 0) return lookup;
    context.signal.throwIfAborted();
    if (lookup.looked > 0 && performance.now() > deadline) return { ...lookup, stopped: 'time' };
    const span: Span = [page.at(-1)!, page[0]!];
    lookup.lowestId = span[0];
    lookup.looked += page.length;
    context.progress('show: releases', lookup.looked, null);

    const holder = messageId === null ? undefined : await holderOfArticle(db, span, messageId);
    if (holder !== undefined) {
      await addMatches(db, lookup, [holder]);
      break;
    }
    const bySubject = (await sifted(db, span, query)).filter(({ files }) =>
      files.some((file) => mentions(file, query)),
    );
    await addMatches(db, lookup, [...bySubject.map(idOf), ...(await withPartOfName(db, span, query))]);
  }
  return { ...lookup, stopped: 'enough' };
}

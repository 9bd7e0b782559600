import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { type Insertable, sql } from 'kysely';
import { insertRows, updateRows } from '../db/bulk.ts';
import type { Db, Row, Schema } from '../db/schema.ts';
import { distinct, groupBy, maxBy } from '../lists.ts';
import { isSidecar } from '../names/files.ts';
import type { Subject } from '../names/subject.ts';
import { isNzbName, type PostedFile } from './posted-file.ts';
import type { Span } from './spans.ts';
import { decodeFiles, encodeFiles } from './stored-files.ts';
import { readVersioned } from './versioned.ts';

/** Where in one group a release's articles are, under one numbering of it. Once it has chunks, only the group. */
export type Ranges = [groupId: number, numbering: number, spans: Span[]];

const RANGES_VERSION = 1;

/** A release as it was first seen: the files that share a key. See `Family` for what merges make of several. */
export interface Release extends Omit<Row<'releases'>, 'files' | 'ranges'> {
  files: PostedFile[];
  ranges: Ranges[];
}

/** Where and when a release was posted. */
export type Whereabouts = Pick<Release, 'ranges' | 'first_posted' | 'last_posted'>;

/** The most that an integer column holds. */
export const MAX_INTEGER = 2 ** 31 - 1;

/** 96 bits: no two keys of one lifetime share them. */
const KEY_BYTES = 12;
const MARK_BYTES = 6;

/** What the files of one release agree on. The group is no part of it, so a crosspost is one release. */
export function keyText({ key, anyPoster, fileTotal }: Subject, poster: string): string {
  return `${anyPoster ? '' : poster}\t${fileTotal}\t${key}`;
}

export const hashKey = (text: string): Buffer => hash('md5', text, 'buffer').subarray(0, KEY_BYTES);

/** A hash that fits an integer column. It narrows a search, and proves nothing. */
export const shortHash = (text: string): number => crc32(text) | 0;

/** As much of an MD5 as a number holds: what a Message-ID is known again by. */
export const markOf = (text: string): number => hash('md5', text, 'buffer').readUIntBE(0, MARK_BYTES);

export function newRelease(key: Buffer, poster: string, time: number, fileTotal: number | null): Release {
  return {
    id: 0,
    key,
    poster,
    poster_hash: shortHash(poster),
    file_total: Math.min(fileTotal ?? 0, MAX_INTEGER),
    first_posted: time,
    last_posted: time,
    files: [],
    ranges: [],
    chunked: false,
    imported: false,
    subject_name: null,
    merged_into: null,
    merged_via: null,
    kept_apart: null,
    rejected_names: null,
    stretch: null,
  };
}

export function groupsOf({ ranges }: Pick<Release, 'ranges'>): number[] {
  return distinct(ranges.map(([groupId]) => groupId)).sort((a, b) => a - b);
}

/** The group in which it was first seen. */
export const firstGroupOf = ({ ranges }: Release): number => ranges[0]![0];

export const hasNzb = ({ files }: Release): boolean => files.some(({ about }) => isNzbName(about.fileName));

export function shareGroup(a: Release, b: Release): boolean {
  return a.ranges.some(([groupId]) => b.ranges.some(([other]) => other === groupId));
}

export const isSidecarFile = ({ about, bytes }: PostedFile): boolean => isSidecar(about.fileName, bytes);

/** The subject that speaks for a release: that of its largest file, and of a sidecar only if there is no other. */
export function mainSubject({ files }: Release): Subject {
  if (files.length === 1) return files[0]!.about;
  const payload = files.filter((file) => !isSidecarFile(file));
  return maxBy(payload.length > 0 ? payload : files, (file) => file.bytes)!.about;
}

/** A span of one number, as most pending releases have, is stored without its end. */
type StoredRanges = [groupId: number, numbering: number, spans: [from: number, to?: number][]];

export function readRanges(text: string): Ranges[] {
  const { items } = readVersioned<StoredRanges>(text, RANGES_VERSION);
  return items.map(([group, numbering, spans]) => [group, numbering, spans.map(([from, to = from]) => [from, to])]);
}

function writeRanges(ranges: Ranges[]): string {
  const short = ([from, to]: Span): StoredRanges[2][number] => (from === to ? [from] : [from, to]);
  return JSON.stringify(ranges.map(([group, numbering, spans]) => [group, numbering, spans.map(short)]));
}

export function readRelease(row: Row<'releases'>): Release {
  return { ...row, files: decodeFiles(row.files, row.last_posted), ranges: readRanges(row.ranges) };
}

/** The columns that headers decide. */
function headerColumns(release: Release): Omit<Insertable<Schema['releases']>, 'key' | 'file_total'> {
  const { id, poster, poster_hash, first_posted, last_posted, chunked, subject_name, stretch } = release;
  const [files, ranges] = [encodeFiles(release.files, last_posted), writeRanges(release.ranges)];
  return { id, poster, poster_hash, first_posted, last_posted, chunked, subject_name, stretch, files, ranges };
}

/** Stores new releases, and gives each its id. */
export async function insertReleases(trx: Db, releases: Release[]): Promise<void> {
  if (releases.length === 0) return;
  const ids = await trx
    .selectFrom(sql`generate_series(1, ${releases.length}::int)`.as('each'))
    .select(sql<string>`string_agg(nextval('releases_id_seq')::text, ' ')`.as('all'))
    .executeTakeFirstOrThrow();
  ids.all.split(' ').forEach((id, index) => (releases[index]!.id = Number(id)));
  const fresh = releases.map((release) => {
    const { key, file_total, imported } = release;
    return Object.assign(headerColumns(release), { key, file_total, imported });
  });
  await insertRows(trx, 'releases', fresh);
}

export function saveReleases(trx: Db, releases: Release[]): Promise<void> {
  return updateRows(trx, 'releases', 'id', releases.map(headerColumns));
}

/** Whether its key leaves the poster out, because From changes with every article or the key is random. */
export const isOfAnyPoster = (release: Release): boolean =>
  hashKey(keyText(mainSubject(release), '')).equals(release.key);

/** The key that today's rules give most of a release's files, and among equals the file that was posted last. */
function currentKey({ files, poster }: Release): Buffer {
  const latestFirst = files.toSorted((a, b) => b.lastAt - a.lastAt);
  const byKey = groupBy(latestFirst, ({ about }) => keyText(about, poster));
  return hashKey(maxBy(byKey, ([, some]) => some.length)![0]);
}

/** Gives locked releases the keys of today's rules, so that later articles still find them. Returns those that changed. */
export async function rekey(trx: Db, releases: Release[]): Promise<Release[]> {
  // The key of an import or a stretch is not its subjects'.
  const changed = releases.filter(
    (release) =>
      !release.imported && !release.stretch && !isOfAnyPoster(release) && !currentKey(release).equals(release.key),
  );
  for (const release of changed) release.key = currentKey(release);
  await updateRows(
    trx,
    'releases',
    'id',
    changed.map(({ id, key }) => ({ id, key })),
  );
  return changed;
}

import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { NzbFile } from '../formats/nzb.ts';
import { idOf } from '../lists.ts';
import { unpackChunk } from '../releases/chunks.ts';
import type { Family } from '../releases/family.ts';
import type { Release } from '../releases/release.ts';
import { covers } from '../releases/spans.ts';

/** What a known family has of an NZB. */
export interface Overlap {
  family: Family;
  /** The Message-IDs that both have. */
  shared: Set<string>;
  /** Where each of the NZB's files is, if it has any of its articles. */
  places: Map<NzbFile, { release: Release; position: number }>;
}

async function overlapWith(db: Db, family: Family, fileOf: Map<string, NzbFile>): Promise<Overlap> {
  const overlap: Overlap = { family, shared: new Set(), places: new Map() };
  const members = new Map(family.members.map((member) => [member.id, member]));
  const chunks = await db
    .selectFrom('chunks')
    .select(['release_id', 'data'])
    .where('release_id', '=', anyOf(family.members.map(idOf)))
    .execute();
  for (const { release_id, data } of chunks) {
    for (const [position, articles] of unpackChunk(data)) {
      const place = { release: members.get(release_id)!, position };
      for (const { messageId } of articles.filter((article) => fileOf.has(article.messageId))) {
        overlap.shared.add(messageId);
        overlap.places.set(fileOf.get(messageId)!, place);
      }
    }
  }
  // A pending file keeps only a few Message-IDs, which stand for all the parts that were seen.
  for (const release of family.members.filter(({ chunked }) => !chunked)) {
    for (const [position, { samples, seen }] of release.files.entries()) {
      const file = samples.map(({ messageId }) => fileOf.get(messageId)).find(Boolean);
      if (!file) continue;
      for (const { part, messageId } of file.segments) if (covers(seen, part)) overlap.shared.add(messageId);
      overlap.places.set(file, { release, position });
    }
  }
  return overlap;
}

/** Those of `families` that have articles of these files, the one with the most first. */
export async function findOverlaps(db: Db, files: NzbFile[], families: Family[]): Promise<Overlap[]> {
  if (families.length === 0) return [];
  const fileOf = new Map<string, NzbFile>();
  for (const file of files) for (const { messageId } of file.segments) fileOf.set(messageId, file);
  const overlaps: Overlap[] = [];
  for (const family of families) overlaps.push(await overlapWith(db, family, fileOf));
  return overlaps.filter(({ shared }) => shared.size > 0).sort((a, b) => b.shared.size - a.shared.size);
}

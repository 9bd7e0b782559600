import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { NzbFile, NzbSegment } from '../formats/nzb.ts';
import { idOf, sumOf } from '../lists.ts';
import { unpackChunk } from '../releases/chunks.ts';
import type { Family } from '../releases/family.ts';
import type { Release } from '../releases/release.ts';
import { covers } from '../releases/spans.ts';

/** What a known family has of an NZB. */
export interface Overlap {
  family: Family;
  /** The NZB's segments that it has. */
  shared: Set<NzbSegment>;
  /** Where each of the NZB's files is, if it has any of its articles. */
  places: Map<NzbFile, { release: Release; position: number }>;
}

/** How many of the NZB's segments are in the family's files, or would fill their holes. */
export function segmentsWithin({ places }: Overlap): number {
  return sumOf(places, ([{ segments }, { release, position }]) =>
    Math.min(segments.length, release.files[position]!.parts),
  );
}

type Finder = (messageId: string) => { file: NzbFile; segment: NzbSegment } | undefined;

/** An NZB can have half a million segments, so nothing is made for each but an entry in a map. */
function finderIn(files: NzbFile[]): Finder {
  const segments = files.flatMap((file) => file.segments);
  const owners = files.flatMap((file) => file.segments.map(() => file));
  const indexes = new Map<string, number>();
  segments.forEach(({ messageId }, index) => indexes.set(messageId, index));
  return (messageId) => {
    const index = indexes.get(messageId);
    return index === undefined ? undefined : { file: owners[index]!, segment: segments[index]! };
  };
}

async function overlapWith(db: Db, family: Family, find: Finder): Promise<Overlap> {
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
      for (const { file, segment } of articles.flatMap(({ messageId }) => find(messageId) ?? [])) {
        overlap.shared.add(segment);
        overlap.places.set(file, place);
      }
    }
  }
  // A pending file keeps only a few Message-IDs, which stand for all the parts that were seen.
  for (const release of family.members.filter(({ chunked }) => !chunked)) {
    for (const [position, { samples, seen }] of release.files.entries()) {
      const file = samples.map(({ messageId }) => find(messageId)).find(Boolean)?.file;
      if (!file) continue;
      for (const segment of file.segments) if (covers(seen, segment.part)) overlap.shared.add(segment);
      overlap.places.set(file, { release, position });
    }
  }
  return overlap;
}

/** Those of `families` that have articles of these files, the one with the most first. */
export async function findOverlaps(db: Db, files: NzbFile[], families: Family[]): Promise<Overlap[]> {
  if (families.length === 0) return [];
  const find = finderIn(files);
  const overlaps: Overlap[] = [];
  for (const family of families) overlaps.push(await overlapWith(db, family, find));
  return overlaps.filter(({ shared }) => shared.size > 0).sort((a, b) => b.shared.size - a.shared.size);
}

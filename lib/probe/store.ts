import type { Insertable } from 'kysely';
import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db, Schema } from '../db/schema.ts';
import type { Contents, Encryption } from '../formats/listing.ts';
import type { Batch } from '../learning/batch.ts';
import { partition, releaseIdOf } from '../lists.ts';
import { randomStemOf } from '../names/files.ts';
import { isVolumeName, WEIGHTY_SHARE } from '../releases/archives.ts';
import { groupsOf, MAX_INTEGER } from '../releases/release.ts';
import { addDescribed, loadSets, MAX_SET_FILES, type Par2Set } from '../releases/sets.ts';
import { isStretch } from '../releases/stretch.ts';
import type { Target } from '../releases/target.ts';
import type { FreshInspection } from './examine.ts';
import { listingOf } from './listing.ts';
import { noteMissed } from './missed.ts';

type Par2 = NonNullable<Contents['par2']>;

export interface Inspected {
  target: Omit<Target, 'before'>;
  inspection: FreshInspection;
}

/** A row for each group, so that the par2 rule finds what lies in one group and time by index. */
function placesOf({ target }: Inspected): { release_id: number; posted_at: number; group_id: number }[] {
  const { release } = target.file;
  return groupsOf(release).map((group_id) => ({ release_id: release.id, posted_at: release.first_posted, group_id }));
}

const describedBy = ({ setId, files }: Par2): Par2Set['files'] =>
  files
    .slice(0, MAX_SET_FILES)
    .map(({ fileId, hash, size, name }) => ({ set_id: setId, file_id: fileId, hash, size, name }));

function setsShownBy(inspected: Inspected[]): [string, Par2Set][] {
  const sets = inspected.flatMap(({ inspection }) => inspection.contents?.par2 ?? []);
  // Of those that show one set, the last counts, and a recovery volume may show none of its files.
  sets.sort((a, b) => a.files.length - b.files.length);
  return sets.map((set) => [set.setId.toString('hex'), { fileCount: set.fileCount, files: describedBy(set) }]);
}

async function storeSets(trx: Db, inspected: Inspected[]): Promise<Map<string, Par2Set>> {
  const held = inspected.flatMap((each) => {
    const { contents, recovery = false } = each.inspection;
    return contents?.par2 ? [{ places: placesOf(each), recovery, set: contents.par2 }] : [];
  });
  const holders = held.flatMap(({ places, recovery, set }) =>
    places.map((place) => ({ ...place, set_id: set.setId, file_count: set.fileCount, recovery })),
  );
  const once = new Map(holders.map((row) => [`${row.release_id} ${row.group_id} ${row.set_id.toString('hex')}`, row]));
  await insertRows(trx, 'par2_sets', [...once.values()], (conflict) =>
    conflict
      .columns(['release_id', 'set_id', 'group_id'])
      .doUpdateSet((eb) => ({ file_count: eb.fn.coalesce('par2_sets.file_count', 'excluded.file_count') })),
  );
  const described = held.flatMap(({ set }) => describedBy(set));
  await addDescribed(trx, described);
  const setIds = held.map(({ set }) => set.setId);
  return loadSets(trx, setIds);
}

/** An archive inside another locks that too, unless it is a small extra such as subtitles. `size` is the outer file's. */
function encryptionOf({ encrypted, inner }: Contents, size: number): Encryption {
  if (encrypted !== 'none' || !inner) return encrypted;
  const { name, contents } = inner;
  // A zip that was streamed states no sizes.
  const isPayload = inner.size === 0 || inner.size >= WEIGHTY_SHARE * size || contents.continues || isVolumeName(name);
  return isPayload && encryptionOf(contents, inner.size) !== 'none' ? 'data' : 'none';
}

function rowOf({ target, inspection }: Inspected, sets: Map<string, Par2Set>): Insertable<Schema['inspections']> {
  const { file, article, kind } = target;
  const { outcome, bytes, yenc, hash, contents } = inspection;
  const listing = listingOf(contents, sets);
  return {
    release_id: file.release.id,
    file: file.position,
    part: article.part,
    target: kind,
    outcome,
    bytes: Math.min(bytes, MAX_INTEGER),
    yenc_name: yenc?.name ?? null,
    yenc_size: yenc?.size ?? null,
    hash: hash ?? null,
    stem: yenc && file.release.files.length === 1 && !isStretch(file.release) ? randomStemOf(yenc.name) : null,
    kind: contents?.kind ?? null,
    encrypted: contents ? encryptionOf(contents, file.size) : null,
    set_id: contents?.par2?.setId ?? null,
    listing: listing && JSON.stringify(listing),
  };
}

/** Stores inspections with their hashes and sets. The caller locks before, and refreshes and calls `queueInspected` after. */
export async function storeInspections({ trx }: Batch, inspected: Inspected[]): Promise<void> {
  // A stretch's targets are no files yet. Their hashes and sets would stand for them twice once they are.
  const [ofStretches, ofFiles] = partition(inspected, ({ target }) => isStretch(target.file.release));
  const sets = new Map([...setsShownBy(ofStretches), ...(await storeSets(trx, ofFiles))]);
  const rows = inspected.map((each) => rowOf(each, sets));
  await insertRows(trx, 'inspections', rows, KEEP_EXISTING);
  const hashes = ofFiles.flatMap((each) => {
    const { hash, yenc } = each.inspection;
    const file = each.target.file.position;
    return hash ? placesOf(each).map((place) => ({ ...place, file, hash, size: yenc!.size! })) : [];
  });
  await insertRows(trx, 'file_hashes', hashes, KEEP_EXISTING);

  await noteMissed(trx, rows.filter(({ outcome }) => outcome !== 'read').map(releaseIdOf));
}

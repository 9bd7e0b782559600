// The one path of an NZB into the catalog, whether it was imported, posted or spotted.
import { deleteRows, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import { enterSection } from '../db/transaction.ts';
import { findHolders, keyMarkOf } from '../derive/marks.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { articlesIn, type NzbFile } from '../formats/nzb.ts';
import type { Batch } from '../learning/batch.ts';
import { distinct, idOf, maxBy, partition, sumOf } from '../lists.ts';
import { joinFamilies } from '../merge/join.ts';
import { wereParted } from '../merge/parted.ts';
import { readSubject } from '../names/subject.ts';
import { isFromStranger } from '../releases/claims.ts';
import { keyOf } from '../releases/draft.ts';
import { type Family, postedUntil } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { markOf } from '../releases/release.ts';
import { dissolve } from './dissolve.ts';
import { filesToAdd, isTrusted, judge } from './judge.ts';
import { findOverlaps, type Overlap, segmentsWithin } from './overlap.ts';
import { addParts } from './parts.ts';
import { addClaims, storeFiles } from './store.ts';
import type { Upload } from './upload.ts';

/** What became of an NZB. `completed`: the catalog had the upload, but not all of its articles. */
export type Fate = 'imported' | 'completed' | 'duplicate';

export interface Placement {
  fate: Fate;
  /** Null where it had too little of a release to say anything of it. */
  release: number | null;
  /** It gave a known release a password that was not known. */
  addedPassword: boolean;
}

/** A file's first few articles may not have reached the server that is scanned. */
const LEADING_ARTICLES = 3;

/** A transaction ends at either of these, so that memory is bounded and a scan never waits long. */
const BATCH_UPLOADS = 500;
const BATCH_ARTICLES = 50_000;

export function isBatchFull(uploads: Upload[]): boolean {
  return uploads.length >= BATCH_UPLOADS || sumOf(uploads, ({ files }) => articlesIn(files)) >= BATCH_ARTICLES;
}

function telltaleMarks({ segments }: NzbFile): number[] {
  return [...segments.slice(0, LEADING_ARTICLES), segments.at(-1)!].map(({ messageId }) => markOf(messageId));
}

function soughtMarks({ files }: Upload): number[] {
  const keys = files.map(({ subject, poster, date }) =>
    keyMarkOf(keyOf({ about: readSubject(subject), poster }), date),
  );
  return distinct([...files.flatMap(telltaleMarks), ...keys]);
}

/** The settled families that have articles of an NZB, locked. `also` are compared whatever their marks. */
export async function lockOverlaps(
  { trx }: Batch,
  upload: Upload,
  also: number[] = [],
  except?: Family,
): Promise<Overlap[]> {
  const holders = await findHolders(trx, soughtMarks(upload));
  const families = await lockFamilies(trx, distinct([...[...holders.values()].flat().map(idOf), ...also]));
  return findOverlaps(
    trx,
    upload.files,
    families.filter(({ id, settled }) => settled && id !== except?.id),
  );
}

/** Makes each NZB a release, and returns their ids. */
async function startReleases(batch: Batch, uploads: Upload[]): Promise<number[]> {
  if (uploads.length === 0) return [];
  const { trx } = batch;
  const ids = await storeFiles(
    trx,
    uploads.map(({ files }) => files),
  );
  const claims = uploads.flatMap((upload, index) =>
    upload.claims.map((claim) => ({ ...claim, release_id: ids[index]! })),
  );
  await insertRows(trx, 'claims', claims);
  const marks = uploads.flatMap(({ files }, index) =>
    telltaleMarks(maxBy(files, ({ segments }) => segments.length)!).map((mark) => ({ mark, release_id: ids[index]! })),
  );
  await insertRows(trx, 'marks', marks, KEEP_EXISTING);
  await refreshReleases(batch, ids);
  return ids;
}

/** Gives the release that an NZB is what the NZB adds: its claims, `files`, parts, and on the operator's word merges. */
export async function enrich(batch: Batch, upload: Upload, homes: Overlap[], files: NzbFile[]): Promise<Placement> {
  const { trx } = batch;
  const home = homes[0]!.family;
  let hasGrown = files.length > 0;
  // An NZB's dates may be anything, and clients know a release again by its date.
  const dated = files.map((file) => ({ ...file, date: postedUntil(home) }));
  if (hasGrown) await storeFiles(trx, [dated], home);
  // The last check says nothing of a stranger's files.
  if (hasGrown && !isTrusted(upload)) await deleteRows(trx, 'checks', [home.id]);
  for (const overlap of homes) hasGrown = (await addParts(trx, overlap, isTrusted(upload))) || hasGrown;

  const articles = segmentsWithin(homes[0]!) + articlesIn(files);
  const claims = upload.claims.map((claim) => ({
    ...claim,
    articles: isFromStranger(claim) ? Math.min(articles, claim.articles ?? articles) : null,
  }));
  const addedPassword = await addClaims(trx, home, claims);
  const join = homes.map(({ family }) => family).filter((family) => family === home || !wereParted(home, family));
  if (join.length > 1) await joinFamilies(batch, 'nzb', { join, into: home, evidence: 'listed in one imported NZB' });
  else await refreshReleases(batch, [home.id]);
  return { fate: hasGrown ? 'completed' : 'duplicate', release: home.id, addedPassword };
}

/** Places an NZB among the families that it overlaps. `stored` is the release that it has been until now, if any. */
export async function place(batch: Batch, upload: Upload, overlaps: Overlap[], stored?: Family): Promise<Placement> {
  const { kind, homes, needless } = judge(upload, stored, overlaps);
  const id = homes[0]?.family.id ?? stored?.id ?? (await startReleases(batch, [upload]))[0]!;
  await dissolve(batch, stored && kind !== 'own' ? [stored, ...needless] : needless, id, { isPart: kind === 'part' });
  if (kind === 'part') return { fate: 'duplicate', release: null, addedPassword: false };
  const inherited = needless.flatMap(({ claims }) => claims);
  if (kind === 'same') {
    const claims = [...inherited, ...upload.claims];
    return enrich(batch, { ...upload, claims }, homes, filesToAdd(upload, homes, overlaps));
  }
  if (needless.length > 0) {
    await addClaims(batch.trx, (await lockFamilies(batch.trx, [id]))[0]!, inherited);
    await refreshReleases(batch, [id]);
  }
  return { fate: 'imported', release: id, addedPassword: false };
}

/** Takes NZBs into the catalog, and says what became of each. Those that share no mark with anything go in at once. */
export async function takeUploads(batch: Batch, uploads: Upload[]): Promise<Placement[]> {
  // Another job could otherwise be storing the same upload.
  await enterSection(batch.trx, 'ingest');
  const sought = new Map(uploads.map((upload) => [upload, soughtMarks(upload)]));
  const held = new Set((await findHolders(batch.trx, [...sought.values()].flat())).keys());
  const [doubtful, fresh] = partition(uploads, (upload) => {
    const isHeld = sought.get(upload)!.some((mark) => held.has(mark));
    for (const mark of sought.get(upload)!) held.add(mark);
    return isHeld;
  });
  const ids = await startReleases(batch, fresh);
  const placements = new Map(
    fresh.map((upload, index): [Upload, Placement] => [
      upload,
      { fate: 'imported', release: ids[index]!, addedPassword: false },
    ]),
  );
  for (const upload of doubtful) placements.set(upload, await place(batch, upload, await lockOverlaps(batch, upload)));
  return uploads.map((upload) => placements.get(upload)!);
}

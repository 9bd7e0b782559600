import { anyOf, anyText, deleteRows, upsertRows } from '../db/bulk.ts';
import type { Group } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { removeFamilies } from '../derive/remove.ts';
import type { Batch } from '../learning/batch.ts';
import { distinct, groupBy, idOf, releaseIdOf } from '../lists.ts';
import { queueInspected, queueMerges } from '../merge/queue.ts';
import { readSubject } from '../names/subject.ts';
import { type Inspected, storeInspections } from '../probe/store.ts';
import { deletedAmong } from '../releases/deleted.ts';
import { Draft, type FoundFile, releasesOf, saveDrafts } from '../releases/draft.ts';
import { familyOf } from '../releases/family.ts';
import { loadReleases, lockFamilies, lockRoots } from '../releases/load.ts';
import { type Release, shortHash } from '../releases/release.ts';
import { sizeOf } from '../releases/spans.ts';
import type { WalkedFile } from '../shreds/answers.ts';
import { BACKDATED_SECONDS, type Shred } from '../shreds/shred.ts';
import type { KeptAnswer } from './answers.ts';

/** What a walk has given, and what its probes have shown. */
export interface Assembly {
  group: Group;
  /** Who stands in for the poster of all the files. */
  poster: string;
  files: WalkedFile[];
  answers: Map<Shred, KeptAnswer>;
}

/** A file is known by its lowest article. Since late rows may bring lower ones, it is looked for under this many. */
const LOWEST_TRIED = 8;
/** Far more than the cuts between batches can leave behind. */
const MAX_STRAYS = 2000;

const lowestOf = ({ parts }: WalkedFile): string[] =>
  parts.slice(0, LOWEST_TRIED).map(({ shred }) => shred.header.messageId);

/** As if it had been posted under its yEnc name. */
function asPosted({ answer, parts }: WalkedFile, poster: string): FoundFile {
  const subject = `"${answer.name.replaceAll('"', "'") || 'unnamed'}" yEnc (1/${answer.total})`;
  const about = readSubject(subject);
  const articles = parts.map(
    ({
      part,
      shred: {
        time,
        header: { bytes, messageId },
      },
    }) => ({ part, bytes, messageId, time, subject, about }),
  );
  return { poster, about, parts: answer.total, articles };
}

/** The files that an earlier walk has stored, locked, by their lowest articles. */
async function lockStored(trx: Db, files: WalkedFile[]): Promise<Map<string, Release | undefined>> {
  const rows = await trx
    .selectFrom('assembled_files')
    .selectAll()
    .where('message_id', '=', anyText(files.flatMap(lowestOf)))
    .execute();
  await lockRoots(trx, rows.map(releaseIdOf));
  const releases = groupBy(await loadReleases(trx, rows.map(releaseIdOf)), idOf);
  return new Map(rows.map(({ message_id, release_id }) => [message_id, releases.get(release_id)?.[0]]));
}

/** A batch that has only a few shreds of an upload takes them for files. Now that they have a place, those go. */
async function removeStrays(batch: Batch, files: WalkedFile[]): Promise<void> {
  const headers = files.flatMap(({ parts }) => parts.flatMap(({ shred }) => (shred.total > 0 ? [shred.header] : [])));
  if (headers.length === 0) return;
  const subjects = new Map(headers.map(({ messageId, subject }) => [messageId, subject]));
  const since = headers.reduce((first, { time }) => Math.min(first, time), Infinity) - BACKDATED_SECONDS;
  const rows = await batch.trx
    .selectFrom('releases')
    .select('id')
    .where('poster_hash', '=', anyOf(distinct(headers.map(({ poster }) => shortHash(poster)))))
    .where('first_posted', '>=', since)
    .limit(MAX_STRAYS)
    .execute();
  const strays = (await lockFamilies(batch.trx, rows.map(idOf))).filter((family) =>
    family.files.every(({ posted }) => subjects.get(posted.samples[0]?.messageId ?? '') === posted.subject),
  );
  await removeFamilies(batch, strays);
}

function inspectionsOf(release: Release, { parts }: WalkedFile, answers: Assembly['answers']): Inspected[] {
  const [file] = familyOf([release]).files;
  const { samples } = file!.posted;
  const [first, last] = [answers.get(parts[0]!.shred), answers.get(parts.at(-1)!.shred)];
  const inspected: Inspected[] = [];
  if (first)
    inspected.push({ target: { kind: 'lone', file: file!, article: samples[0]! }, inspection: first.inspection });
  if (last?.tail) {
    const article = { ...parts.at(-1)!.shred.header, part: parts.at(-1)!.part };
    const inspection = { ...last.inspection, hash: undefined, contents: last.tail };
    inspected.push({ target: { kind: '7z-tail', file: file!, article }, inspection });
  }
  return inspected;
}

/**
 * Stores each file as a release of its own, for the merge rules to name and join. One that is stored already only
 * gains a group, or the parts that have turned up since. Returns how many are new.
 */
export async function storeFiles(batch: Batch, { group, poster, files, answers }: Assembly): Promise<number> {
  const { trx } = batch;
  await removeStrays(batch, files);
  const stored = await lockStored(trx, files);
  const written = new Map<Draft, WalkedFile>();
  const all = files.map((file) => {
    const posted = asPosted(file, poster);
    const old = lowestOf(file)
      .map((messageId) => stored.get(messageId))
      .find(Boolean);
    const isBetter = !old || sizeOf(old.files[0]!.seen) < file.parts.length;
    const draft = old ? new Draft(isBetter ? { ...old, files: [] } : old) : Draft.start(posted, { chunked: true });
    if (isBetter) draft.take(posted);
    if (isBetter) written.set(draft, file);
    draft.seenIn(group);
    return draft;
  });
  const deleted = await deletedAmong(trx, releasesOf(all.filter(({ isNew }) => isNew)));
  const drafts = all.filter(({ release }) => !deleted.has(release));
  for (const draft of all) if (deleted.has(draft.release)) written.delete(draft);
  await deleteRows(
    trx,
    'chunks',
    [...written.keys()].filter(({ isNew }) => !isNew).map(({ release }) => release.id),
  );
  await saveDrafts(trx, drafts);
  const lowest = [...written].map(([{ release }, file]) => ({
    release_id: release.id,
    message_id: lowestOf(file)[0]!,
  }));
  await upsertRows(trx, 'assembled_files', ['release_id'], lowest);
  await storeInspections(
    batch,
    [...written].flatMap(([{ release }, file]) => inspectionsOf(release, file, answers)),
  );

  const ids = releasesOf(drafts.filter(({ isChanged }) => isChanged)).map(idOf);
  const families = (await refreshReleases(batch, ids)).map(({ family }) => family);
  await queueMerges(trx, families);
  await queueInspected(trx, families, ids);
  return drafts.filter(({ isNew }) => isNew).length;
}

import { anyOf, anyText, deleteRows, upsertRows } from '../db/bulk.ts';
import type { Group } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import type { TargetKind } from '../db/tables/probes.ts';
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
import type { Article } from '../releases/posted-file.ts';
import { type Release, shortHash } from '../releases/release.ts';
import { sizeOf } from '../releases/spans.ts';
import type { WalkedFile } from '../shreds/answers.ts';
import type { Shred } from '../shreds/shred.ts';
import { BACKDATED_SECONDS } from '../shreds/stamps.ts';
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

const articleOf = ({ header: { bytes, messageId } }: Shred, part: number): Article => ({ part, bytes, messageId });

/** As if it had been posted under its yEnc name. */
function asPosted({ answer, parts }: WalkedFile, poster: string): FoundFile {
  const subject = `"${answer.name.replaceAll('"', "'") || 'unnamed'}" yEnc (1/${answer.total})`;
  const articles = parts.map(({ part, shred: { header, time } }) => {
    return { part, bytes: header.bytes, messageId: header.messageId, time };
  });
  return { poster, subject, about: readSubject(subject), parts: answer.total, articles };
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
  const file = familyOf([release]).files[0]!;
  const targetAt = (kind: TargetKind, { part, shred }: WalkedFile['parts'][number]): Inspected['target'] => ({
    kind,
    file,
    article: articleOf(shred, part),
  });
  const start = { target: targetAt('lone', parts[0]!), inspection: answers.get(parts[0]!.shred)!.inspection };
  const last = answers.get(parts.at(-1)!.shred);
  if (!last?.tail) return [start];
  const inspection = { ...last.inspection, hash: undefined, contents: last.tail };
  return [start, { target: targetAt('7z-tail', parts.at(-1)!), inspection }];
}

/** A stored file that has fewer parts is written afresh, since a late article can change the numbers of others. */
function draftOf(file: WalkedFile, old: Release | undefined, poster: string): Draft {
  if (old && sizeOf(old.files[0]!.seen) >= file.parts.length) return new Draft(old);
  const posted = asPosted(file, poster);
  const draft = old ? new Draft({ ...old, files: [] }) : Draft.start(posted, { chunked: true });
  draft.take(posted);
  draft.pack();
  return draft;
}

/**
 * Stores each file as a release of its own, for the merge rules to name and join. One that is stored already only
 * gains a group, or the parts that have turned up since. Returns how many are new.
 */
export async function storeFiles(batch: Batch, { group, poster, files, answers }: Assembly): Promise<number> {
  const { trx } = batch;
  await removeStrays(batch, files);
  const stored = await lockStored(trx, files);
  const all = files.map((file) => {
    const [old] = lowestOf(file).flatMap((messageId) => stored.get(messageId) ?? []);
    const draft = draftOf(file, old, poster);
    return { file, draft, release: draft.release, isWritten: draft.isChanged };
  });
  const fresh = all.flatMap(({ draft, release }) => (draft.isNew ? [release] : []));
  const deleted = await deletedAmong(trx, fresh);
  const wanted = all.filter(({ release }) => !deleted.has(release));
  const written = wanted.filter(({ isWritten }) => isWritten);
  const drafts = wanted.map(({ draft }) => draft);
  for (const draft of drafts) draft.seenIn(group);

  const rewritten = written.flatMap(({ draft, release }) => (draft.isNew ? [] : [release.id]));
  await deleteRows(trx, 'chunks', rewritten);
  await saveDrafts(trx, drafts);
  const lowest = written.map(({ release, file }) => ({ release_id: release.id, message_id: lowestOf(file)[0]! }));
  await upsertRows(trx, 'assembled_files', ['release_id'], lowest);
  const inspected = written.flatMap(({ release, file }) => inspectionsOf(release, file, answers));
  await storeInspections(batch, inspected);

  const ids = releasesOf(drafts.filter(({ isChanged }) => isChanged)).map(idOf);
  const families = (await refreshReleases(batch, ids)).map(({ family }) => family);
  await queueMerges(trx, families);
  await queueInspected(trx, families, ids);
  return fresh.length - deleted.size;
}

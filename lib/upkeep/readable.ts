import { idsAfter, updateRows } from '../db/bulk.ts';
import { refresh, refreshReleases } from '../derive/refresh.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { walk } from '../jobs/walk.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import { queueMerges } from '../merge/queue.ts';
import { splitPassword } from '../names/password.ts';
import { isTrack } from '../names/paths.ts';
import type { Assessed } from '../releases/assess.ts';
import type { Family } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { mainSubject, rekey } from '../releases/release.ts';

interface NameChange {
  id: number;
  before: string | null;
  after: string | null;
}

/** Gives each member the name that its subjects have today. */
async function judgeSubjects({ trx }: Batch, families: Family[]): Promise<NameChange[]> {
  const changes = families.flatMap(({ members }) =>
    members.flatMap((release) => {
      const [before, after] = [release.subject_name, mainSubject(release).name];
      release.subject_name = after;
      return before === after ? [] : [{ id: release.id, before, after }];
    }),
  );
  const rows = changes.map(({ id, after }) => ({ id, subject_name: after }));
  await updateRows(trx, 'releases', 'id', rows);
  return changes;
}

/** Version 1 listed no nfo or playlist, and named an album after a track. One that this leaves unnamed is probed again. */
async function reopenAlbums(batch: Batch, assessed: Assessed[]): Promise<void> {
  const outdated = assessed
    .flatMap(({ family, assessment }) => (assessment.names.length === 0 ? family.inspections : []))
    .filter(({ listing }) => listing && !listing.version && isTrack(listing.largest[0]?.name ?? ''));
  for (const { release_id, file } of outdated)
    await batch.trx.deleteFrom('inspections').where('release_id', '=', release_id).where('file', '=', file).execute();
  if (outdated.length > 0) await refreshReleases(batch, outdated.map(releaseIdOf));
}

async function judgeAgain(batch: Batch, ids: number[]): Promise<NameChange[]> {
  const families = await lockFamilies(batch.trx, ids);
  const ofSubjects = await judgeSubjects(batch, families);
  const members = families.flatMap((family) => family.members);
  const rekeyed = new Set(await rekey(batch.trx, members));
  // Labels and inner names are judged whenever a release is refreshed.
  const catalogued = (await refresh(batch, families)).filter(({ family }) => family.entry);
  await reopenAlbums(batch, catalogued);
  // What is stored gains from today's merge rules too, and two pending releases may now share a key.
  const isRekeyed = (family: Family): boolean => family.members.some((member) => rekeyed.has(member));
  const mayMerge = families.filter((family) => family.settled && (family.entry !== undefined || isRekeyed(family)));
  await queueMerges(batch.trx, mayMerge);
  const told = new Set(ofSubjects.map(idOf));
  const ofFamilies = catalogued
    .map(({ family, assessment }) => ({
      id: family.id,
      before: family.entry!.name,
      after: assessment.names[0]?.name ?? null,
    }))
    .filter(({ id, before, after }) => before !== after && !told.has(id));
  return [...ofSubjects, ...ofFamilies];
}

function report(job: Job, changes: NameChange[]): void {
  for (const { id, before: stored, after } of changes) {
    // Version 1 left passwords in names.
    const before = stored && splitPassword(stored).text;
    if (after === null) job.count('now unreadable');
    else job.count(before === null ? 'now readable' : 'renamed');
    const change = before === after ? '(its password is now kept apart)' : `→ ${after ?? '(unreadable)'}`;
    job.note({ text: `${id}  ${before ?? '(unreadable)'} ${change}`, release: id, before, after });
  }
}

/** Judges every stored release again under today's name rules, both ways, and its candidate with it. */
export const readable: Stage = {
  verb: 'readable',
  unit: 'releases',
  work: (job) =>
    walk(job, {
      batchSize: 1000,
      page: (after, size) => idsAfter(job.db, 'releases', 'id', after, size),
      visit: async (ids) => report(job, await inBatch(job, (batch) => judgeAgain(batch, ids))),
    }),
};

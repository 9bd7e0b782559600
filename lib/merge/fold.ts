import { sql } from 'kysely';
import { joinedOn, rowsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { isolate, notHeldBack } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { idOf, maxBy, releaseIdOf } from '../lists.ts';
import { episodeIn } from '../names/tags.ts';
import { significantWords } from '../names/words.ts';
import { type Family, postedBytes } from '../releases/family.ts';
import { loadReleases } from '../releases/load.ts';
import { mainSubject } from '../releases/release.ts';
import { FOLD_SECONDS, isFoldable } from './fold-queue.ts';
import { followLeads } from './follow.ts';
import { nearby } from './nearby.ts';
import { familiesOf, type Lead, leaveApart, NO_PLAN, type Plan, type Rule, WINDOW_SECONDS } from './rule.ts';

const BATCH_SIZE = 200;
/** Of a poster's releases around a sidecar, this many on each side are looked at. */
const MAX_NEARBY = 200;

/** What a family is called, by its subjects and by its name. */
function titlesOf({ members, entry }: Family): { keys: string[]; words: Set<string>; episode: string | undefined } {
  const subjects = members.map(mainSubject);
  const texts = [...subjects.map(({ label, fileName }) => `${label} ${fileName ?? ''}`), entry?.name ?? ''];
  return {
    keys: subjects.map(({ key }) => key),
    words: new Set(texts.flatMap((text) => [...significantWords(text)])),
    episode: episodeIn(texts.join(' ')),
  };
}

/** The counter leaves room for the sidecar: the same total, and its number not taken. */
function fitsCounter({ root, files }: Family, upload: Family): boolean {
  const counted = upload.files.filter(({ release }) => release.file_total === root.file_total);
  const taken = new Set(counted.map(({ posted }) => posted.about.fileIndex));
  return (
    root.file_total > 0 &&
    counted.length > 0 &&
    !files.some(({ posted: { about } }) => about.fileIndex && taken.has(about.fileIndex))
  );
}

/** How well an upload matches a sidecar: the very same title best, then the most shared words, then the counter. */
function match(sidecar: Family, upload: Family): { upload: Family; score: number; evidence: string }[] {
  const [own, other] = [titlesOf(sidecar), titlesOf(upload)];
  // Episodes that are posted in a row share all their words.
  if (own.episode && other.episode && own.episode !== other.episode) return [];
  if (own.keys.some((key) => key !== '' && other.keys.includes(key)))
    return [{ upload, score: Infinity, evidence: 'same title' }];
  const shared = [...own.words].filter((word) => other.words.has(word));
  if (shared.length > 0) return [{ upload, score: shared.length, evidence: `shares "${shared.join(' ')}"` }];
  return fitsCounter(sidecar, upload)
    ? [{ upload, score: 0, evidence: `same counter total, ${sidecar.root.file_total}` }]
    : [];
}

export function planFold(sidecar: Family | undefined, around: Family[]): Plan {
  if (!sidecar || !isFoldable(sidecar)) return NO_PLAN;
  const uploads = around.filter((other) => other.payload.length > 0 && postedBytes(other) > postedBytes(sidecar));
  const matches = uploads.flatMap((upload) => match(sidecar, upload));
  const best = maxBy(matches, ({ score }) => score);
  if (!best) return NO_PLAN;
  const tied = matches.filter(({ score }) => score === best.score).length;
  if (tied > 1) return leaveApart(sidecar.id, `fits ${tied} releases equally well`);
  return { join: [best.upload, sidecar], into: best.upload, evidence: best.evidence, apart: [] };
}

const sidecarRule: Rule = {
  via: 'sidecar',
  async leads(db, seeds) {
    const leads: Lead[] = [];
    for (const seed of await loadReleases(db, seeds)) {
      const after = seed.last_posted - seed.first_posted + FOLD_SECONDS;
      const where = sql`id <> ${seed.id} and last_posted >= ${seed.first_posted - FOLD_SECONDS}`;
      const ids = (await nearby(db, seed, { before: WINDOW_SECONDS, after, limit: MAX_NEARBY, where })).map(idOf);
      if (ids.length === 0) continue;
      leads.push({
        seed: seed.id,
        ids: [seed.id, ...ids],
        plan: (families) => planFold(families.get(seed.id), familiesOf(ids, families)),
      });
    }
    return leads;
  },
};

/** One that was woken again since it was read has another version, and stays due. */
async function putToSleep(db: Db, done: { release_id: number; version: number }[]): Promise<void> {
  await sql`
    update fold_candidates as old set due = false from ${rowsOf('fold_candidates', done)} as fresh
    where ${joinedOn('release_id', done)} and old.version = fresh.version`.execute(db);
}

/** A sidecar that finds no upload stays queued, and is woken if one turns up. */
async function foldBatch(job: Job, size: number): Promise<number> {
  const due = await job.db
    .selectFrom('fold_candidates')
    .select(['release_id', 'version'])
    .where(sql<boolean>`due`)
    .where(notHeldBack('sidecar', 'fold_candidates.release_id'))
    .orderBy('release_id')
    .limit(size)
    .execute();
  await isolate(job, 'sidecar', due, releaseIdOf, async (some) => {
    const unfinished = await followLeads(job, sidecarRule, some.map(releaseIdOf));
    const done = some.filter(({ release_id }) => !unfinished.has(release_id));
    await putToSleep(job.db, done);
  });
  return due.length;
}

/** Folds releases that are only sidecars into the upload that they came with. */
export const fold: Stage = {
  verb: 'fold',
  unit: 'sidecars',
  work: (job) => job.drain(BATCH_SIZE, (size) => foldBatch(job, size)),
};

import type { Stage } from '../jobs/stage.ts';
import { idOf, maxBy } from '../lists.ts';
import { significantWords } from '../names/compare-words.ts';
import { extensionOf } from '../names/extensions.ts';
import { titleInFileName } from '../names/find-title.ts';
import { areRivalTitles, namesItsMaker } from '../names/judge-title.ts';
import { datingIn, episodeIn } from '../names/tags.ts';
import { type Family, postedBytes } from '../releases/family.ts';
import { describes, isStrangersSet, setsIn } from '../releases/folded.ts';
import { loadReleases } from '../releases/load.ts';
import { mainSubject } from '../releases/release.ts';
import { isFoldable } from './fold-queue.ts';
import { followLeads, workOff } from './follow.ts';
import { loadNeighbours } from './neighbours.ts';
import {
  familiesOf,
  type JoinPlan,
  type JoinRule,
  type Lead,
  leaveApart,
  NO_PLAN,
  PAUSE_SECONDS,
  WINDOW_SECONDS,
} from './rule.ts';

const BATCH_SIZE = 200;
/** Of a poster's releases around a sidecar, this many on each side are looked at. */
const MAX_NEIGHBOURS = 200;

/** What a family is called: by its subjects, by the yEnc names that stand in for them, and by its name. */
interface Titles {
  keys: string[];
  words: Set<string>;
  episode: string | undefined;
  /** Those that say which work it is. */
  works: string[];
}

function titlesOf({ members, files, entry }: Family): Titles {
  const subjects = members.map(mainSubject);
  const inYenc = files.flatMap(({ name, posted }) => (name !== null && name !== posted.about.fileName ? name : []));
  const texts = [...subjects.map(({ label, fileName }) => `${label} ${fileName ?? ''}`), ...inYenc, entry?.name ?? ''];
  const titles = [
    ...subjects.map(({ name, doubtful }) => !doubtful && name),
    ...inYenc.map(titleInFileName),
    entry?.name,
  ];
  return {
    keys: subjects.map(({ key }) => key),
    words: new Set(texts.flatMap((text) => [...significantWords(text)])),
    episode: episodeIn(texts.join(' ')),
    works: titles.flatMap((title) => (title && (datingIn(title) || namesItsMaker(title)) ? title : [])),
  };
}

const areOfOtherWorks = ({ works: own }: Titles, { works: other }: Titles): boolean =>
  own.length > 0 && other.length > 0 && own.every((title) => other.every((rival) => areRivalTitles(title, rival)));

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

/** An NZB is often posted for somebody else's upload, so a readable one has to be named after this upload in full. */
function isNzbOfAnother({ files }: Family, words: Set<string>): boolean {
  return files.some(({ name }) => {
    const title = name && extensionOf(name) === 'nzb' ? titleInFileName(name) : null;
    return title !== null && [...significantWords(title)].some((word) => !words.has(word));
  });
}

/** How well an upload matches a sidecar: the very same title best, then the most shared words, then the counter. */
function match(sidecar: Family, upload: Family): { upload: Family; score: number; evidence: string }[] {
  const [own, other] = [titlesOf(sidecar), titlesOf(upload)];
  // Episodes that are posted in a row share all their words.
  if (own.episode && other.episode && own.episode !== other.episode) return [];
  const sets = setsIn(sidecar.inspections);
  if (sets.some((set) => isStrangersSet(set, upload.payload))) return [];
  if (own.keys.some((key) => key !== '' && other.keys.includes(key)))
    return [{ upload, score: Infinity, evidence: 'same title' }];
  if (isNzbOfAnother(sidecar, other.words) || areOfOtherWorks(own, other)) return [];
  const shared = [...own.words].filter((word) => other.words.has(word));
  if (shared.length > 0) return [{ upload, score: shared.length, evidence: `shares "${shared.join(' ')}"` }];
  // A set that has been read says more than a counter does.
  return fitsCounter(sidecar, upload) && sets.every((set) => describes(set, upload.payload))
    ? [{ upload, score: 0, evidence: `same counter total, ${sidecar.root.file_total}` }]
    : [];
}

export function planFold(sidecar: Family | undefined, around: Family[]): JoinPlan {
  if (!sidecar || !isFoldable(sidecar)) return NO_PLAN;
  const uploads = around.filter((other) => other.payload.length > 0 && postedBytes(other) > postedBytes(sidecar));
  const matches = uploads.flatMap((upload) => match(sidecar, upload));
  const best = maxBy(matches, ({ score }) => score);
  if (!best) return NO_PLAN;
  const tied = matches.filter(({ score }) => score === best.score).length;
  if (tied > 1) return leaveApart(sidecar.id, `fits ${tied} releases equally well`);
  return { join: [best.upload, sidecar], into: best.upload, evidence: best.evidence, apart: [] };
}

const sidecarRule: JoinRule = {
  task: 'sidecar',
  via: 'sidecar',
  async leads(db, seeds) {
    const leads: Lead[] = [];
    for (const seed of await loadReleases(db, seeds)) {
      const neighbours = await loadNeighbours(db, seed, {
        before: WINDOW_SECONDS,
        after: seed.last_posted - seed.first_posted + PAUSE_SECONDS,
        limit: MAX_NEIGHBOURS,
        where: (eb) => eb('id', '<>', seed.id).and('last_posted', '>=', seed.first_posted - PAUSE_SECONDS),
      });
      const ids = neighbours.map(idOf);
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

/** Folds releases that are only sidecars into the upload that they came with. One that finds none waits for it. */
export const fold: Stage = {
  verb: 'fold',
  unit: 'sidecars',
  work: (job) =>
    job.drain(BATCH_SIZE, (size) => workOff(job, 'sidecar', size, (seeds) => followLeads(job, sidecarRule, seeds))),
};

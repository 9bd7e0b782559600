import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, groupBy } from '../lists.ts';
import { stemOf, volumeNumber } from '../names/files.ts';
import { areDifferentTitles } from '../names/own-title.ts';
import { isRandom } from '../names/random.ts';
import { isReadable } from '../names/readable.ts';
import type { Family } from '../releases/family.ts';
import { FileList } from '../releases/file-list.ts';
import { loadReleases } from '../releases/load.ts';
import type { PostedFile } from '../releases/posted-file.ts';
import { isSidecarFile, mainSubject, type Release } from '../releases/release.ts';
import { joinSpans, sizeOf } from '../releases/spans.ts';
import {
  areSeveral,
  familiesOf,
  type JoinPlan,
  type JoinRule,
  type Lead,
  leaveApart,
  NO_PLAN,
  oneOfEach,
  releaseIn,
  rootIdOf,
  WINDOW_SECONDS,
} from './rule.ts';

/** Of the releases under one key, this many are looked at. */
const MAX_UNDER_KEY = 100;
/** What is posted again every day would otherwise grow one family without end. */
const MAX_POSTINGS = 32;
/** Two postings of one file differ in size by their line length, and by each article's header lines. */
const SIZE_SHARE = 0.01;
const HEADER_BYTES = 200;

/** What two releases under one key are to each other. `unknown` is two that could be one upload, with nothing to show it. */
type Relation = 'repost' | 'bridge' | 'different' | 'unknown';
type FilePair = [PostedFile, PostedFile];

const isJoining = (relation: Relation): relation is 'repost' | 'bridge' =>
  relation === 'repost' || relation === 'bridge';

function differInSize([a, b]: FilePair): boolean {
  const areWhole = sizeOf(a.seen) === a.parts && sizeOf(b.seen) === b.parts;
  return areWhole && !isSidecarFile(a) && Math.abs(a.bytes - b.bytes) > SIZE_SHARE * a.bytes + HEADER_BYTES * a.parts;
}

const shareParts = ([a, b]: FilePair): boolean =>
  sizeOf(joinSpans([...a.seen, ...b.seen])) < sizeOf(a.seen) + sizeOf(b.seen);

const payloadNames = ({ files }: Release): string[] =>
  files.flatMap((file) => (isSidecarFile(file) ? [] : (file.about.fileName ?? [])));

/** Whether each list has something that the other lacks. */
function haveEachTheirOwn(a: string[], b: string[]): boolean {
  return new Set([...a, ...b]).size > Math.max(new Set(a).size, new Set(b).size);
}

const haveOwnStems = (a: string[], b: string[]): boolean => haveEachTheirOwn(a.map(stemOf), b.map(stemOf));
const payloadKeys = ({ payload }: Family): string[] => payload.map(({ release }) => release.key.toString('hex'));

export function relationOf(a: Release, b: Release): Relation {
  const list = new FileList(a.files);
  if (b.files.some((file) => list.clashesWith(file))) return 'different';
  const pairs = b.files.flatMap((file): FilePair[] => {
    const position = list.positionOf(file);
    return position === undefined ? [] : [[a.files[position]!, file]];
  });
  if (pairs.some(differInSize)) return 'different';
  const [own, other] = [payloadNames(a), payloadNames(b)];
  if (pairs.some(shareParts)) return haveOwnStems(own, other) ? 'different' : 'repost';

  // The tracks of one album have a stem each, but the volumes of one archive do not.
  const areArchives = [...own, ...other].every((name) => volumeNumber(name) !== null);
  if (areDifferentTitles([...own, ...other]) || (areArchives && haveOwnStems(own, other))) return 'different';
  const span = Math.max(a.last_posted, b.last_posted) - Math.min(a.first_posted, b.first_posted);
  return span > WINDOW_SECONDS ? 'bridge' : 'unknown';
}

/** Whether probes have shown other contents under one name. */
function differInContents(a: Family, b: Family): boolean {
  const hashed = new Map(a.payload.flatMap(({ name, start }) => (name && start?.hash ? [[name, start.hash]] : [])));
  return b.payload.some(({ name, start }) => name && start?.hash && hashed.get(name)?.equals(start.hash) === false);
}

/** Subjects such as `Skipper [1/9] "video.part1.rar"` are the same for all of a poster's uploads. */
export function hasBlankSubjects(release: Release): boolean {
  const { name, doubtful, anyPoster, fileName } = mainSubject(release);
  const stem = stemOf(fileName ?? '');
  return (name === null || doubtful) && !anyPoster && !isRandom(stem) && !isReadable(stem);
}

function shareAHash(a: Family, b: Family): boolean {
  return a.inspections.some(({ hash }) => hash && b.inspections.some((other) => other.hash?.equals(hash)));
}

/** `others` are the releases under the key around them. A piece that fits two different uploads is joined to neither. */
export function planKey(pair: number[], others: Release[], families: Map<number, Family>): JoinPlan {
  const join = familiesOf(pair, families);
  const [a, b] = pair.flatMap((id) => releaseIn(families, id) ?? []);
  // The files that tell two uploads apart may be still to come. The last to settle asks again.
  if (!a || !b || join.length < 2 || !join.every(({ settled }) => settled)) return NO_PLAN;
  const via = relationOf(a, b);
  if (!isJoining(via)) return NO_PLAN;

  if (haveEachTheirOwn(payloadKeys(join[0]!), payloadKeys(join[1]!))) {
    return leaveApart(a.id, 'is a file that two different uploads came with');
  }
  const postings = join.flatMap(({ members }) => members.filter(({ key }) => key.equals(a.key)));
  if (postings.length > MAX_POSTINGS) return leaveApart(a.id, `is posted more than ${MAX_POSTINGS} times`);
  const isRival = (other: Release): boolean => {
    const relations = [relationOf(a, other), relationOf(b, other)];
    return relations.includes('different') && (relations.some(isJoining) || postings.some(({ id }) => id === other.id));
  };
  if ([...postings, ...others].some(isRival)) return leaveApart(a.id, 'fits two different uploads under its key');
  if (differInContents(join[0]!, join[1]!))
    return leaveApart(a.id, `has other contents than ${b.id} under the same names`);
  // Both are probed for a name, which asks again.
  if (via === 'repost' && [a, b].every(hasBlankSubjects) && !shareAHash(join[0]!, join[1]!)) return NO_PLAN;
  return {
    join,
    via,
    evidence: via === 'repost' ? 'the same files again' : 'one key, and no gap over 48 hours',
    apart: [],
  };
}

/** For each of these releases, up to `limit` others under its key with no gap over 48 hours between them. */
export function othersUnderKey(db: Db, ids: number[], limit: number): Promise<{ seed: number; id: number }[]> {
  return db
    .selectFrom('releases as own')
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('releases')
        .select(['id', 'last_posted'])
        .whereRef('key', '=', 'own.key')
        .whereRef('id', '<>', 'own.id')
        .where('first_posted', '<=', eb('own.last_posted', '+', WINDOW_SECONDS))
        .orderBy('first_posted', 'desc')
        .limit(limit)
        .as('other'),
    )
    .select(['own.id as seed', 'other.id'])
    .where('own.id', '=', anyOf(ids))
    .where((eb) => eb('other.last_posted', '>=', eb('own.first_posted', '-', WINDOW_SECONDS)))
    .execute();
}

/**
 * Under one key, a second posting of the same files joins the first, whole or in part. So do two releases that a gap of
 * over 48 hours kept apart, once a later scan has filled it.
 */
export const keyRule: JoinRule = {
  task: 'key',
  via: 'repost',
  async leads(db, seeds) {
    const rows = await othersUnderKey(db, seeds, MAX_UNDER_KEY);
    const loaded = await loadReleases(db, distinct(rows.flatMap(({ seed, id }) => [seed, id])));
    const releases = new Map(loaded.map((release) => [release.id, release]));
    const leads = new Map<string, Lead>();
    for (const [id, found] of groupBy(rows, ({ seed }) => seed)) {
      const [seed, others] = [releases.get(id), found.flatMap((other) => releases.get(other.id) ?? [])];
      const related = others.filter((other) => seed && areSeveral([seed, other]) && isJoining(relationOf(seed, other)));
      for (const other of oneOfEach(related, rootIdOf)) {
        const ids = [id, other.id];
        leads.set(ids.toSorted((a, b) => a - b).join(), {
          seed: id,
          ids,
          plan: (families) => planKey(ids, others, families),
        });
      }
    }
    return [...leads.values()];
  },
};

import { distinct, groupBy, idOf, maxBy, partition, sumOf } from '../lists.ts';
import { isSidecar } from '../names/files.ts';
import { type Family, postedFrom } from '../releases/family.ts';
import { isWhole } from '../releases/postings.ts';
import type { Release } from '../releases/release.ts';
import { type Par2Set, shortSetId } from '../releases/sets.ts';
import { type Described, DescribedFiles, isDescribedBy } from './described.ts';
import type { HashMatch, SetHolder } from './par2-evidence.ts';
import { respectUnmerges } from './parted.ts';
import {
  familiesOf,
  timeBetween,
  type JoinPlan,
  leaveApart,
  oneOfEach,
  PAUSE_SECONDS,
  releaseIn,
  rootIdOf,
  splitAtPauses,
  timesOf,
} from './rule.ts';

/** More holders than this, and the set is a fixture that a tool posts with everything. */
const MAX_HOLDERS = 4;
/** An upload has its set's files, recovery volumes and a few sidecars. More than this is several uploads. */
const maxFiles = (described: number): number => 3 * described + 10;

/** What lies within 48 hours of the anchor. */
export interface Par2Evidence {
  setId: string;
  set: Par2Set;
  anchor: number;
  /** The anchor's group. */
  group: number;
  holders: SetHolder[];
  matches: HashMatch[];
}

type Families = Map<number, Family>;

/** The roots of the families that have something in the anchor's group, and of those that have it only in others. */
interface Sides {
  here: number[];
  elsewhere: number[];
}

const describedCount = ({ fileCount, files }: Par2Set): number => Math.max(fileCount ?? 0, files.length);

function sidesOf(found: { id: number; group_id: number }[], group: number, families: Families): Sides {
  const rootsOf = (some: { id: number }[]): number[] => distinct(some.map(({ id }) => families.get(id)?.id ?? id));
  const here = rootsOf(found.filter(({ group_id }) => group_id === group));
  return { here, elsewhere: rootsOf(found).filter((id) => !here.includes(id)) };
}

const isInBoth = ({ here, elsewhere }: Sides): boolean => here.length > 0 && elsewhere.length > 0;

/** The same for every copy of the par2 file by which a release holds the set. */
function par2FileOf({ id }: SetHolder, families: Families): string | undefined {
  const par2 = families
    .get(id)
    ?.inspections.find(({ release_id, kind, hash }) => release_id === id && kind === 'par2' && hash);
  return par2?.hash?.toString('hex').concat(` ${par2.yenc_size}`);
}

/** Different recovery volumes, each posted alone, are one holder. The same one twice makes two; a repost does not. */
function countHolders({ holders, group }: Par2Evidence, families: Families): number {
  const memberOf = ({ id }: SetHolder): Release | undefined => releaseIn(families, id);
  const postings = oneOfEach(
    holders.filter(({ group_id }) => group_id === group),
    (holder) => `${rootIdOf(holder)} ${memberOf(holder)?.key.toString('hex')}`,
  );
  const [volumes, others] = partition(postings, (holder) => holder.recovery && memberOf(holder)?.files.length === 1);
  const copies = [...groupBy(volumes, (holder) => par2FileOf(holder, families)).values()];
  return others.length + Math.max(0, ...copies.map(({ length }) => length));
}

/** A stated size that the articles belie does not count against a match. */
function isBorneOut({ id, size }: HashMatch, described: Described, families: Families): boolean {
  if (size === described.size) return true;
  return !!families.get(id)?.files.some((file) => file.release.id === id && isDescribedBy(file, described));
}

/**
 * For each described file that has any, the families that have it: those in the anchor's group, else those in others.
 * Other groups do not count where they have a copy of anything that is here, since they then hold another posting.
 */
function matchFiles({ set, group, holders, matches }: Par2Evidence, families: Families): number[][] {
  const byFile = groupBy(matches, ({ file_id }) => file_id.toString('hex'));
  const files = set.files.map((described) => {
    const found = byFile
      .get(described.file_id.toString('hex'))
      ?.filter((match) => isBorneOut(match, described, families));
    return { described, ...sidesOf(found ?? [], group, families) };
  });
  const par2Files = [...groupBy(holders, (holder) => par2FileOf(holder, families)).values()];
  const isRepostedElsewhere =
    files.some((file) => isInBoth(file) && !isSidecar(file.described.name, file.described.size)) ||
    par2Files.some((copies) => isInBoth(sidesOf(copies, group, families)));
  return files
    .map(({ here, elsewhere }) => (here.length > 0 || isRepostedElsewhere ? here : elsewhere))
    .filter(({ length }) => length > 0);
}

interface Payloads {
  join: Family[];
  /** Those that would bring a described file a second time. */
  repeating: Family[];
  /** The holder that came with all the described files and their articles, if one did. */
  whole: Family | undefined;
}

/** A holder's payload need not be hashed, but only one holder's is taken on trust. Then come the matches, largest first. */
function choosePayloads(set: Par2Set, holding: Family[], matched: Family[]): Payloads {
  const trusted = maxBy(
    holding.filter(({ payload }) => payload.length > 0),
    ({ files }) => files.length,
  );
  const inOrder = matched.toSorted((a, b) => b.files.length - a.files.length || postedFrom(a) - postedFrom(b));
  const held = new DescribedFiles(set.files);
  const brought = new Map(
    distinct([...(trusted ? [trusted] : []), ...inOrder]).map((family) => [family, held.admit(family)]),
  );
  const cameWhole =
    trusted?.payload.every(isWhole) &&
    brought.get(trusted) === describedCount(set) &&
    trusted.members.every(({ merged_via }) => merged_via !== 'par2' && merged_via !== 'volumes');
  return {
    join: [...brought.keys()].filter((family) => brought.get(family)),
    repeating: [...brought.keys()].filter((family) => brought.get(family) === null),
    whole: cameWhole ? trusted : undefined,
  };
}

const isByPosterOf = (par2: Family, { members }: Family): boolean =>
  members.some(({ poster }) => poster === par2.root.poster);

/**
 * Whether a par2 that was posted by itself is this upload's. Where there are signs of a repost it has to have come with
 * the files, and an upload that is whole without it takes it only from its own poster.
 */
function isOwnPar2(par2: Family, { join, whole }: Payloads, isReposted: boolean): boolean {
  const cameWith = (payload: Family): boolean =>
    isByPosterOf(par2, payload) && timeBetween(par2, payload) <= PAUSE_SECONDS;
  if (isReposted) return join.some(cameWith);
  return !whole || isByPosterOf(par2, whole);
}

/** What each poster sent without a pause, where that is the set and every one of its files exactly once. */
function wholePostings(evidence: Par2Evidence, families: Families): Par2Evidence[] {
  const { set, holders, matches } = evidence;
  const found = familiesOf([...holders, ...matches].map(idOf), families);
  const postings = [...groupBy(found, ({ root }) => root.poster).values()].flatMap((ofPoster) =>
    splitAtPauses(ofPoster, PAUSE_SECONDS, timesOf),
  );
  const holdersIn = groupBy(holders, ({ id }) => families.get(id));
  const matchesIn = groupBy(matches, ({ id }) => families.get(id));
  const hasEachOnce = (own: Par2Evidence): boolean =>
    own.matches.length >= describedCount(set) &&
    matchFiles(own, families).filter(({ length }) => length === 1).length === describedCount(set);
  return postings
    .map((posting) => ({
      ...evidence,
      holders: posting.flatMap((family) => holdersIn.get(family) ?? []),
      matches: posting.flatMap((family) => matchesIn.get(family) ?? []),
    }))
    .filter(hasEachOnce);
}

function planFiles(evidence: Par2Evidence, families: Families): JoinPlan {
  const { set, anchor, group, holders } = evidence;
  const label = `set ${shortSetId(evidence.setId)}`;
  const [unique, ambiguous] = partition(matchFiles(evidence, families), ({ length }) => length === 1);
  const matched = familiesOf(unique.flat(), families);
  const { here, elsewhere } = sidesOf(holders, group, families);
  const holding = [...familiesOf(here, families), ...matched.filter(({ id }) => elsewhere.includes(id))];
  const payloads = choosePayloads(set, holding, matched);
  const doubts = [
    ...ambiguous.map(([id]) => ({ id: id!, reason: `a file of ${label} matches more than one release` })),
    ...payloads.repeating.map(({ id }) => ({ id, reason: `would bring a file of ${label} twice` })),
  ];
  const isReposted = doubts.length > 0 && doubts.length >= unique.length;
  const par2s = holding.filter((family) => family.payload.length === 0 && isOwnPar2(family, payloads, isReposted));

  const described = describedCount(set);
  const found =
    unique.length > 0 ? `${unique.length} of ${described} files match by hash and size` : 'they all hold it';
  const plan = respectUnmerges({
    join: distinct([...payloads.join, ...par2s]),
    evidence: `${label}: ${found}`,
    apart: doubts,
  });
  if (!plan.join.some((family) => holding.includes(family))) return { ...plan, join: [] };
  const total = sumOf(plan.join, ({ files }) => files.length);
  if (plan.join.length < 2 || total <= maxFiles(described)) return plan;
  return leaveApart(anchor, `${total} files are too many for ${label} of ${described} (limit ${maxFiles(described)})`);
}

export function planPar2(evidence: Par2Evidence, families: Families): JoinPlan {
  const holders = countHolders(evidence, families);
  if (holders > MAX_HOLDERS) {
    const held = `set ${shortSetId(evidence.setId)} is held by ${holders} releases within 48 hours`;
    return leaveApart(evidence.anchor, `${held} (limit ${MAX_HOLDERS})`);
  }
  const isReposted = matchFiles(evidence, families).some(({ length }) => length > 1);
  const plans = (isReposted ? wholePostings(evidence, families) : []).map((own) => planFiles(own, families));
  const plan = plans.find(({ join }) => join.length > 1);
  return plan ? { ...plan, hasMore: true } : planFiles(evidence, families);
}

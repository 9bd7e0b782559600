import { anyOf } from '../db/bulk.ts';
import { loadGroupNames } from '../db/groups.ts';
import { describeClass } from '../db/pending-class.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import type { ClimbState, Verdict } from '../db/tables/learning.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import type { TargetKind } from '../db/tables/probes.ts';
import { loadClasses } from '../learning/records.ts';
import { distinct, idOf, largestOf } from '../lists.ts';
import { loadMerges } from '../merge/unmerge.ts';
import { assess } from '../releases/assess.ts';
import { type Block, loadBlocks } from '../releases/blocks.ts';
import {
  climbOf,
  type Family,
  hasArticles,
  type KnownFile,
  postedBytes,
  postedFrom,
  postedUntil,
} from '../releases/family.ts';
import { loadFamilies } from '../releases/load.ts';
import { isRejected, namesOf, type Naming } from '../releases/naming.ts';
import type { PostedFile } from '../releases/posted-file.ts';
import { groupsOf } from '../releases/release.ts';
import type { Span } from '../releases/spans.ts';

export interface FileFacts {
  name: string | null;
  subject: string;
  bytes: number;
  parts: number;
  missing: Span[];
}

export interface ProbeFacts extends Pick<Row<'inspections'>, 'part' | 'bytes' | 'outcome' | 'kind' | 'encrypted'> {
  at: Date;
  target: TargetKind;
  file: string | null;
  setId: string | null;
  largestListed: string | null;
}

export interface ClimbFacts {
  state: ClimbState;
  klass: { id: number; description: string; verdict: Verdict; climbs: number; names: number } | null;
}

/** All that is known of one release. Post times are Unix seconds. */
export interface Story {
  id: number;
  name: string | null;
  /** That of its largest file. */
  subject: string;
  hidden: Hidden | null;
  listedAt: Date | null;
  block: Block | null;
  /** Whether an NZB can be made of it. */
  hasArticles: boolean;
  encrypted: boolean;
  bytes: number;
  parts: number;
  expectedParts: number;
  postedFrom: number;
  postedUntil: number;
  groups: string[];
  posters: string[];
  names: (Naming & { standing: 'used' | 'weaker' | 'rejected' })[];
  files: FileFacts[];
  climb: ClimbFacts | null;
  nextTarget: TargetKind | null;
  probes: ProbeFacts[];
  merges: { id: number; at: Date; undoneAt: Date | null; via: MergeRule; evidence: string; releases: number[] }[];
  failures: { task: string; at: Date; attempts: number; setAside: boolean; error: string }[];
}

function missingParts({ seen, parts }: PostedFile): Span[] {
  const ends = [0, ...seen.map(([, to]) => to)];
  return ends
    .map((end, index): Span => [end + 1, Math.min(parts, (seen[index]?.[0] ?? Infinity) - 1)])
    .filter(([from, to]) => from <= to);
}

function fileFacts({ name, posted }: KnownFile): FileFacts {
  return { name, subject: posted.subject, bytes: posted.bytes, parts: posted.parts, missing: missingParts(posted) };
}

function probesOf({ name: file, inspections }: KnownFile): ProbeFacts[] {
  return inspections.map(({ probed_at: at, target, part, bytes, outcome, kind, encrypted, set_id, listing }) => {
    const [setId, largestListed] = [set_id?.toString('hex') ?? null, listing?.largest[0]?.name ?? null];
    return { at, target, file, part, bytes, outcome, kind, encrypted, setId, largestListed };
  });
}

function judgedNames(family: Family): Story['names'] {
  const names = namesOf(family);
  const used = names.find((naming) => !isRejected(family, naming));
  return names.map((naming) => {
    if (naming === used) return { ...naming, standing: 'used' };
    return { ...naming, standing: isRejected(family, naming) ? 'rejected' : 'weaker' };
  });
}

async function climbFacts(db: Db, family: Family): Promise<ClimbFacts | null> {
  const climb = climbOf(family);
  if (!climb) return null;
  const { state, klass: id } = climb;
  if (id === null) return { state, klass: null };
  const record = (await loadClasses(db)).find(({ klass }) => klass === id);
  const { verdict = 'unexplored', climbs = 0, names = 0 } = record ?? {};
  return { state, klass: { id, description: describeClass(id), verdict, climbs, names } };
}

async function historyOf(db: Db, family: Family): Promise<Pick<Story, 'probes' | 'merges' | 'failures'>> {
  const ids = family.members.map(idOf);
  const failures = await db.selectFrom('failures').selectAll().where('release_id', '=', anyOf(ids)).execute();
  return {
    probes: family.files.flatMap(probesOf),
    merges: (await loadMerges(db, ids)).reverse().map(({ id, merged_at, undone_at, via, evidence, moved }) => {
      return { id, at: merged_at, undoneAt: undone_at, via, evidence, releases: moved.flat() };
    }),
    failures: failures.map(({ task, failed_at, attempts, retry_at, error }) => {
      return { task, at: failed_at, attempts, setAside: retry_at === null, error };
    }),
  };
}

/** The story of the release that goes, or once went, by this id. */
export async function loadStory(db: Db, id: number): Promise<Story | null> {
  const [family] = await loadFamilies(db, [id]);
  if (!family) return null;
  const { members, files } = family;
  const { names, hidden, block, encrypted, completeness, target } = assess(family, await loadBlocks(db));
  const groupNames = await loadGroupNames(db);
  return {
    id: family.id,
    name: names[0]?.name ?? null,
    subject: largestOf(files)!.posted.subject,
    hidden,
    listedAt: family.entry?.listed_at ?? null,
    block: block ?? null,
    hasArticles: hasArticles(family),
    encrypted,
    bytes: postedBytes(family),
    parts: completeness.parts,
    expectedParts: completeness.expected,
    postedFrom: postedFrom(family),
    postedUntil: postedUntil(family),
    groups: distinct(members.flatMap(groupsOf)).flatMap((group) => groupNames.get(group) ?? []),
    posters: distinct(members.map(({ poster }) => poster)),
    names: judgedNames(family),
    files: files.map(fileFacts),
    climb: await climbFacts(db, family),
    nextTarget: target?.kind ?? null,
    ...(await historyOf(db, family)),
  };
}

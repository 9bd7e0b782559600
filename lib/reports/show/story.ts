import { describeStretch } from '../../assemble/fate.ts';
import { currentId } from '../../catalog/current-id.ts';
import { groupNamer } from '../../catalog/group-names.ts';
import { anyOf } from '../../db/bulk.ts';
import { describeClass } from '../../db/pending-class.ts';
import type { Db } from '../../db/schema.ts';
import type { Hidden } from '../../db/tables/facts.ts';
import type { ClimbState, Verdict } from '../../db/tables/learning.ts';
import type { MergeRule } from '../../db/tables/merges.ts';
import type { TargetKind } from '../../db/tables/probes.ts';
import { IS_SET_ASIDE } from '../../jobs/failures.ts';
import { loadClasses } from '../../learning/records.ts';
import { distinct, idOf, largestOf } from '../../lists.ts';
import { loadMerges } from '../../merge/unmerge.ts';
import { assess } from '../../releases/assess.ts';
import { type Block, loadBlocks } from '../../releases/blocks.ts';
import type { CheckRecord } from '../../releases/checks.ts';
import type { Claim } from '../../releases/claims.ts';
import { climbOf, type Family, hasArticles, postedBytes, postedFrom, postedUntil } from '../../releases/family.ts';
import { loadFamilies } from '../../releases/load.ts';
import { isRejected, namesOf, type Naming } from '../../releases/naming.ts';
import { groupsOf } from '../../releases/release.ts';
import { type Repair, repairOf } from '../../releases/repair.ts';
import { isStretch } from '../../releases/stretch.ts';
import { categoryName } from '../../titles/categories.ts';
import {
  type ContentFacts,
  contentsOf,
  fileFacts,
  type FileFacts,
  type ProbeFacts,
  probesOf,
  shownSubject,
} from './files.ts';

export interface ClimbFacts {
  state: ClimbState;
  klass: { id: number; description: string; verdict: Verdict; climbs: number; names: number } | null;
}

/** What somebody has said of it. The password itself is left out. */
export interface ClaimFacts extends Pick<Claim, 'source' | 'evidence' | 'name' | 'category' | 'listed'> {
  at: Date;
  givesPassword: boolean;
}

export interface CheckFacts extends Pick<CheckRecord, 'asked' | 'missing' | 'gone'> {
  at: Date;
  /** The postings that were passed over for a repost. */
  dead: number[];
}

/** All that is known of one release. Post times are Unix seconds. */
export interface Story {
  id: number;
  name: string | null;
  /** What became of it, if it is a stretch of shreds and no upload. It then has no files, names or posters. */
  stretch: string | null;
  /** That of its largest file. */
  subject: string;
  hidden: Hidden | null;
  listedAt: Date | null;
  block: Block | null;
  /** Whether an NZB can be made of it. */
  hasArticles: boolean;
  encrypted: boolean;
  isKnownOpen: boolean;
  hasPassword: boolean;
  category: string | null;
  /** It came from an NZB, and not from scanned headers. */
  imported: boolean;
  claims: ClaimFacts[];
  contents: ContentFacts[];
  check: CheckFacts | null;
  repair: Repair;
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

function claimFacts({ source, evidence, made_at: at, name, category, listed, password }: Claim): ClaimFacts {
  return { source, evidence, at, name, category, listed, givesPassword: password !== null };
}

function checkFacts({ check }: Family): CheckFacts | null {
  if (!check?.checked_at) return null;
  const { checked_at: at, asked, missing, gone, dead } = check;
  return { at, asked, missing, gone, dead };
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
  const failures = await db
    .selectFrom('failures')
    .select(['task', 'failed_at as at', 'attempts', IS_SET_ASIDE.$castTo<boolean>().as('setAside'), 'error'])
    .where('release_id', '=', anyOf(ids))
    .execute();
  return {
    probes: family.files.flatMap(probesOf),
    merges: (await loadMerges(db, ids)).reverse().map(({ id, merged_at, undone_at, via, evidence, moved }) => {
      return { id, at: merged_at, undoneAt: undone_at, via, evidence, releases: moved.flat() };
    }),
    failures,
  };
}

/** The story of the release that goes, or once went, by this id. */
export async function loadStory(db: Db, id: number): Promise<Story | null> {
  const [family] = await loadFamilies(db, [await currentId(db, id)]);
  if (!family) return null;
  const { members, files } = family;
  const groupIds = members.flatMap(groupsOf);
  const stretch = isStretch(family.root) ? describeStretch(family) : null;
  const assessment = assess(family, await loadBlocks(db));
  const { names, hidden, block, encrypted, completeness, target } = assessment;
  return {
    id: family.id,
    name: names[0]?.name ?? null,
    stretch,
    subject: stretch ? '' : shownSubject(largestOf(files)!.posted),
    hidden,
    listedAt: family.entry?.listed_at ?? null,
    block: block ?? null,
    hasArticles: hasArticles(family),
    encrypted,
    isKnownOpen: assessment.isKnownOpen,
    hasPassword: assessment.password !== null,
    category: family.entry ? categoryName(family.entry.category) : null,
    imported: family.root.imported,
    claims: family.claims.map(claimFacts),
    contents: contentsOf(files),
    check: checkFacts(family),
    repair: repairOf(family, completeness.absent),
    bytes: postedBytes(family),
    parts: completeness.parts,
    expectedParts: completeness.expected,
    postedFrom: postedFrom(family),
    postedUntil: postedUntil(family),
    groups: (await groupNamer(db, groupIds))(groupIds),
    posters: stretch ? [] : distinct(members.map(({ poster }) => poster)),
    names: stretch ? [] : judgedNames(family),
    files: stretch ? [] : files.map(fileFacts),
    climb: await climbFacts(db, family),
    nextTarget: target?.kind ?? null,
    ...(await historyOf(db, family)),
  };
}

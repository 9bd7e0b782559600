import { type Hidden, HIDDEN_REASONS, type NameSource } from '../db/tables/facts.ts';
import { partition } from '../lists.ts';
import { type Block, blocksFamily } from './blocks.ts';
import { claimed, isFromStranger, isWithdrawn, rankOf } from './claims.ts';
import { type Completeness, completenessOf } from './completeness.ts';
import { isEncrypted, isKnownOpen } from './encryption.ts';
import type { Family } from './family.ts';
import { type Need, nextTarget } from './ladder.ts';
import { isRejected, namesOf, type Naming } from './naming.ts';
import { hasSay } from './naming-subjects.ts';
import { posesAsVideo } from './programs.ts';
import { isRepairable, repairOf } from './repair.ts';
import { isStretch } from './stretch.ts';
import type { Target } from './target.ts';

/** What not even the operator can list: there is no NZB, or no name for it. */
const BEYOND_A_WORD: readonly Hidden[] = ['unsettled', 'unnamed', 'unread'];

/** All that follows from what is known of a family. */
export interface Assessment {
  /** Its names that are not rejected, strongest first. */
  names: Naming[];
  completeness: Completeness;
  encrypted: boolean;
  /** Probes or the files' names show that it needs no password. */
  isKnownOpen: boolean;
  password: string | null;
  block: Block | undefined;
  /** It belongs in the catalog, not among the pending. */
  catalogued: boolean;
  /** The first reason why it is not listed. */
  hidden: Hidden | null;
  need: Need;
  target: Target | null;
}

export interface Assessed {
  family: Family;
  assessment: Assessment;
}

/** Names that what is inside the posts would outrank. */
const WEAK: NameSource[] = ['spot', 'nzb', 'label'];

function needOf(family: Family, names: Naming[]): Need {
  if (names.some(({ source }) => source === 'subject')) return 'evidence';
  if (family.root.imported && names.length === 0) return 'name';
  // A par2 index is small, and shows whether a stranger's NZB is whole and is what it claims to be.
  if (family.root.imported) return isOnStrangersWord(family) ? 'par2' : 'check';
  if (names.every(({ source }) => WEAK.includes(source))) return 'name';
  return rankOf(names[0]!.source) > rankOf('par2') ? 'par2' : 'check';
}

/** A stranger's password comes last, and is not passed on with a release that needs none. */
function passwordOf(family: Family, isOpen: boolean): string | null {
  const [ofStrangers, trusted] = partition(family.claims, isFromStranger);
  const inSubject = family.files.find(({ release, posted }) => posted.about.password && hasSay(family, release));
  return (
    claimed(trusted, 'password') ??
    inSubject?.posted.about.password ??
    (isOpen ? null : claimed(ofStrangers, 'password'))
  );
}

/** Only a stranger's NZB says that its articles exist. */
function isOnStrangersWord({ payload, claims }: Family): boolean {
  return (
    payload.some(({ release }) => release.imported) &&
    claims.some(isFromStranger) &&
    !claims.some(({ source }) => source === 'import')
  );
}

/**
 * It is to be listed only once a probe has looked into its archive. What is listed stays so meanwhile, and neither a
 * file with a video's name nor an NZB that the operator has imported is kept waiting.
 */
function awaitsLook(family: Family): boolean {
  const { entry, root, claims } = family;
  if (entry?.hidden === null || claims.some(({ source }) => source === 'import')) return false;
  if (root.imported && !isOnStrangersWord(family)) return false;
  const look = nextTarget(family, 'check');
  return look !== null && look.kind !== 'lone';
}

/** It had its chunks from the start, though neither subjects nor an NZB made it. Unnamed, it waits and expires. */
const isYetToBeNamed = ({ entry, root }: Family): boolean =>
  !entry && !root.imported && root.ranges.every(([, , numbers]) => numbers.length === 0);

/** The part of an assessment that says what to probe next, and why. */
export function nextProbe(family: Family, blocks: Block[]): Pick<Assessment, 'names' | 'block' | 'need' | 'target'> {
  const names = isStretch(family.root) ? [] : namesOf(family).filter((naming) => !isRejected(family, naming));
  const block = blocks.find((rule) => blocksFamily(rule, family, names[0]?.name));
  const need = needOf(family, names);
  return { names, block, need, target: block ? null : nextTarget(family, need) };
}

export function assess(family: Family, blocks: Block[]): Assessment {
  const { names, block, need, target } = nextProbe(family, blocks);
  const completeness = completenessOf(family);
  const encrypted = isEncrypted(family);
  const isRead = family.members.every(({ chunked }) => chunked);
  // Most releases have neither a name nor a probe, and then nobody asks.
  const isOpen = names.length + family.inspections.length > 0 && !encrypted && isKnownOpen(family);
  const password = passwordOf(family, isOpen);
  const isWanted = claimed(family.claims, 'listed');
  const reasons: Record<Hidden, () => boolean> = {
    'by-hand': () => isWanted === false,
    blocked: () => block !== undefined,
    withdrawn: () =>
      family.root.imported && isOnStrangersWord(family) && family.claims.filter(isFromStranger).every(isWithdrawn),
    unsettled: () => !family.settled,
    unnamed: () => names.length === 0,
    unread: () => !isRead,
    'no-payload': () => family.payload.length === 0,
    program: () => posesAsVideo(family, names[0]!.name),
    encrypted: () => encrypted && password === null,
    incomplete: () => !isRepairable(repairOf(family, completeness.absent)),
    gone: () => family.check?.gone ?? false,
    unchecked: () => !family.check?.checked_at && isOnStrangersWord(family),
    unopened: () => password === null && awaitsLook(family),
  };
  return {
    names,
    completeness,
    encrypted,
    isKnownOpen: isOpen,
    password,
    block,
    catalogued: names.length > 0 || (isRead && !isYetToBeNamed(family)),
    hidden: (isWanted ? BEYOND_A_WORD : HIDDEN_REASONS).find((reason) => reasons[reason]()) ?? null,
    need,
    target,
  };
}

import type { Hidden } from '../db/schema.ts';
import { type Block, blocksRelease } from './blocks.ts';
import { type Completeness, completenessOf } from './completeness.ts';
import type { Family } from './family.ts';
import { type Need, nextTarget, type Target } from './ladder.ts';
import { isRejected, namesOf, type Naming } from './naming.ts';

/** Par2 recovery data commonly makes up for this much. */
export const MIN_COMPLETENESS = 0.95;

/** All that follows from what is known of a family. */
export interface Assessment {
  /** Its names that are not rejected, strongest first. */
  names: Naming[];
  completeness: Completeness;
  encrypted: boolean;
  block: Block | undefined;
  /** It belongs in the catalog, not among the pending. */
  catalogued: boolean;
  /** The first reason why it is not listed. */
  hidden: Hidden | null;
  need: Need;
  target: Target | null;
}

function needOf(names: Naming[]): Need {
  if (names.some(({ source }) => source === 'subject')) return 'evidence';
  return names.length > 0 ? 'check' : 'name';
}

export function assess(family: Family, blocks: Block[]): Assessment {
  const names = namesOf(family).filter((naming) => !isRejected(family, naming));
  const completeness = completenessOf(family);
  const encrypted = family.inspections.some((found) => found.encrypted === 'data' || found.encrypted === 'headers');
  const block = blocks.find((rule) => family.members.some((member) => blocksRelease(rule, member)));
  const isRead = family.members.every(({ chunked }) => chunked);
  const reasons: [Hidden, boolean][] = [
    ['blocked', block !== undefined],
    ['unsettled', !family.settled],
    ['unnamed', names.length === 0],
    ['unread', !isRead],
    ['no-payload', family.payload.length === 0],
    ['encrypted', encrypted],
    ['incomplete', completeness.parts < MIN_COMPLETENESS * completeness.expected],
  ];
  const need = needOf(names);
  return {
    names,
    completeness,
    encrypted,
    block,
    catalogued: names.length > 0 || isRead,
    hidden: reasons.find(([, applies]) => applies)?.[0] ?? null,
    need,
    target: block ? null : nextTarget(family, need),
  };
}

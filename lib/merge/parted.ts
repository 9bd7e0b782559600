import { distinct, groupBy } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import type { JoinPlan } from './rule.ts';

/** An unmerge leaves its mark on every member, and no rule joins two families that bear the same one. */
const marksOf = ({ members }: Family): number[] => distinct(members.flatMap(({ kept_apart }) => kept_apart ?? []));

/** Whether the operator has taken these two apart. */
export function wereParted(a: Family, b: Family): boolean {
  return marksOf(a).some((mark) => marksOf(b).includes(mark));
}

/**
 * Takes out of a plan what the operator has unmerged. Of the parts of one unmerge, the one with the most files stays
 * in, since that is what is left of the upload and a late file belongs to it. With a tie, nothing is joined.
 */
export function respectUnmerges(plan: JoinPlan): JoinPlan {
  const marked = plan.join.flatMap((family) => marksOf(family).map((mark) => ({ mark, family })));
  const parted = new Set<Family>();
  let isTied = false;
  for (const bearers of groupBy(marked, ({ mark }) => mark).values()) {
    const [largest, ...rest] = bearers.map(({ family }) => family).sort((a, b) => b.files.length - a.files.length);
    for (const family of rest) parted.add(family);
    isTied ||= rest[0]?.files.length === largest!.files.length;
  }
  return {
    ...plan,
    join: isTied ? [] : plan.join.filter((family) => !parted.has(family)),
    apart: [...plan.apart, ...[...parted].map(({ id }) => ({ id, reason: 'was unmerged by hand' }))],
  };
}

import { distinct, idOf, maxBy, sumOf } from '../lists.ts';
import { type Family, postedFrom, postedUntil } from '../releases/family.ts';
import { type Par2Set, shortSetId } from '../releases/sets.ts';
import { MINUTE } from '../units.ts';
import { DescribedFiles } from './described.ts';
import { familiesOf, leaveApart, type Plan } from './rule.ts';

/** More holders than this, and the set is a fixture that a tool posts with everything. */
const MAX_HOLDERS = 4;
/** An upload has its set's files, recovery volumes and a few sidecars. More than this is several uploads. */
const maxFiles = (described: number): number => 3 * described + 10;
/** Where the files are posted twice, a par2 is taken for this posting's only if it came this close, from its poster. */
const SAME_POSTING_SECONDS = 10 * MINUTE;

/** What lies in one group within 48 hours of the anchor. */
export interface Par2Evidence {
  setId: string;
  set: Par2Set;
  anchor: number;
  holders: { id: number; recovery: boolean }[];
  /** For each described file that has any, up to two releases with a file of its hash and size. */
  matches: number[][];
}

const filesOf = (id: number, families: Map<number, Family>): Family['files'] =>
  families.get(id)?.files.filter(({ release }) => release.id === id) ?? [];

/** Different recovery volumes, each posted alone, are one holder. The same one twice makes two. */
function countHolders({ holders }: Par2Evidence, families: Map<number, Family>): number {
  const copies = new Map<string, number>();
  let others = 0;
  for (const { id, recovery } of holders) {
    const [file, another] = filesOf(id, families);
    const volume = recovery && !another ? `${file?.start?.hash?.toString('hex')} ${file?.start?.yenc_size}` : null;
    if (volume === null) others++;
    else copies.set(volume, (copies.get(volume) ?? 0) + 1);
  }
  return others + Math.max(0, ...copies.values());
}

function cameWith(par2: Family, payload: Family): boolean {
  const gap = Math.max(postedFrom(par2) - postedUntil(payload), postedFrom(payload) - postedUntil(par2));
  return gap <= SAME_POSTING_SECONDS && payload.members.some(({ poster }) => poster === par2.root.poster);
}

export function planPar2(evidence: Par2Evidence, families: Map<number, Family>): Plan {
  const { set, anchor, holders, matches } = evidence;
  const label = `set ${shortSetId(evidence.setId)}`;
  const described = Math.max(set.fileCount ?? 0, set.files.length);
  const holderCount = countHolders(evidence, families);
  if (holderCount > MAX_HOLDERS)
    return leaveApart(anchor, `${label} is held by ${holderCount} releases nearby (limit ${MAX_HOLDERS})`);

  const unique = matches.filter((ids) => ids.length === 1).flat();
  const apart = matches
    .filter((ids) => ids.length > 1)
    .map(([id]) => ({ id: id!, reason: `a file of ${label} matches more than one release` }));
  const holding = familiesOf(holders.map(idOf), families);
  // A holder's payload need not be hashed, but then only one holder's is taken on trust.
  const trusted = maxBy(
    holding.filter(({ payload }) => payload.length > 0),
    ({ files }) => files.length,
  );
  const matched = familiesOf(unique, families).sort(
    (a, b) => b.files.length - a.files.length || postedFrom(a) - postedFrom(b),
  );

  const held = new DescribedFiles(set.files);
  const join: Family[] = [];
  let isWholeAlone = false;
  for (const family of distinct([...(trusted ? [trusted] : []), ...matched])) {
    const brought = held.admit(family);
    if (brought === null) apart.push({ id: family.id, reason: `would bring a file of ${label} twice` });
    if (brought) join.push(family);
    if (family === trusted)
      isWholeAlone = brought === described && family.members.every(({ merged_via }) => merged_via !== 'par2');
  }

  // A par2 posted by itself could as well belong to a repost, where there are signs of one.
  const isReposted = apart.length > 0 && apart.length >= unique.length;
  const isOwn = (par2: Family): boolean =>
    isReposted
      ? join.some((payload) => cameWith(par2, payload))
      : !isWholeAlone || trusted!.members.some(({ poster }) => poster === par2.root.poster);
  join.push(...holding.filter((family) => family.payload.length === 0 && !join.includes(family) && isOwn(family)));

  if (!join.some((family) => holding.includes(family))) return { join: [], evidence: '', apart };
  const total = sumOf(join, ({ files }) => files.length);
  if (join.length > 1 && total > maxFiles(described)) {
    return leaveApart(
      anchor,
      `${total} files are too many for ${label} of ${described} (limit ${maxFiles(described)})`,
    );
  }
  const found =
    unique.length > 0 ? `${unique.length} of ${described} files match by hash and size` : 'they all hold it';
  return { join, evidence: `${label}: ${found}`, apart };
}

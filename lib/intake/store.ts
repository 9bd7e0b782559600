import { insertRows, KEEP_EXISTING, updateRows, upsertRows } from '../db/bulk.ts';
import { type Group, loadGroups } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import type { NzbFile } from '../formats/nzb.ts';
import { distinct, getOrSet, maxBy, partition, sumOf } from '../lists.ts';
import type { Claim } from '../releases/claims.ts';
import { Draft, foundFile, keyOf, saveDrafts } from '../releases/draft.ts';
import type { Family } from '../releases/family.ts';
import { hashKey } from '../releases/release.ts';

/** A file is crossposted to a few groups. An NZB that names more than this is there to fill the table of groups. */
const MAX_GROUPS = 50;

const groupNamesIn = (files: NzbFile[]): string[] =>
  distinct(files.flatMap(({ groups }) => groups)).slice(0, MAX_GROUPS);

/** A group that is not known gets a row, but is not scanned. */
async function recordGroups(trx: Db, names: string[]): Promise<Map<string, Group>> {
  const byName = async (): Promise<Map<string, Group>> =>
    new Map((await loadGroups(trx)).map((group) => [group.name, group]));
  const known = await byName();
  const unknown = distinct(names).filter((name) => !known.has(name));
  if (unknown.length === 0) return known;
  await insertRows(
    trx,
    'newsgroups',
    unknown.sort().map((name) => ({ name })),
    KEEP_EXISTING,
  );
  return byName();
}

/**
 * A release for each key that the files' subjects give, the large ones first. It is stored under another key, so that no
 * scan adds to it: only Message-IDs can tell its own posts from a look-alike's.
 */
function draftsOf(files: NzbFile[], groups: Map<string, Group>): Draft[] {
  const drafts = new Map<string, Draft>();
  for (const file of files) {
    const found = foundFile(file);
    const columns = { key: hashKey(`nzb ${file.segments[0]!.messageId}`), chunked: true, imported: true };
    const draft = getOrSet(drafts, keyOf(found).toString('hex'), Draft.start(found, columns));
    draft.take(found);
    for (const group of file.groups.flatMap((name) => groups.get(name) ?? [])) draft.seenIn(group);
  }
  const bytesOf = ({ release }: Draft): number => sumOf(release.files, ({ bytes }) => bytes);
  // Where names tell nothing, probes take the first file for the archive's start, so the order is kept.
  const all = [...drafts.values()];
  const most = bytesOf(maxBy(all, bytesOf)!);
  return partition(all, (draft) => bytesOf(draft) >= most / 2).flat();
}

/** Stores each list of files as a family, or as further members of `home`. Returns the families' ids. */
export async function storeFiles(trx: Db, lists: NzbFile[][], home?: Family): Promise<number[]> {
  const groups = await recordGroups(trx, lists.flatMap(groupNamesIn));
  const families = lists.map((files) => draftsOf(files, groups));
  await saveDrafts(trx, families.flat());
  const roots = families.map((drafts) => home?.id ?? drafts[0]!.release.id);
  const ties = families.flatMap((drafts, index) =>
    drafts.map(({ release }) => ({
      id: release.id,
      merged_into: roots[index]!,
      merged_via: home ? ('nzb' as const) : null,
    })),
  );
  await updateRows(
    trx,
    'releases',
    'id',
    ties.filter(({ id, merged_into }) => id !== merged_into),
  );
  return roots;
}

/** What was said before stands, but a later password may correct an earlier. */
function combine(old: Claim, fresh: Claim): Claim {
  return {
    ...old,
    name: old.name ?? fresh.name,
    category: old.category ?? fresh.category,
    listed: old.listed ?? fresh.listed,
    password: fresh.password ?? old.password,
  };
}

/** Adds claims to those that a release has. Returns whether any of them gives a new password. */
export async function addClaims(trx: Db, { id, claims, files }: Family, added: Claim[]): Promise<boolean> {
  const keyOfClaim = ({ source, evidence }: Claim): string => `${source} ${evidence}`;
  const known = new Map(claims.toReversed().map((claim) => [keyOfClaim(claim), claim]));
  const changed = new Map<string, Claim>();
  // A twin's name rests on a hash, which does not come along.
  for (const fresh of added.filter(({ source }) => source !== 'twin')) {
    const old = changed.get(keyOfClaim(fresh)) ?? known.get(keyOfClaim(fresh));
    changed.set(keyOfClaim(fresh), old ? combine(old, fresh) : { ...fresh, release_id: id });
  }
  await upsertRows(trx, 'claims', ['release_id', 'source', 'evidence'], [...changed.values()]);
  const passwords = new Set([...claims, ...files.map(({ posted }) => posted.about)].map(({ password }) => password));
  return added.some(({ password }) => password !== null && !passwords.has(password));
}

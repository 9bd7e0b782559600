import { sql } from 'kysely';
import { among } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Job } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import { distinct, partition, releaseIdOf, sumOf } from '../lists.ts';
import { type Claim, type ClaimKey, dropClaims, saveClaims } from '../releases/claims.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { byMember, lockFamilies } from '../releases/load.ts';
import { isAboutLargest } from '../releases/naming.ts';

/** A hash that more files than this share is a test pattern or a common header, and says nothing. */
const MAX_SHARING = 50;
/** Likewise for the holders of sets that describe it, where an upload has a row for each recovery volume and group. */
const MAX_DESCRIBING = 10 * MAX_SHARING;
/** A release takes a name only if it has this much of what the name stands for: one volume is not the upload. */
const SAME_PAYLOAD = 0.75;

/** All that is stored about one hash and size. */
interface Sharing {
  hash: Buffer;
  size: number;
  /** The releases in which it is hashed. */
  hashed: number[];
  /** The named catalog releases that have it, hashed or described. */
  holders: { id: number; name: string; bytes: number }[];
  /** The releases that have a name by it now. */
  twins: number[];
  isCommon: boolean;
}

const squeezed = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** The name that a hash lends to one file's release: only for its largest file, and while all other holders agree. */
function twinName({ holders, isCommon }: Sharing, family: Family, file: KnownFile): string | null {
  const others = holders.filter((holder) => holder.id !== family.id).sort((a, b) => (a.name < b.name ? -1 : 1));
  const [first] = others;
  if (isCommon || !first || !isAboutLargest(family, file)) return null;
  if (others.some(({ name }) => squeezed(name) !== squeezed(first.name))) return null;
  const bytes = sumOf(family.payload, ({ size }) => size);
  return others.some((holder) => bytes >= SAME_PAYLOAD * holder.bytes) ? first.name : null;
}

/**
 * The hashes of these releases' families, probed or described, that lend a name or could. `offset 0` keeps the planner
 * from starting at the inspections, which have no index by hash.
 */
async function sharedHashes(db: Db, seeds: number[]): Promise<Sharing[]> {
  const { rows } = await sql<Sharing>`
    with members as (
      select id from releases where ${among('id', seeds)} union select id from releases where ${among('merged_into', seeds)}
    ), prints as (
      select hash, size from members join file_hashes on release_id = id
      union select hash, size from members join par2_sets on release_id = id join par2_files using (set_id)
    ), probed as materialized (
      select hash, size, array(
        select release_id from file_hashes where hash = prints.hash and size = prints.size limit ${MAX_SHARING + 1}) as probed_ids
      from prints
    ), held as materialized (
      select hash, size, probed_ids, array(
        select holder.release_id from par2_files as described,
          lateral (select release_id from par2_sets where set_id = described.set_id limit ${MAX_SHARING}) as holder
        where described.hash = probed.hash and described.size = probed.size limit ${MAX_DESCRIBING}) as describing_ids
      from probed where probed_ids <> '{}'
    ), named as materialized (
      select hash, size, probed_ids,
        cardinality(probed_ids) > ${MAX_SHARING} or cardinality(describing_ids) >= ${MAX_DESCRIBING} as "isCommon",
        (select coalesce(jsonb_agg(distinct jsonb_build_object('id', release_id, 'name', name, 'bytes', payload_bytes)), '[]')
         from releases join catalog on release_id = coalesce(merged_into, id)
         where id = any(probed_ids || describing_ids) and name_source <> 'twin') as holders,
        (select coalesce(jsonb_agg(id), '[]') from (select release_id as id from claims where evidence = encode(held.hash, 'hex') and evidence <> '') as lent where exists (
          select from inspections where release_id = id and hash = held.hash and yenc_size = held.size offset 0)) as twins
      from held)
    select hash, size, to_jsonb(probed_ids) as hashed, holders, twins, "isCommon" from named
    where twins <> '[]' or not "isCommon" and exists (
      select from releases, jsonb_array_elements(holders) as holder
      where id = any(probed_ids) and coalesce(merged_into, id) <> (holder ->> 'id')::bigint)`.execute(db);
  return rows;
}

type Loan = ClaimKey & Pick<Claim, 'name'>;

/** What a hash now lends to one member of a family, if that has changed. */
function changedLoan(sharing: Sharing, family: Family | undefined, id: number): Loan[] {
  const { hash, size } = sharing;
  // Its inspections tell which file has the hash: unlike its rows in `file_hashes`, they outlive a prune.
  const file = family?.files.find(
    ({ release, start }) => release.id === id && start?.hash?.equals(hash) && start.yenc_size === size,
  );
  // A name that another of its files has lent stands or falls with that file's hash.
  const evidence = hash.toString('hex');
  const lent = family?.claims.find(({ release_id, source }) => release_id === id && source === 'twin');
  if (!family || !file || (lent && lent.evidence !== evidence)) return [];
  const name = twinName(sharing, family, file);
  return name === (lent?.name ?? null) ? [] : [{ release_id: id, source: 'twin', evidence, name }];
}

async function lend(job: Job, sharing: Sharing): Promise<void> {
  const changes = await inBatch(job, async (batch) => {
    const ids = distinct([...sharing.hashed, ...sharing.twins]);
    const families = byMember(await lockFamilies(batch.trx, ids));
    const changed = ids.flatMap((id) => changedLoan(sharing, families.get(id), id));
    const [withdrawn, lent] = partition(changed, ({ name }) => name === null);
    await dropClaims(batch.trx, withdrawn);
    await saveClaims(batch.trx, lent);
    await refreshReleases(batch, changed.map(releaseIdOf));
    return changed;
  });
  for (const { release_id: id, name } of changes) {
    job.count(name ? 'twins named' : 'twins withdrawn');
    job.note({
      text: `twin     ${id}  ${name ?? 'loses its name: the holders of its hash no longer agree'}`,
      via: 'twin',
      release: id,
      name,
    });
  }
}

/** Names releases after the named ones that have the same file, and withdraws such names that no longer hold. */
export async function judgeTwins(job: Job, seeds: number[]): Promise<void> {
  for (const sharing of await sharedHashes(job.db, seeds)) await lend(job, sharing);
}

import type { NameSource } from '../db/tables/facts.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Job } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import { distinct, idOf, partition, releaseIdOf, sumOf } from '../lists.ts';
import { type Claim, type ClaimKey, dropClaims, saveClaims } from '../releases/claims.ts';
import type { Family } from '../releases/family.ts';
import { byMember, lockFamilies } from '../releases/load.ts';
import { isAboutLargest } from '../releases/naming.ts';
import { oneOfEach, rootIdOf } from './rule.ts';
import { loadSharings, type Sharing, type TwinHolder } from './twin-evidence.ts';

/** A release takes a name only if it has this much of what the name stands for: one volume is not the upload. */
const SAME_PAYLOAD = 0.75;
/** These names are too weak to be lent, or to contradict one that is. */
const NOT_LENT: (NameSource | null)[] = ['twin', 'label', 'spot', 'nzb'];
/** One transaction judges this many files, each of which may lock fifty releases. */
const FILES_AT_ONCE = 50;

type Loan = ClaimKey & Pick<Claim, 'name'>;

const squeezed = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** The holders, other than the family itself, whose word counts. One may have lost its name. */
function lendersTo(rootId: number, { holders }: Sharing): TwinHolder[] {
  return holders.filter(({ release_id, name_source }) => release_id !== rootId && !NOT_LENT.includes(name_source));
}

/** The name that the lenders agree on, if the family has enough of what it stands for. */
function agreedName(lenders: TwinHolder[], { payload }: Family): string | null {
  const names = lenders.flatMap(({ name }) => name ?? []).sort();
  const bytes = sumOf(payload, ({ size }) => size);
  const isEnough = lenders.some(
    ({ name, payload_bytes }) => name !== null && payload_bytes > 0 && bytes >= SAME_PAYLOAD * payload_bytes,
  );
  return isEnough && distinct(names.map(squeezed)).length === 1 ? names[0]! : null;
}

/** What a hash now lends to one member of a family, if that has changed. A null name is withdrawn. */
function changedLoan(sharing: Sharing, family: Family | undefined, id: number): Loan[] {
  const { hash, size, isCommon } = sharing;
  // Its inspections tell which file has the hash: unlike its rows in `file_hashes`, they outlive a prune.
  const file = family?.files.find(
    ({ release, start }) => release.id === id && start?.hash?.equals(hash) && start.yenc_size === size,
  );
  if (!family || !file) return [];
  const evidence = hash.toString('hex');
  const lent = family.claims.find(({ release_id, source }) => release_id === id && source === 'twin');
  // A name that another of its files has brought stands or falls with that file's hash.
  if (lent && lent.evidence !== evidence) return [];

  const lenders = lendersTo(family.id, sharing);
  const counts = !isCommon && isAboutLargest(family, file);
  // The lender's hash has been pruned, which is no reason to doubt the name.
  if (counts && lenders.length === 0) return [];
  const name = counts ? agreedName(lenders, family) : null;
  return name === (lent?.name ?? null) ? [] : [{ release_id: id, source: 'twin', evidence, name }];
}

const concerned = ({ hashed, twins }: Sharing): number[] => distinct([...hashed.map(idOf), ...twins]);

/** Most files are in one release only, and need no lock to be passed over. */
function mayLend(sharing: Sharing): boolean {
  const hasLender = (id: number): boolean => lendersTo(id, sharing).some(({ name }) => name !== null);
  return sharing.twins.length > 0 || (!sharing.isCommon && sharing.hashed.map(rootIdOf).some(hasLender));
}

function lend(job: Job, sharings: Sharing[]): Promise<Loan[]> {
  return inBatch(job, async (batch) => {
    const families = byMember(await lockFamilies(batch.trx, sharings.flatMap(concerned)));
    const loans = sharings.flatMap((sharing) =>
      concerned(sharing).flatMap((id) => changedLoan(sharing, families.get(id), id)),
    );
    const changed = oneOfEach(loans, releaseIdOf);
    const [withdrawn, lent] = partition(changed, ({ name }) => name === null);
    await dropClaims(batch.trx, withdrawn);
    await saveClaims(batch.trx, lent);
    await refreshReleases(batch, changed.map(releaseIdOf));
    return changed;
  });
}

/** Names releases after the named ones that have the same file, and withdraws such names that no longer hold. */
export async function judgeTwins(job: Job, seeds: number[]): Promise<void> {
  const sharings = (await loadSharings(job.db, seeds)).filter(mayLend);
  while (sharings.length > 0) {
    for (const { release_id: id, name } of await lend(job, sharings.splice(0, FILES_AT_ONCE))) {
      const text = `twin     ${id}  ${name ?? 'loses its name: the holders of its hash no longer agree'}`;
      job.count(name ? 'twins named' : 'twins withdrawn');
      job.note({ text, via: 'twin', release: id, name });
    }
  }
}

import { upsertRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { NameSource } from '../db/tables/facts.ts';
import { articleCount, type Family } from './family.ts';

/** What somebody says of a release. A null says nothing. */
export type Claim = Row<'claims'>;
export type ClaimKey = Pick<Claim, 'release_id' | 'source' | 'evidence'>;
type Said = Pick<Claim, 'name' | 'password' | 'category' | 'listed'>;

/** Whose word counts, strongest first. A weaker name never replaces a stronger. */
const RANKS = [
  'operator',
  'import',
  'subject',
  'par2',
  'listing',
  'yenc',
  'spot',
  'nzb',
  'video-title',
  'label',
  'twin',
] as const satisfies NameSource[];

export const rankOf = (source: NameSource): number => RANKS.indexOf(source);

/** Strongest first. Within a rank, the operator's last word counts, and the first of anyone else's. */
export function byRank(a: Claim, b: Claim): number {
  const age = (+a.made_at - +b.made_at) * (a.source === 'operator' ? -1 : 1);
  return rankOf(a.source) - rankOf(b.source) || age || a.evidence.localeCompare(b.evidence);
}

export const isFromStranger = ({ source }: Claim): boolean => source === 'spot' || source === 'nzb';
export const isWithdrawn = (claim: Claim): boolean => isFromStranger(claim) && claim.listed === false;

/** An NZB that has this share of a release's articles is that release. */
export const SAME_RELEASE_SHARE = 0.5;

/** A stranger's NZB may have had all of one piece of an upload. It says nothing of what that piece has grown to. */
export function speaksFor({ articles }: Claim, family: Family): boolean {
  return articles === null || articles >= SAME_RELEASE_SHARE * articleCount(family);
}

/** The strongest word on one matter. `claims` are in the order of `byRank`, as a family has them. */
export function claimed<Matter extends keyof Said>(claims: Claim[], matter: Matter): Said[Matter] | null {
  return claims.find((claim) => !isWithdrawn(claim) && claim[matter] !== null)?.[matter] ?? null;
}

/** Stores claims that all speak of the same matters. What they said before of other matters stands. */
export function saveClaims(trx: Db, claims: (ClaimKey & Partial<Said>)[]): Promise<void> {
  return upsertRows(trx, 'claims', ['release_id', 'source', 'evidence'], claims);
}

export async function dropClaims(trx: Db, claims: ClaimKey[]): Promise<void> {
  for (const { release_id, source, evidence } of claims) {
    await trx
      .deleteFrom('claims')
      .where((eb) => eb.and({ release_id, source, evidence }))
      .execute();
  }
}

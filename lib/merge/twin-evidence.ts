import { sql } from 'kysely';
import { anyFrom, anyOf, anyText, recordsOf } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { distinct, groupBy, partition, releaseIdOf } from '../lists.ts';
import { rootIdOf } from './rule.ts';

/** A hash that more files than this share is a test pattern or a common header, and says nothing. */
const MAX_SHARING = 50;
/** Likewise for the holders of sets that describe it, where an upload has a row for each recovery volume and group. */
const MAX_DESCRIBING = 10 * MAX_SHARING;

/** A file's hash and size. */
type Fingerprint = Pick<Row<'file_hashes'>, 'hash' | 'size'>;

export type TwinHolder = Pick<Row<'catalog'>, 'release_id' | 'name' | 'name_source' | 'payload_bytes'>;

/** All that is stored about one hash and size. */
export interface Sharing extends Fingerprint {
  /** The releases in which it is hashed. */
  hashed: Pick<Row<'releases'>, 'id' | 'merged_into'>[];
  /** The catalog releases that have it, hashed or described. */
  holders: TwinHolder[];
  /** The releases that have a name by its hash now. */
  twins: number[];
  isCommon: boolean;
}

/** The files of these releases' families that are hashed: in the family, or anywhere if its par2 describes them. */
function fingerprintsOf(db: Db, seeds: number[]): Promise<Fingerprint[]> {
  const among = (column: 'id' | 'merged_into') =>
    db.selectFrom('releases').select('id').where(column, '=', anyOf(seeds));
  const members = anyFrom(among('id').unionAll(among('merged_into')));
  const sets = anyFrom(db.selectFrom('par2_sets').select('set_id').where('release_id', '=', members));
  const described = db
    .selectFrom('par2_files as described')
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('file_hashes')
        .select('release_id')
        .whereRef('hash', '=', 'described.hash')
        .whereRef('size', '=', 'described.size')
        .limit(1)
        .as('hashed'),
    )
    .select(['hash', 'size'])
    .where('set_id', '=', sets);
  return db
    .selectFrom('file_hashes')
    .select(['hash', 'size'])
    .where('release_id', '=', members)
    .union(described)
    .execute();
}

/** For each fingerprint, by its place in the list: the releases in which it is hashed, and those whose par2 describes it. */
function releasesWith(db: Db, fingerprints: Fingerprint[]) {
  const numbered = fingerprints.map((fingerprint, number) => ({ ...fingerprint, number }));
  const wanted = db.selectFrom(recordsOf('wanted', { hash: 'bytea', size: 'bigint', number: 'int' }, numbered));
  const hashed = wanted.crossJoinLateral((eb) =>
    eb
      .selectFrom('file_hashes')
      .select(['release_id', eb.lit<boolean>(true).as('isHashed')])
      .whereRef('file_hashes.hash', '=', 'wanted.hash')
      .whereRef('file_hashes.size', '=', 'wanted.size')
      .limit(MAX_SHARING + 1)
      .as('found'),
  );
  const describing = wanted.crossJoinLateral((eb) =>
    eb
      .selectFrom('par2_files as described')
      .crossJoinLateral((own) =>
        own
          .selectFrom('par2_sets')
          .select('release_id')
          .whereRef('set_id', '=', 'described.set_id')
          .limit(MAX_SHARING)
          .as('holder'),
      )
      .select(['release_id', eb.lit<boolean>(false).as('isHashed')])
      .whereRef('described.hash', '=', 'wanted.hash')
      .whereRef('described.size', '=', 'wanted.size')
      .limit(MAX_DESCRIBING)
      .as('found'),
  );
  const columns = ['number', 'release_id', 'isHashed'] as const;
  return db
    .selectFrom(hashed.select(columns).unionAll(describing.select(columns)).as('found'))
    .innerJoin('releases', 'id', 'release_id')
    .select(['number', 'isHashed', 'id', 'merged_into'])
    .execute();
}

/** What is stored about each file of these releases' families, probed or described. */
export async function loadSharings(db: Db, seeds: number[]): Promise<Sharing[]> {
  const fingerprints = await fingerprintsOf(db, seeds);
  if (fingerprints.length === 0) return [];
  const releases = await releasesWith(db, fingerprints);
  const entries = await db
    .selectFrom('catalog')
    .select(['release_id', 'name', 'name_source', 'payload_bytes'])
    .where('release_id', '=', anyOf(distinct(releases.map(rootIdOf))))
    .execute();
  const loans = await db
    .selectFrom('claims')
    .select(['release_id', 'evidence'])
    .where('evidence', '=', anyText(fingerprints.map(({ hash }) => hash.toString('hex'))))
    .where('evidence', '<>', sql.lit(''))
    .execute();
  const [byNumber, byRoot] = [groupBy(releases, ({ number }) => number), groupBy(entries, releaseIdOf)];
  const byHash = groupBy(loans, ({ evidence }) => evidence);
  return fingerprints.map((fingerprint, number) => {
    const found = byNumber.get(number) ?? [];
    const [hashed, describing] = partition(found, ({ isHashed }) => isHashed);
    return {
      ...fingerprint,
      hashed,
      holders: distinct(found.map(rootIdOf)).flatMap((id) => byRoot.get(id) ?? []),
      twins: byHash.get(fingerprint.hash.toString('hex'))?.map(releaseIdOf) ?? [],
      isCommon: hashed.length > MAX_SHARING || describing.length >= MAX_DESCRIBING,
    };
  });
}

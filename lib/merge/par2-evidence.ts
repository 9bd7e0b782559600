import type { AliasedRawBuilder, ExpressionBuilder } from 'kysely';
import { recordsOf } from '../db/bulk.ts';
import type { Db, Row, Schema } from '../db/schema.ts';
import { groupBy, partition } from '../lists.ts';
import { isWithinWindow } from './rule.ts';

/** Far above the limit on holders, since each lone recovery volume is a row. */
const MAX_HOLDER_ROWS = 300;
/** A hash with this many rows in the window is common, and counts only in the anchor's group and under its true size. */
const COMMON_ROWS = 16;

/** A release that holds a set, around which the set's other holders and its files are looked for. */
export interface Anchor extends Pick<Row<'par2_sets'>, 'release_id' | 'set_id' | 'group_id' | 'posted_at'> {
  number: number;
}

/** A release in one of its groups, within 48 hours of the anchor. */
interface InGroup extends Pick<Row<'releases'>, 'id' | 'merged_into'> {
  group_id: number;
}

export interface SetHolder extends InGroup {
  recovery: boolean;
}

/** A release with a file that has a described file's hash. */
export interface HashMatch extends InGroup {
  file_id: Buffer;
  /** The size that its yEnc header states. */
  size: number;
}

function anchorRows(anchors: Anchor[]): AliasedRawBuilder<Anchor, 'anchor'> {
  const types = { number: 'int', release_id: 'bigint', set_id: 'bytea', group_id: 'int', posted_at: 'bigint' };
  return recordsOf('anchor', types, anchors);
}

/** The holders of each anchor's set, by the anchor's number. Those of other groups do not count against the limit for its own. */
export async function findHolders(db: Db, anchors: Anchor[]): Promise<Map<number, SetHolder[]>> {
  const inGroups = (operator: '=' | '<>') =>
    db
      .selectFrom(anchorRows(anchors))
      .crossJoinLateral((eb) =>
        eb
          .selectFrom('par2_sets as held')
          .innerJoin('releases', 'releases.id', 'held.release_id')
          .select(['id', 'merged_into', 'held.group_id', 'recovery'])
          .where('imported', '=', false)
          .whereRef('held.set_id', '=', 'anchor.set_id')
          .whereRef('held.group_id', operator, 'anchor.group_id')
          .where((own) => isWithinWindow(own.ref('held.posted_at'), own.ref('anchor.posted_at')))
          .limit(MAX_HOLDER_ROWS)
          .as('holder'),
      )
      .selectAll('holder')
      .select('anchor.number');
  return groupBy(await inGroups('=').unionAll(inGroups('<>')).execute(), ({ number }) => number);
}

function describedFiles(db: Db, anchors: Anchor[]) {
  return db.selectFrom(anchorRows(anchors)).innerJoin('par2_files as described', 'described.set_id', 'anchor.set_id');
}

type Describing = ExpressionBuilder<
  Schema & { anchor: Anchor; described: Schema['par2_files'] },
  'anchor' | 'described'
>;

/** An NZB's release is joined to nothing, and may be only a second record of the same articles. */
function withHash(eb: Describing) {
  return eb
    .selectFrom('file_hashes as hashed')
    .innerJoin('releases', 'releases.id', 'hashed.release_id')
    .select(['releases.id', 'releases.merged_into', 'hashed.group_id', 'hashed.size'])
    .where('releases.imported', '=', false)
    .whereRef('hashed.hash', '=', 'described.hash')
    .where((own) => isWithinWindow(own.ref('hashed.posted_at'), own.ref('anchor.posted_at')));
}

/** Up to two families for each described file, in the anchor's group and of its size: one hash can match 190,000 files. */
async function firstTwo(db: Db, anchors: Anchor[]): Promise<(HashMatch & { number: number })[]> {
  const exact = (eb: Describing) =>
    withHash(eb)
      .whereRef('hashed.size', '=', 'described.size')
      .whereRef('hashed.group_id', '=', 'anchor.group_id')
      .limit(1);
  const first = describedFiles(db, anchors)
    .crossJoinLateral((eb) => exact(eb).as('one'))
    .select(['anchor.number', 'described.file_id']);
  const second = first.crossJoinLateral((eb) =>
    exact(eb)
      .where((own) =>
        own(own.fn.coalesce('releases.merged_into', 'releases.id'), '<>', eb.fn.coalesce('one.merged_into', 'one.id')),
      )
      .as('another'),
  );
  return first.selectAll('one').unionAll(second.selectAll('another')).execute();
}

/** The releases that have the hash of a file of each anchor's set, by the anchor's number. */
export async function findMatches(db: Db, anchors: Anchor[]): Promise<Map<number, HashMatch[]>> {
  const rows = await describedFiles(db, anchors)
    .crossJoinLateral((eb) => withHash(eb).limit(COMMON_ROWS).as('match'))
    .select(['anchor.number', 'described.file_id'])
    .selectAll('match')
    .execute();
  const fileOf = ({ number, file_id }: (typeof rows)[number]): string => `${number} ${file_id.toString('hex')}`;
  const [common, rare] = partition(groupBy(rows, fileOf).values(), ({ length }) => length === COMMON_ROWS);
  const commonFiles = new Set(common.map(([first]) => fileOf(first!)));
  const again = anchors.filter(({ number }) => common.some(([first]) => first!.number === number));
  const exact = again.length > 0 ? (await firstTwo(db, again)).filter((row) => commonFiles.has(fileOf(row))) : [];
  return groupBy([...rare.flat(), ...exact], ({ number }) => number);
}

// An NZB and its release find each other by marks: hashes of their files' first Message-IDs. A release keeps a few,
// and looks up all of them. A shared mark only says where to compare.
import { sql } from 'kysely';
import { insertRows, KEEP_EXISTING, recordsOf } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import { queueTask } from '../jobs/tasks.ts';
import { distinct, groupBy, idOf, largestOf, partition } from '../lists.ts';
import type { Assessed, Assessment } from '../releases/assess.ts';
import { keyOf } from '../releases/draft.ts';
import type { Family } from '../releases/family.ts';
import { markOf } from '../releases/release.ts';
import { isStretch } from '../releases/stretch.ts';
import { DAY } from '../units.ts';

/** An NZB with half of a set's volumes is all but sure to have one of this many, spread evenly. */
const MARKED_VOLUMES = 8;
/** More releases than this share a mark only where somebody wants them to. */
const MAX_HOLDERS = 20;

/** For where one of the two lacks its first articles: the key that the subjects give, and the day. */
export const keyMarkOf = (key: Buffer, time: number): number =>
  markOf(`${key.toString('hex')} ${Math.floor(time / DAY)}`);

const keyMarksOf = ({ members }: Family): number[] =>
  members.flatMap(({ files: [file], poster, first_posted }) =>
    file ? keyMarkOf(keyOf({ about: file.about, poster }), first_posted) : [],
  );

/** The marks that a family looks up. */
export function marksOf(family: Family): number[] {
  const samples = family.members.flatMap(({ files }) => files.flatMap((file) => file.samples.slice(0, 1)));
  return [...samples.map(({ messageId }) => markOf(messageId)), ...keyMarksOf(family)];
}

/** A lone pending file keeps none: there are tens of millions, and an NZB that has one loses nothing by missing it. */
function keptMarks(family: Family, { catalogued }: Assessment): Row<'marks'>[] {
  if (!catalogued && family.files.length < 2) return [];
  const [volumes, others] = partition(family.payload, ({ role }) => role === 'volume');
  const step = Math.ceil(volumes.length / MARKED_VOLUMES);
  const firsts = [...others, ...volumes.filter((_, index) => index % step === 0)].map(
    ({ posted }) => posted.samples[0],
  );
  const samples = [...firsts, largestOf(family.files)?.posted.samples.at(-1)].filter((each) => each !== undefined);
  const marks = [...samples.map(({ messageId }) => markOf(messageId)), ...keyMarksOf(family).slice(0, 1)];
  return distinct(marks).map((mark) => ({ mark, release_id: family.id }));
}

export interface Holder {
  id: number;
  imported: boolean;
}

/** For each of these marks, the releases that keep it. */
export async function findHolders(db: Db, marks: number[]): Promise<Map<number, Holder[]>> {
  const sought = distinct(marks).map((mark) => ({ mark }));
  if (sought.length === 0) return new Map();
  const rows = await db
    .selectFrom(recordsOf('sought', { mark: 'bigint' }, sought))
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('marks')
        .select('release_id')
        .whereRef('marks.mark', '=', 'sought.mark')
        .orderBy('release_id')
        .limit(MAX_HOLDERS)
        .as('holder'),
    )
    .select((eb) => [
      'sought.mark',
      'holder.release_id as id',
      eb
        .selectFrom('releases')
        .select('imported')
        .whereRef('id', '=', 'holder.release_id')
        .$asScalar()
        .$notNull()
        .as('imported'),
    ])
    .execute();
  return groupBy(rows, ({ mark }) => mark);
}

/** While a release is hidden for one of these, an NZB may be waiting to see whether it is that release. */
const UNDECIDED: (Hidden | null)[] = ['unread', 'unchecked', 'gone'];

/** It has just settled or been catalogued, gained files, got its chunks, or been found to be there. */
function hasNewArticles({ settled, entry, files, climbs }: Family, { catalogued, hidden }: Assessment): boolean {
  if (!entry) return settled && (catalogued || climbs.length === 0);
  return entry.files !== files.length || (UNDECIDED.includes(entry.hidden) && hidden !== entry.hidden);
}

/** Those of these families that may share articles with another, where one of the two came from an NZB. */
export async function mayMatch(db: Db, families: Family[]): Promise<Family[]> {
  // Many stores have no NZB at all, and every release that settles comes through here.
  const anyNzb = db.selectFrom('releases').select('id').where('imported', '=', sql.lit(true)).orderBy('id').limit(1);
  if (families.length === 0 || !(await anyNzb.executeTakeFirst())) return [];
  const sought = families.map(marksOf);
  const holders = await findHolders(db, sought.flat());
  return families.filter(({ root, members }, index) => {
    const own = new Set(members.map(idOf));
    const others = sought[index]!.flatMap((mark) => holders.get(mark) ?? []).filter(({ id }) => !own.has(id));
    // What an NZB added to a scanned release may since have been scanned too.
    return root.imported ? others.length > 0 : [...members, ...others].some(({ imported }) => imported);
  });
}

/** Marks the families that have new articles, and queues for `match` those that may share some with an NZB. */
export async function markFamilies(trx: Db, assessed: Assessed[]): Promise<void> {
  const fresh = assessed.filter(
    ({ family, assessment }) => !isStretch(family.root) && hasNewArticles(family, assessment),
  );
  await insertRows(
    trx,
    'marks',
    fresh.flatMap(({ family, assessment }) => keptMarks(family, assessment)),
    KEEP_EXISTING,
  );
  // An NZB is always looked at again, since its posts may be settling in a transaction that this one cannot see.
  const [imported, scanned] = partition(
    fresh.map(({ family }) => family),
    ({ root }) => root.imported,
  );
  await queueTask(trx, 'match', [...imported, ...(await mayMatch(trx, scanned))].map(idOf));
}

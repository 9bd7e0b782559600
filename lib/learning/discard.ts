import { sql } from 'kysely';
import { partition, releaseIdOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { byMember, loadFamilies } from '../releases/load.ts';
import type { Batch } from './batch.ts';
import { classArray, IS_CLAIMABLE } from './claim.ts';
import { type Climb, moveTo, saveClimbs } from './climbs.ts';
import type { Cause } from './losses.ts';
import { withNeighbour } from './neighbours.ts';
import { type ClassRecord, droppedAmong, loadSignatures } from './records.ts';
import { isSampled, signaturesOf } from './traits.ts';

interface Condemned {
  climb: Climb;
  family: Family;
  cause: Cause;
}

const climbsOf = (condemned: Condemned[]): Climb[] => condemned.map(({ climb }) => climb);

/** The climbs that a verdict has dropped. A signature's drop spares the classes that are still unexplored. */
async function condemn(
  { trx }: Batch,
  climbs: Climb[],
  families: Map<number, Family>,
  classes: ClassRecord[],
): Promise<Condemned[]> {
  const verdicts = new Map(classes.map(({ klass, verdict }) => [klass, verdict]));
  const waiting = climbs.flatMap((climb) => {
    const family = climb.state === 'waiting' && families.get(climb.release_id);
    if (!family) return [];
    const verdict = verdicts.get(climb.klass ?? 0);
    return [{ climb, family, verdict, signatures: verdict === 'open' ? signaturesOf(family.root) : [] }];
  });
  const asked = waiting.flatMap(({ signatures }) => signatures);
  const records = asked.length > 0 ? await loadSignatures(trx, asked) : [];
  const dropped = new Set(records.filter(({ verdict }) => verdict === 'dropped').map(({ signature }) => signature));
  return waiting.flatMap(({ climb, family, verdict, signatures }): Condemned[] => {
    if (verdict === 'dropped') return [{ climb, family, cause: `class ${climb.klass!}` }];
    const signature = signatures.find((own) => dropped.has(own));
    return signature ? [{ climb, family, cause: `signature ${signature}` }] : [];
  });
}

/**
 * Discards those of these locked climbs that a verdict has dropped. The sample, and lone files with a neighbour that
 * has been named, are spared instead. Returns the ids of each.
 */
export async function applyVerdicts(
  batch: Batch,
  climbs: Climb[],
  families: Map<number, Family>,
  classes: ClassRecord[],
): Promise<{ discarded: Set<number>; spared: Set<number> }> {
  const condemned = await condemn(batch, climbs, families, classes);
  const nearNamed = await withNeighbour(batch.trx, climbsOf(condemned), 'named');
  const [spared, discarded] = partition(
    condemned,
    ({ family }) => nearNamed.has(family.id) || isSampled(family.root, batch.settings.pending.sample),
  );
  for (const { family, cause } of discarded) for (const member of family.members) batch.losses.add(cause, member);
  await saveClimbs(batch, [...moveTo('spared', climbsOf(spared)), ...moveTo('discarded', climbsOf(discarded))]);
  const idsOf = (some: Condemned[]): Set<number> => new Set(climbsOf(some).map(releaseIdOf));
  return { discarded: idsOf(discarded), spared: idsOf(spared) };
}

/** Works off one batch of what waits in dropped classes. */
export async function discardDropped(
  batch: Batch,
  classes: ClassRecord[],
  limit: number,
): ReturnType<typeof applyVerdicts> {
  const dropped = droppedAmong(classes);
  if (dropped.length === 0) return { discarded: new Set(), spared: new Set() };
  const { rows } = await sql<Climb>`
    select found.* from unnest(${classArray(dropped)}) as dropped, lateral (
      select * from pending_releases where state = 'waiting' and klass = dropped and ${IS_CLAIMABLE}
      order by target_bytes, release_id limit ${limit} for update skip locked) as found
    limit ${limit}`.execute(batch.trx);
  const families = byMember(await loadFamilies(batch.trx, rows.map(releaseIdOf)));
  return applyVerdicts(batch, rows, families, classes);
}

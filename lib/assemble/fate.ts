import type { Db } from '../db/schema.ts';
import { idOf } from '../lists.ts';
import { climbOf, type Family } from '../releases/family.ts';
import { loadFamilies } from '../releases/load.ts';
import { isPromising } from '../releases/stretch.ts';
import { QUIET_SECONDS } from '../shreds/bursts.ts';
import { stampOf } from '../shreds/stamps.ts';
import { DAY, formatCount } from '../units.ts';

/** Several groups and streams can be busy in one second. */
const MAX_STRETCHES = 5;

function stateOf(family: Family): string {
  const { files } = family.root.stretch!;
  const state = climbOf(family)?.state;
  if (files === 0) return 'it is encrypted or gone, or no file in it could be proven';
  if (files !== null)
    return `\`assemble\` made ${formatCount(files)} files of it, and left out what it could not prove`;
  if (!family.settled) return 'it has not settled yet';
  if (isPromising(family)) return 'it is promising, and waits for `assemble`';
  if (state === 'discarded') return 'it was discarded, since stretches like it have shown no names';
  if (state === 'waiting' || state === 'spared') return 'it waits to be probed';
  return `it was dropped after ${family.inspections.length} probes that showed no name and no open archive`;
}

/** What has become of a stretch, as a sentence without its full stop. */
export function describeStretch(family: Family): string {
  return `A stretch of ${formatCount(family.root.stretch!.articles)} shreds: ${stateOf(family)}`;
}

/** The stretches that were being posted when this Message-ID was stamped, and whose own have its form. */
export async function stretchesOfShred(db: Db, messageId: string): Promise<Family[]> {
  const stamp = stampOf(messageId, null);
  if (!stamp) return [];
  const time = Math.floor(stamp.at / 1000);
  const rows = await db
    .selectFrom('releases')
    .select(['id', 'stretch'])
    .where('stretch', 'is not', null)
    .where((where) => where.between('first_posted', time - DAY, time + QUIET_SECONDS))
    .where('last_posted', '>=', time - QUIET_SECONDS)
    .execute();
  const alike = rows.filter(({ stretch }) => stretch!.stream.startsWith(`${stamp.form} `));
  return loadFamilies(db, alike.slice(0, MAX_STRETCHES).map(idOf));
}

/** What to say of a Message-ID that no release and no stretch accounts for. */
export const UNTRACED_SHRED =
  'If it is a shred, nothing is kept of it: its headers show no order, its stretch is gone, or it is not in a proven file';

import type { Group } from '../db/groups.ts';
import { Failure } from '../errors.ts';
import type { Job } from '../jobs/job.ts';
import type { NewsClient } from '../nntp/client.ts';
import { lengthOf, type Span } from '../releases/spans.ts';
import { firstProvider } from '../settings.ts';
import { HOUR, MINUTE, nowSeconds } from '../units.ts';
import { type Locator, locatorOf } from './locate.ts';
import { sampleOf } from './narrow.ts';
import { repairTimes, timeAtEnd } from './times.ts';

/** A group as the server has it now. */
export interface OpenGroup {
  group: Group;
  /** The server's lowest and highest numbers; null while it has no articles. */
  marks: Span | null;
  /** When the server said so. */
  askedAt: number;
  locator: Locator;
}

export class UnknownGroup extends Failure {
  constructor(name: string) {
    super(
      `The server has no group ${name}: look with \`indexer groups:list --remote\`, and drop it with \`groups:remove\``,
    );
  }
}

/** Two servers get the same articles in a slightly different order, so a stretch found by time is widened by this. */
export const REORDER_SECONDS = HOUR;

/** Where the high mark has fallen, this many of the newest articles are looked at. */
const TAIL_ROWS = 20;
/** A front end that is behind has nothing this much newer than what was scanned. */
const NEWER_SECONDS = 10 * MINUTE;

function serverOf({ settings }: Job): string {
  const { host, port } = firstProvider(settings).server;
  return `${host}:${port}`;
}

/** Whether the group's article numbers are no longer those that were stored. */
async function isRenumbered(group: Group, server: string, { marks: [low, high], fetch }: Locator): Promise<boolean> {
  const { anchor_number: number, anchor_id: id, high_time: scannedUntil } = group;
  if (number === null) return group.high !== null && group.server !== server;
  const [anchor] = await sampleOf(fetch, [number, number]);
  if (anchor) return anchor.messageId !== id;
  if (group.server !== server || number < low) return true;
  if (number <= high) return false;

  const tail = await sampleOf(fetch, [Math.max(low, high - TAIL_ROWS + 1), high]);
  repairTimes(tail, { previous: null, next: scannedUntil });
  return (
    tail.some(({ messageId }) => messageId === id) ||
    (timeAtEnd(tail, 'last') ?? 0) > (scannedUntil ?? 0) + NEWER_SECONDS
  );
}

/** The cursors under a new numbering: safely inside what was scanned, since reading twice is harmless. */
async function refind({ numbering, low_time, high_time }: Group, locator: Locator): Promise<Partial<Group>> {
  const reset = { numbering: numbering + 1, floor: null, low: null, high: null, anchor_number: null, anchor_id: null };
  if (low_time === null || high_time === null) return reset;
  const high = (await locator.firstAt(high_time - REORDER_SECONDS)) - 1;
  return { ...reset, high, low: Math.min(await locator.firstAt(low_time + REORDER_SECONDS), high + 1) };
}

/** Asks the server about a group, and finds the stored cursors again if its article numbers have changed. */
export async function openGroup(job: Job, client: NewsClient, stored: Group): Promise<OpenGroup> {
  const askedAt = nowSeconds();
  const { id, name } = stored;
  const locator = await locatorOf(client, name);
  if (!locator) throw new UnknownGroup(name);
  const { marks } = locator;
  if (lengthOf(marks) <= 0) return { group: stored, marks: null, askedAt, locator };

  const server = serverOf(job);
  if (!(await isRenumbered(stored, server, locator))) return { group: { ...stored, server }, marks, askedAt, locator };
  const changes = { server, ...(await refind(stored, locator)) };
  if (job.dryRun) return { group: { ...stored, ...changes }, marks, askedAt, locator };
  // Another job may have noticed first, and its findings stand.
  await job.db
    .updateTable('newsgroups')
    .set(changes)
    .where('id', '=', id)
    .where('numbering', '=', stored.numbering)
    .execute();
  const group = await job.db.selectFrom('newsgroups').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  return { group, marks, askedAt, locator };
}

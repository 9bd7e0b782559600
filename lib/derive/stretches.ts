import { anyBytes } from '../db/bulk.ts';
import type { Group } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import type { Header } from '../formats/overview.ts';
import type { Batch } from '../learning/batch.ts';
import { distinct, groupBy, idOf, partition, sumOf } from '../lists.ts';
import { readSubject } from '../names/subject.ts';
import { loadReleases, lockFamilies, lockRoots } from '../releases/load.ts';
import { addArticles, newFile, type PostedFile } from '../releases/posted-file.ts';
import { hashKey, insertReleases, newRelease, saveReleases } from '../releases/release.ts';
import { extentOfStretch, isStretch, type StretchRelease } from '../releases/stretch.ts';
import { addUnsettled, moveUnsettled, unsettledAmong } from '../releases/unsettled.ts';
import { type Burst, burstsOf, type Extent, touches, widen } from '../shreds/bursts.ts';
import { mayBeText, type Shred } from '../shreds/shred.ts';
import { sift, sortShreds } from '../shreds/sort.ts';
import { BACKDATED_SECONDS } from '../shreds/stamps.ts';
import { bestTargets, type ShredTarget, targetsAmong } from '../shreds/targets.ts';
import { refreshReleases } from './refresh.ts';
import { removeFamilies } from './remove.ts';

/** A stretch ends at each multiple of this article number: a cap that falls in one place however the group is read. */
export const STRETCH_CAP = 100_000;
/** Late rows add targets to a stretch that has been looked at, up to this many. */
const MAX_TARGETS = 64;

const capOf = (number: number): number => Math.floor(number / STRETCH_CAP);
const keyFor = ({ id, numbering }: Group, cap: number): Buffer => hashKey(`\tstretch\t${id} ${numbering} ${cap}`);

/** Shreds in order of arrival, parted at each cap. */
function byCap(shreds: Shred[]): Shred[][] {
  const capAt = (at: number): number => capOf(shreds.at(at)?.header.number ?? 0);
  return capAt(0) === capAt(-1) ? [shreds] : [...groupBy(shreds, ({ header }) => capOf(header.number)).values()];
}

/** The stretches that a batch of headers may go on with. */
async function stretchesNear(db: Db, group: Group, headers: Header[]): Promise<StretchRelease[]> {
  const caps: number[] = [];
  let [from, until] = [Infinity, 0];
  headers.forEach(({ number, time }) => {
    const cap = capOf(number);
    if (cap !== caps[caps.length - 1]) caps.push(cap - 1, cap + 1, cap);
    if (time < from) from = time;
    if (time > until) until = time;
  });
  const rows = await db
    .selectFrom('releases')
    .select(['id', 'first_posted', 'last_posted'])
    .where('key', '=', anyBytes(distinct(caps).map((cap) => keyFor(group, cap))))
    .execute();
  const ids = rows
    .filter((row) => row.last_posted >= from - BACKDATED_SECONDS && row.first_posted <= until + BACKDATED_SECONDS)
    .map(idOf);
  return (await loadReleases(db, ids)).filter(isStretch);
}

/** A target as a file of unknown length whose first part it may be. */
function fileFor({ bytes, messageId }: ShredTarget, time: number): PostedFile {
  const file = newFile({ subject: '', about: readSubject(''), time }, 2);
  addArticles(file, [{ part: 1, bytes, messageId, time }]);
  return file;
}

/** The stream stands in for the poster, so that each stream of a group has a record of its own. */
function newStretch(group: Group, { stream, low, from }: Burst): StretchRelease {
  return {
    ...newRelease(keyFor(group, capOf(low)), `shreds ${stream}`, from, null),
    ranges: [[group.id, group.numbering, [[low, low]]]],
    stretch: { version: 1, stream, articles: 0, bytes: 0, targets: [], files: null },
  };
}

/** Inspections refer to targets by their places, so a settled stretch keeps those that it has. */
function grow(release: StretchRelease, by: Extent, targets: ShredTarget[], isSettled: boolean): void {
  const { stretch } = release;
  const extent = extentOfStretch(release);
  widen(extent, by);
  const best = bestTargets([...stretch.targets, ...targets]);
  const added = best.filter(({ messageId }) => !stretch.targets.some((old) => old.messageId === messageId));
  stretch.targets = isSettled ? [...stretch.targets, ...added].slice(0, MAX_TARGETS) : best;
  stretch.files = null;
  release.ranges[0]![2] = [[extent.low, extent.high]];
  release.first_posted = extent.from;
  release.last_posted = extent.until;
  release.files = stretch.targets.map((target) => fileFor(target, extent.from));
}

async function storeBursts(
  batch: Batch,
  group: Group,
  bursts: Burst[],
  nearIds: number[],
  revive: boolean,
): Promise<void> {
  const { trx } = batch;
  await lockRoots(trx, nearIds);
  const stretches = new Set((await loadReleases(trx, nearIds)).filter(isStretch));
  const unsettled = await unsettledAmong(trx, nearIds);
  const isSettled = ({ id }: StretchRelease): boolean => id !== 0 && !unsettled.has(id);
  const changed = new Set<StretchRelease>();
  const bridged: number[] = [];

  for (const burst of bursts) {
    const met = [...stretches].filter((release) => {
      const extent = extentOfStretch(release);
      return capOf(extent.low) === capOf(burst.low) && touches(extent, burst);
    });
    // What lies within a stored stretch has been counted, unless it is a late row.
    const counted = met.map(extentOfStretch);
    const fresh = burst.shreds.filter(
      ({ header: { number } }) => !counted.some(({ low, high }) => low <= number && number <= high),
    );
    const [home = newStretch(group, burst), ...others] = met;
    home.stretch.articles += fresh.length + sumOf(others, ({ stretch }) => stretch.articles);
    home.stretch.bytes +=
      fresh.reduce((sum, { header }) => sum + header.bytes, 0) + sumOf(others, ({ stretch }) => stretch.bytes);
    grow(home, burst, targetsAmong(burst.shreds), isSettled(home));
    for (const other of others) {
      grow(home, extentOfStretch(other), other.stretch.targets, isSettled(home));
      stretches.delete(other);
      changed.delete(other);
      bridged.push(other.id);
    }
    stretches.add(home);
    changed.add(home);
  }

  await removeFamilies(batch, await lockFamilies(trx, bridged));
  const [added, grown] = partition(changed, ({ id }) => id === 0);
  await insertReleases(trx, added);
  await saveReleases(trx, grown);
  await addUnsettled(trx, added);
  const [settled, growing] = partition(grown, isSettled);
  await moveUnsettled(trx, growing);
  await refreshReleases(batch, settled.map(idOf), { revive });
}

/**
 * Sorts the shreds out of one batch of a group's headers, and notes their stretches. It keeps no row for any shred.
 * With `revive`, discarded stretches among them wait for a probe again. The batch must be in the `ingest` section.
 */
export async function takeShreds(
  batch: Batch,
  group: Group,
  headers: Header[],
  { revive = false } = {},
): Promise<{ ordinary: Header[]; shredded: number; hopeless: number }> {
  const sifted = sift(headers);
  const known = sifted.hasCandidates ? await stretchesNear(batch.trx, group, headers) : [];
  const { ordinary, shreds, hopeless } = sortShreds(sifted, known.map(extentOfStretch));
  const isMet = (burst: Burst, release: StretchRelease): boolean => touches(extentOfStretch(release), burst);
  const [talk, bursts] = partition(
    byCap(shreds).flatMap((some) => burstsOf(some)),
    (burst) => burst.shreds.every(mayBeText) && !known.some((release) => isMet(burst, release)),
  );
  const met = known.filter((release) => bursts.some((burst) => isMet(burst, release)));
  if (bursts.length > 0) await storeBursts(batch, group, bursts, met.map(idOf), revive);
  const texts = talk.flatMap((burst) => burst.shreds.map(({ header }) => header));
  for (const text of texts) ordinary.push(text);
  return { ordinary, shredded: shreds.length - texts.length, hopeless };
}

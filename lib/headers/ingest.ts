import { refresh } from '../derive/refresh.ts';
import { removeFamilies } from '../derive/remove.ts';
import type { Batch } from '../learning/batch.ts';
import { groupBy, idOf, partition } from '../lists.ts';
import { queueMerges } from '../merge/queue.ts';
import { unfoldGrown } from '../merge/unmerge.ts';
import { loadArticles } from '../releases/chunks.ts';
import { type Draft, releasesOf, saveDrafts } from '../releases/draft.ts';
import { lockFamilies } from '../releases/load.ts';
import { hashKey } from '../releases/release.ts';
import { hullOf, type Span } from '../releases/spans.ts';
import { addUnsettled, moveUnsettled } from '../releases/unsettled.ts';
import { admit } from './admit.ts';
import { lockKnown, lockSound } from './known.ts';
import { type Arrival, Allotment } from './place.ts';

export interface IngestOptions {
  /** Discarded releases among the postings wait for a probe again. */
  revive?: boolean;
  /** The postings are a further provider's. They add to releases that have chunks, and start one only under a new key. */
  further?: boolean;
}

/** The drafts that the postings go into. Releases whose files have all gone to others are deleted. */
async function place(batch: Batch, arrivals: Arrival[], times: Span, { further }: IngestOptions): Promise<Draft[]> {
  const { trx } = batch;
  const keyed = [...groupBy(arrivals, ({ posting }) => posting.key)].map(([text, own]) => ({
    key: hashKey(text),
    own,
  }));
  const stored = await lockKnown(
    trx,
    keyed.map(({ key }) => key),
    times,
  );
  const usable = further ? stored.map(({ release }) => ({ release, isLoose: false })) : stored;
  const known = groupBy(usable, ({ release }) => release.key.toString('hex'));
  const allotments = keyed.map(({ key, own }) => new Allotment(key, known.get(key.toString('hex')) ?? [], own));

  const dissolved = allotments.flatMap((allotment) => allotment.dissolved);
  if (dissolved.length > 0) {
    const ids = releasesOf(dissolved).map(idOf);
    const articles = await loadArticles(trx, ids);
    for (const draft of dissolved) draft.recall(articles.get(draft.release.id)!);
    await removeFamilies(batch, await lockFamilies(trx, ids));
  }
  for (const allotment of allotments) allotment.finish();
  const drafts = allotments.flatMap((allotment) => [...allotment.drafts]);
  if (!further) return drafts;
  for (const { isNew, release } of drafts) {
    // Its article numbers are of no use, so it could not be read again.
    if (isNew) Object.assign(release, { chunked: true, ranges: release.ranges.map(([id, under]) => [id, under, []]) });
  }
  return drafts.filter(({ isNew, release }) => (isNew ? !known.has(release.key.toString('hex')) : release.chunked));
}

/** What has settled is ready for its new candidates, and for the merges that they allow, at once. */
async function followUp(batch: Batch, known: Draft[], revive: boolean): Promise<void> {
  const changed = releasesOf(known.filter(({ isChanged }) => isChanged));
  const unsettled = await moveUnsettled(batch.trx, changed);
  await unfoldGrown(batch, changed);
  const touched = (revive ? releasesOf(known) : changed).map(idOf).filter((id) => !unsettled.has(id));
  const families = await lockSound(batch.trx, touched);
  await refresh(batch, families, { revive });
  const changedIds = new Set(changed.map(idOf));
  await queueMerges(
    batch.trx,
    families.filter(({ settled, members }) => settled && members.some(({ id }) => changedIds.has(id))),
  );
}

/**
 * Stores postings, and counts the new releases and those kept out. Reading the same articles again changes nothing.
 * The batch must be in the `ingest` section.
 */
export async function ingest(
  batch: Batch,
  arrivals: Arrival[],
  options: IngestOptions = {},
): Promise<Record<string, number>> {
  if (arrivals.length === 0) return {};
  const { trx } = batch;
  const byGroup = [...groupBy(arrivals, ({ group }) => group.id)];
  const times = new Map(byGroup.map(([id, own]) => [id, hullOf(own.map(({ posting }) => posting.times))]));
  const drafts = await place(batch, arrivals, hullOf([...times.values()]), options);
  const [fresh, known] = partition(drafts, ({ isNew }) => isNew);
  const { admitted, ...keptOut } = await admit(batch, fresh, times);
  await saveDrafts(trx, [...admitted, ...known]);
  await addUnsettled(trx, releasesOf(admitted));
  await followUp(batch, known, options.revive ?? false);
  return { releases: admitted.length, ...keptOut };
}

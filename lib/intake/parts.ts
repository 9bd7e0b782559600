// An NZB may have parts that its release's files lack. The operator's are taken as they are. A stranger's may be dead or
// of another upload, so they become an offer, and only those are taken whose own headers put them in the file.
import { hash } from 'node:crypto';
import pLimit from 'p-limit';
import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { enterSection } from '../db/transaction.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { parseDate } from '../formats/date.ts';
import { headerIn } from '../formats/head.ts';
import type { NzbSegment } from '../formats/nzb.ts';
import { decodeHeader } from '../formats/text.ts';
import { fileIdOf } from '../headers/gather.ts';
import type { Batch } from '../learning/batch.ts';
import { getOrSet, groupBy, partition } from '../lists.ts';
import { PAUSE_SECONDS } from '../merge/rule.ts';
import { readSubject } from '../names/subject.ts';
import type { Providers } from '../provider/providers.ts';
import { Draft, foundFile, saveDrafts } from '../releases/draft.ts';
import { lockFamilies } from '../releases/load.ts';
import type { PostedFile } from '../releases/posted-file.ts';
import { keyText, type Release } from '../releases/release.ts';
import { covers, gapBetween } from '../releases/spans.ts';
import { isBeyondRepair } from './judge.ts';
import { finishOffers, type Offer, purposeOf, putOff } from './offers.ts';
import type { Overlap } from './overlap.ts';

/** Parts for the file at a position of a release. */
interface Filling {
  release: Release;
  position: number;
  segments: NzbSegment[];
}

/** Some 7 GB of holes. */
const MAX_OFFERED = 10_000;
const HEADS_AT_ONCE = 50;

async function fill(trx: Db, fillings: Filling[]): Promise<void> {
  const drafts = new Map<number, Draft>();
  for (const { release, position, segments } of fillings) {
    const { subject, postedAt: date } = release.files[position]!;
    const found = foundFile({ subject, date, poster: release.poster, segments });
    getOrSet(drafts, release.id, new Draft(release)).take(found, position);
  }
  await saveDrafts(trx, [...drafts.values()]);
}

/** Its key is no Message-ID, so that it can keep no other offer out of the queue, but the same one. */
function offerOf([release, fillings]: [Release, Filling[]]) {
  const parts = fillings.flatMap(({ segments }) => segments).slice(0, MAX_OFFERED);
  const articles = { version: 1 as const, release: release.id, parts };
  return {
    message_id: `parts ${hash('sha256', JSON.stringify(articles))}`,
    source: 'parts' as const,
    state: 'waiting' as const,
    posted_at: release.last_posted,
    title: `for release ${release.id}`,
    articles,
  };
}

/** Gives a family the parts that it lacks of an NZB, or offers them. Returns whether it gave any. */
export async function addParts(trx: Db, { places, shared }: Overlap, isTrusted: boolean): Promise<boolean> {
  const fillings = [...places].flatMap(([file, place]) => {
    const { seen, parts } = place.release.files[place.position]!;
    const segments = file.segments.filter(
      (segment) => !shared.has(segment) && !covers(seen, segment.part) && (isTrusted || segment.part <= parts),
    );
    return segments.length > 0 ? { ...place, segments } : [];
  });
  // A pending release has nowhere to keep them yet.
  const [taken, offered] = partition(fillings, ({ release }) => isTrusted && release.chunked);
  await fill(trx, taken);
  await insertRows(trx, 'offers', [...groupBy(offered, ({ release }) => release)].map(offerOf), KEEP_EXISTING);
  return taken.length > 0;
}

/** An offered article, and its headers if any provider has it. */
export interface Asked {
  segment: NzbSegment;
  head: Buffer | null;
}

export function askForParts(providers: Providers, offer: Offer): Promise<Asked[]> {
  return pLimit(HEADS_AT_ONCE).map(offer.articles!.parts, async (segment) => ({
    segment,
    head: await providers.head(segment.messageId, purposeOf(offer)),
  }));
}

/** The position of the file in which a scan would have put an article, or -1. */
function positionIn({ files, poster, first_posted, last_posted }: Release, { part }: NzbSegment, head: Buffer): number {
  const about = readSubject(decodeHeader(headerIn(head, 'Subject')));
  const time = parseDate(headerIn(head, 'Date')) ?? 0;
  if (about.part !== part || gapBetween([first_posted, last_posted], [time, time]) > PAUSE_SECONDS) return -1;
  const key = keyText(about, decodeHeader(headerIn(head, 'From')));
  const fileId = fileIdOf({ about, parts: about.parts ?? 1 });
  return files.findIndex((file) => keyText(file.about, poster) === key && fileIdOf(file) === fileId);
}

/** Headers do not prove a size. All of a file's parts have about one, but the last, which has no more. */
function withLikelySize(segment: NzbSegment, { samples, parts }: PostedFile): NzbSegment {
  const full = samples.find(({ part }) => part < parts)?.bytes ?? segment.bytes;
  return { ...segment, bytes: segment.part < parts ? full : Math.min(segment.bytes, full) };
}

/** Takes the offered parts that are the release's own. Those that are missing are asked for again while it needs them. */
export async function takeParts(batch: Batch, offer: Offer, asked: Asked[]): Promise<void> {
  const { trx } = batch;
  const id = offer.articles!.release!;
  await enterSection(trx, 'ingest');
  const release = (await lockFamilies(trx, [id]))[0]?.members.find((member) => member.id === id);
  if (!release) return finishOffers(trx, [offer]);

  const fillings = asked.flatMap(({ segment, head }) => {
    const position = head ? positionIn(release, segment, head) : -1;
    return position < 0 ? [] : { release, position, segments: [withLikelySize(segment, release.files[position]!)] };
  });
  await fill(trx, fillings);
  const { family } = (await refreshReleases(batch, [id]))[0]!;
  const isWorthAsking = asked.some(({ head }) => !head) && isBeyondRepair(family);
  await (isWorthAsking ? putOff(trx, offer, 'no provider has its articles') : finishOffers(trx, [offer]));
}

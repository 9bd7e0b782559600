import { isOutage } from '../db/outage.ts';
import { enterSection } from '../db/transaction.ts';
import { messageOf } from '../errors.ts';
import { BadNzb } from '../formats/nzb-reader.ts';
import { cleanText } from '../formats/text.ts';
import { Overviews } from '../headers/overviews.ts';
import { readAhead } from '../headers/read-ahead.ts';
import { hasDiskRoom } from '../jobs/disk.ts';
import type { Budget, Job } from '../jobs/job.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { partition } from '../lists.ts';
import { splitPassword } from '../names/password.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import type { Providers } from '../provider/providers.ts';
import { withDeletedArticles } from '../releases/deleted.ts';
import { loadFamilies } from '../releases/load.ts';
import { fetchPosted, fetchSpotted } from './download.ts';
import { matchQueued } from './match.ts';
import { finishOffers, nextOffers, type Offer, putOff, Unavailable } from './offers.ts';
import { askForParts, takeParts } from './parts.ts';
import { isBatchFull, takeUploads } from './place.ts';
import { postedArticles } from './posted-articles.ts';
import { withdrawnAmong } from './spots.ts';
import type { Upload } from './upload.ts';

const PAGE_SIZE = 200;
/** Downloads under way at once. Each is a chain of round trips, and may hold as much as the largest NZB. */
const READ_AHEAD = 16;

interface Fetched {
  offer: Offer;
  upload: Upload;
}

const spotIdsOf = (offers: Offer[]): string[] =>
  offers.flatMap(({ source, message_id }) => (source === 'spot' ? message_id : []));

/** One turn of fetching offers, newest first, and taking their NZBs into the catalog. */
export class Fetcher {
  private readonly job: Job;
  private readonly providers: Providers;
  private readonly overviews: Overviews;
  private readonly until: number;
  private left: number;
  private page: Offer[] = [];
  private last: Offer | undefined;
  private fetched: Fetched[] = [];
  private lack: OutOfAllowance | undefined;

  constructor(job: Job, providers: Providers, { limit, seconds }: Budget) {
    this.job = job;
    this.providers = providers;
    this.overviews = new Overviews(job, providers);
    this.until = job.elapsed + seconds;
    this.left = limit;
  }

  /** Returns why the allowance stopped it, if it did. */
  async run(): Promise<string | null> {
    if (this.job.dryRun) return this.describe().then(() => null);
    try {
      await readAhead(
        READ_AHEAD,
        () => this.next(),
        (offer) => this.fetch(offer).catch((error: Error) => () => Promise.reject(error)),
        (offer, use) => use().catch((error: unknown) => this.fail(offer, error)),
      );
    } finally {
      // What was fetched before an outage is kept.
      await this.store(this.fetched.splice(0));
    }
    await matchQueued(this.job);
    return this.lack?.message ?? null;
  }

  private async describe(): Promise<void> {
    for (let offer = await this.next(); offer; offer = await this.next()) {
      const { source, title, message_id: messageId } = offer;
      this.job.note({ text: `${source}  ${splitPassword(title).text}`, target: source, messageId });
      this.job.advance(1);
    }
  }

  private async next(): Promise<Offer | null> {
    const { job } = this;
    job.signal.throwIfAborted();
    while (this.left > 0 && !this.lack && job.elapsed < this.until) {
      const offer = this.page.shift();
      if (offer) {
        this.left--;
        return offer;
      }
      const offers = await nextOffers(job.db, job.settings.adultSpots, PAGE_SIZE, this.last);
      if (offers.length === 0 || !hasDiskRoom(job)) break;
      this.last = offers.at(-1);
      this.page = await this.standing(offers);
    }
    return null;
  }

  /** A spot that is withdrawn already is not worth fetching. */
  private async standing(offers: Offer[]): Promise<Offer[]> {
    const withdrawn = await withdrawnAmong(this.job.db, spotIdsOf(offers));
    const [needless, kept] = partition(offers, ({ message_id }) => withdrawn.has(message_id));
    await this.refuse(needless, 'it was withdrawn');
    return kept;
  }

  /** Does what needs the network. What it returns does the rest, and is called for one offer at a time. */
  private async fetch(offer: Offer): Promise<() => Promise<void>> {
    const { job, providers } = this;
    if (offer.source === 'parts') return this.fetchParts(offer);
    const read = await (offer.source === 'spot'
      ? fetchSpotted(providers, offer)
      : fetchPosted(providers, offer, await postedArticles(job, this.overviews, offer)));
    return async () => {
      this.fetched.push({ offer, upload: read() });
      if (isBatchFull(this.fetched.map(({ upload }) => upload))) await this.store(this.fetched.splice(0));
    };
  }

  private async fetchParts(offer: Offer): Promise<() => Promise<void>> {
    const { job } = this;
    const [family] = await loadFamilies(job.db, [offer.articles!.release!]);
    if (family?.members.some(({ chunked }) => !chunked)) {
      // It keeps its place while `name` is about to read the release.
      if (family.entry?.hidden === 'unread') return () => Promise.resolve();
      throw new Unavailable('its release is not in the catalog');
    }
    const asked = family ? await askForParts(this.providers, offer) : [];
    return async () => {
      await inBatch(job, (batch) => takeParts(batch, offer, asked));
      job.count('asked for parts');
      job.advance(1);
    };
  }

  private async fail(offer: Offer, error: unknown): Promise<void> {
    const { job } = this;
    if (error instanceof OutOfAllowance) {
      this.lack = error;
      return;
    }
    if (isOutage(error)) throw error;
    const cause = cleanText(messageOf(error));
    job.advance(1);
    if (error instanceof BadNzb) return this.refuse([offer], cause);
    await putOff(job.db, offer, cause);
    job.count('NZBs put off');
    if (!(error instanceof Unavailable)) job.warn(`probe: the NZB of <${offer.message_id}> failed: ${cause}`);
  }

  private async refuse(offers: Offer[], cause: string): Promise<void> {
    if (offers.length === 0) return;
    await inBatch(this.job, ({ trx, counters }) => {
      counters.daily('spots-refused', spotIdsOf(offers).length);
      return finishOffers(trx, offers, cause);
    });
    this.job.count('NZBs refused', offers.length);
  }

  /** Stores them together, or one by one where that fails. */
  private async store(fetched: Fetched[]): Promise<void> {
    if (fetched.length === 0) return;
    try {
      await inBatch(this.job, (batch) => takeFetched(batch, fetched));
      this.job.count('NZBs', fetched.length);
      this.job.advance(fetched.length);
    } catch (error) {
      if (fetched.length === 1 || isOutage(error)) return this.fail(fetched[0]!.offer, error);
      for (const one of fetched) await this.store([one]);
    }
  }
}

async function takeFetched(batch: Batch, fetched: Fetched[]): Promise<void> {
  const offers = fetched.map(({ offer }) => offer);
  // A removal may have been read while its spot was being fetched.
  await enterSection(batch.trx, 'ingest');
  const withdrawn = await withdrawnAmong(batch.trx, spotIdsOf(offers));
  const standing = fetched.filter(({ offer }) => !withdrawn.has(offer.message_id));
  const uploads = standing.map(({ upload }) => upload);
  const deleted = await withDeletedArticles(batch.trx, uploads, ({ files }) =>
    files.map(({ segments }) => [segments[0]!.messageId, segments.length]),
  );
  await takeUploads(
    batch,
    uploads.filter((upload) => !deleted.includes(upload)),
  );
  await finishOffers(batch.trx, offers);
  batch.counters.daily('spots-taken', spotIdsOf(offers).length - withdrawn.size);
  batch.counters.daily('spots-refused', withdrawn.size);
}

import { updateRows } from '../db/bulk.ts';
import type { Group } from '../db/groups.ts';
import { enterSection } from '../db/transaction.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { decodeHeader } from '../formats/text.ts';
import type { Job } from '../jobs/job.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { minBy } from '../lists.ts';
import { fetchPart } from '../probe/examine.ts';
import type { Providers } from '../provider/providers.ts';
import type { Family } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import type { WalkedFile } from '../shreds/answers.ts';
import { orderOf, type Shred } from '../shreds/shred.ts';
import { walk } from '../shreds/walk.ts';
import { type KeptAnswer, keptAnswerOf, loadAnswer, saveAnswer } from './answers.ts';
import { fillGaps } from './fill.ts';
import { holdsOnlyLockedSets } from './seven-zip.ts';
import { type Assembly, storeFiles } from './store.ts';

/** Ends a walk. Its answers are kept, so the next one gets further. */
export class OutOfTime extends Error {}

/** A provider that lacks this many of a stretch's articles will not have the next either. */
const MAX_UNREAD = 64;

/** By Message-ID, for the walks that run side by side: the stretches of one upload have the same articles. */
export type Asked = Map<string, Promise<KeptAnswer | undefined>>;

/** One walk through one stretch. */
export class Assembler {
  private readonly job: Job;
  private readonly providers: Providers;
  private readonly family: Family;
  private readonly asked: Asked;
  private readonly answers = new Map<Shred, KeptAnswer>();
  private fetched = 0;
  private unread = 0;

  constructor(job: Job, providers: Providers, family: Family, asked: Asked) {
    this.job = job;
    this.providers = providers;
    this.family = family;
    this.asked = asked;
  }

  /** Stores what it can prove. Returns whether the server had all that it asked for. */
  async run({ group, shreds }: { group: Group; shreds: Shred[] }): Promise<boolean> {
    const { job, answers } = this;
    if (shreds.length === 0) return false;
    const isLocked = await holdsOnlyLockedSets(this.family, shreds, (shred) => this.probe(shred));
    const files = isLocked ? [] : await this.prove(group, shreds);
    const poster = decodeHeader(minBy(shreds, orderOf)!.header.poster);
    job.count('files', await inBatch(job, (batch) => this.store(batch, { group, poster, files, answers })));
    for (const { parts } of files) job.count('articles', parts.length);
    return this.unread === 0;
  }

  /** The files among these shreds, with what the further providers add. */
  private async prove(group: Group, shreds: Shred[]): Promise<WalkedFile[]> {
    const walkSome = (some: Shred[]): Promise<WalkedFile[]> =>
      walk(some, async (shred) => (await this.probe(shred))?.answer ?? null);
    let files = await walkSome(shreds);
    for (const provider of this.providers.further) files = await fillGaps(provider, { group, shreds }, files, walkSome);
    return files;
  }

  private async store(batch: Batch, assembly: Assembly): Promise<number> {
    await enterSection(batch.trx, 'ingest');
    const [current] = await lockFamilies(batch.trx, [this.family.id]);
    const stretch = current?.root.stretch ? { ...current.root.stretch, files: assembly.files.length } : null;
    await updateRows(batch.trx, 'releases', 'id', [{ id: this.family.id, stretch }]);
    await refreshReleases(batch, [this.family.id]);
    return storeFiles(batch, assembly);
  }

  /** What is missing now may be there later, so only what was read is kept. */
  private async probe(shred: Shred): Promise<KeptAnswer | undefined> {
    const { messageId } = shred.header;
    const ask = async (): Promise<KeptAnswer | undefined> =>
      (await loadAnswer(this.job.db, messageId)) ?? this.fetch(shred);
    // Another walk's failure is its own, so this one asks for itself then.
    const asking = this.asked.get(messageId)?.then((kept) => kept ?? ask(), ask) ?? ask();
    this.asked.set(messageId, asking);
    const kept = await asking;
    if (kept) this.answers.set(shred, kept);
    return kept;
  }

  private async fetch({ header }: Shred): Promise<KeptAnswer | undefined> {
    const { job, family } = this;
    if (this.unread >= MAX_UNREAD) return undefined;
    job.signal.throwIfAborted();
    // However short the budget, each run gets one article further.
    if (job.secondsLeft <= 0 && this.fetched > 0) throw new OutOfTime();
    const { messageId, bytes } = header;
    const fetched = await fetchPart((article) => this.providers.body(article, 'climbs'), { messageId, bytes, part: 1 });
    const kept = fetched.outcome === 'read' ? keptAnswerOf(fetched) : undefined;
    this[kept ? 'fetched' : 'unread']++;
    job.count('probes');
    job.count('bytes', fetched.bytes);
    await inBatch(job, async ({ trx, counters }) => {
      if (kept) await saveAnswer(trx, family.id, messageId, kept);
      counters.daily('probes', 1);
      counters.daily('missing', Number(fetched.outcome === 'missing'));
    });
    return kept;
  }
}

import { recall, remember } from '../db/memos.ts';
import type { Job } from '../jobs/job.ts';
import type { Providers } from '../provider/providers.ts';
import type { Probed } from './record.ts';

/** When this share of a claim of at least this many probes cannot be read, the provider may be at fault. */
const SUSPECT_SHARE = 0.9;
const SUSPECT_PROBES = 20;
const MEMO = 'article last read';

/** Tells a spell in which the provider has lost everything from a row of uploads that are really gone. */
export class SpellWatch {
  private readonly job: Job;
  private readonly providers: Providers;
  private lastRead: string | undefined;

  constructor(job: Job, providers: Providers) {
    this.job = job;
    this.providers = providers;
  }

  /** The reason to pause, if nearly all of a claim failed and nothing shows that the provider is well. */
  async judge(probed: Probed[]): Promise<string | null> {
    const tried = probed.filter(({ inspection }) => inspection);
    const read = tried.filter(({ inspection }) => inspection!.outcome === 'read');
    const failed = tried.length - read.length;
    if (tried.length < SUSPECT_PROBES || failed < SUSPECT_SHARE * tried.length) {
      this.lastRead = read.at(-1)?.target!.article.messageId ?? this.lastRead;
      return null;
    }
    // That an article is there does not show that it would come whole.
    const isDamaged = tried.some(({ inspection }) => inspection!.outcome === 'corrupt');
    if (!isDamaged && (await this.hasKnownArticle())) return null;
    return (
      `${failed} of ${tried.length} articles were missing or damaged, so the provider may be in trouble; ` +
      'they are tried again later, or at once after `indexer status --retry`'
    );
  }

  async close(): Promise<void> {
    if (this.lastRead) await remember(this.job.db, MEMO, this.lastRead);
  }

  private async hasKnownArticle(): Promise<boolean> {
    const known = this.lastRead ?? (await recall<string>(this.job.db, MEMO));
    return known !== null && (await this.providers.stat(known).catch(() => 'unknown')) === 'there';
  }
}

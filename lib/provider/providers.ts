import type { Purpose } from '../db/tables/jobs.ts';
import type { Job } from '../jobs/job.ts';
import type { NewsClient } from '../nntp/client.ts';
import { ReplyError, ServerFailure } from '../nntp/errors.ts';
import { firstProvider } from '../settings.ts';
import { OutOfAllowance } from './allowance.ts';
import { Provider, type Traffic } from './provider.ts';

/** `unknown`: no provider that could be asked has it, but one could not be asked. */
export type Presence = 'there' | 'missing' | 'unknown';

/** A STAT and its reply, or an article's headers. */
const STAT_BYTES = 150;
const HEAD_BYTES = 4000;

function presenceOf({ found, isSure }: { found: unknown; isSure: boolean }): Presence {
  if (found) return 'there';
  return isSure ? 'missing' : 'unknown';
}

/** The first provider, which is scanned, and the further ones, which fill in what it lacks. */
export class Providers {
  readonly all: Provider[];
  /** A further provider has been asked for an article. */
  hasAskedFurther = false;
  private readonly job: Job;
  private readonly spent = new Set<`${number} ${Purpose}`>();

  constructor(job: Job, traffic: Traffic) {
    this.job = job;
    this.all = job.settings.providers.map((settings) => new Provider(job, settings, traffic));
  }

  get first(): Provider {
    firstProvider(this.job.settings);
    return this.all[0]!;
  }

  get further(): Provider[] {
    return this.all.slice(1);
  }

  /** An article's body, still dot-stuffed, from the first provider that has it. `bytes` is its size by the overview. */
  async body({ messageId, bytes }: { messageId: string; bytes: number }, purpose: Purpose): Promise<Buffer | null> {
    return (await this.askInTurn(purpose, bytes, (client) => client.body(messageId))).found;
  }

  /** An article's header lines, likewise. */
  async head(messageId: string, purpose: Purpose): Promise<Buffer | null> {
    return (await this.askInTurn(purpose, HEAD_BYTES, (client) => client.head(messageId))).found;
  }

  async stat(messageId: string): Promise<Presence> {
    return presenceOf(await this.askInTurn('finishing', STAT_BYTES, (client) => client.stat(messageId)));
  }

  /** What one provider says, whatever the others have. */
  async statAt(provider: Provider, messageId: string): Promise<Presence> {
    const found = await this.ask(provider, 'finishing', STAT_BYTES, (client) => client.stat(messageId));
    return presenceOf({ found: found === true, isSure: found === false });
  }

  /** As `stat`, for a provider whose word needs proof. */
  async hasBody({ messageId, bytes }: { messageId: string; bytes: number }): Promise<Presence> {
    return presenceOf(await this.askInTurn('finishing', bytes, (client) => client.body(messageId)));
  }

  /**
   * A provider that is down, is out of allowance or cannot answer this question is passed over. Where that leaves none,
   * this throws the first such reply, or `OutOfAllowance`, or the first provider's failure.
   */
  private async askInTurn<T>(
    purpose: Purpose,
    bytes: number,
    question: (client: NewsClient) => Promise<T | null>,
  ): Promise<{ found: T | null; isSure: boolean }> {
    let answers = 0;
    let oddReply: ReplyError | undefined;
    for (const provider of [this.first, ...this.further]) {
      this.hasAskedFurther ||= provider !== this.first;
      const found = await this.ask(provider, purpose, Math.max(1, bytes), question);
      if (found instanceof ReplyError) oddReply ??= found;
      else if (found) return { found, isSure: true };
      else if (found !== undefined) answers++;
    }
    if (answers > 0) return { found: null, isSure: answers === this.all.length };
    if (oddReply) throw oddReply;
    throw this.all.some(({ failure }) => !failure) ? new OutOfAllowance(purpose) : this.first.failure;
  }

  /** Undefined where the provider could not be asked. */
  private async ask<T>(
    provider: Provider,
    purpose: Purpose,
    bytes: number,
    question: (client: NewsClient) => Promise<T>,
  ): Promise<T | ReplyError | undefined> {
    const share = `${provider.settings.number} ${purpose}` as const;
    if (provider.failure || this.spent.has(share)) return undefined;
    if ((await provider.allowance.grant(purpose, 1, bytes)) === 0) {
      this.spent.add(share);
      return undefined;
    }
    try {
      return await question(await provider.client());
    } catch (error) {
      if (error instanceof ReplyError) return error;
      provider.fail(error);
      return undefined;
    } finally {
      provider.allowance.arrived(purpose, bytes);
    }
  }
}

/**
 * Runs `work` with the providers. The first one's failure fails the job, once the others have done what they can.
 * A further one's gets one line, when its outage begins.
 */
export async function withProviders<T>(
  job: Job,
  traffic: Traffic,
  work: (providers: Providers) => Promise<T>,
): Promise<T> {
  const providers = new Providers(job, traffic);
  const [first] = providers.all;
  try {
    const result = await work(providers);
    if (first?.failure) throw first.failure;
    return result;
  } catch (error) {
    if (error instanceof ServerFailure) first?.fail(error);
    throw error;
  } finally {
    await Promise.all(providers.all.map((provider) => provider.close()));
    for (const { failure } of providers.further) if (failure && !failure.isOldNews) job.warn(failure.message);
  }
}

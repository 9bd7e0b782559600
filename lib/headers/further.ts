// A further provider's overview. Its article numbers are found by post time, and never stored.
import type { Group } from '../db/groups.ts';
import type { Header } from '../formats/overview.ts';
import { ReplyError } from '../nntp/errors.ts';
import type { Provider } from '../provider/provider.ts';
import { lengthOf, type Span } from '../releases/spans.ts';
import { type Locator, locatorOf } from './locate.ts';
import { readAround } from './narrow.ts';
import { headersIn, LINE_BYTES } from './overviews.ts';
import { NO_EDGES } from './times.ts';

/** No upload is worth more of its headers than this at one try. */
const MAX_ARTICLES = 200_000;

export const widened = ([from, until]: Span, seconds: number): Span => [from - seconds, until + seconds];

/** Whether the provider's allowance covers so many lines. */
async function affords({ allowance }: Provider, lines: number): Promise<boolean> {
  const granted = await allowance.grant('finishing', lines, LINE_BYTES);
  allowance.arrived('finishing', granted * LINE_BYTES);
  return granted === lines;
}

/** A group at a further provider. */
export class FurtherGroup {
  private readonly provider: Provider;
  private readonly locator: Locator;

  constructor(provider: Provider, locator: Locator) {
    this.provider = provider;
    this.locator = locator;
  }

  /** The numbers of the articles from the `wide` span of time, or from the `narrow` one if those are too many. */
  async windowOf(wide: Span, narrow: Span): Promise<Span> {
    const all = await this.locator.between(wide);
    const [from, to] = lengthOf(all) > MAX_ARTICLES ? await this.locator.between(narrow) : all;
    return [from, Math.min(to, from + MAX_ARTICLES - 1)];
  }

  /** Null where the allowance does not cover the span. */
  async read(span: Span): Promise<Header[] | null> {
    const { provider, locator } = this;
    if (!(await affords(provider, lengthOf(span)))) return null;
    const { headers } = headersIn((await readAround(locator.fetch, span, locator.marks)).lines, span);
    await locator.repairTimes(headers, span, NO_EDGES);
    return headers;
  }
}

/**
 * Does `work` in the provider's copy of a group. It is `lacking` where the provider has no such group, or refuses it.
 * A provider that is down or out of allowance is `unasked`, which proves nothing.
 */
export async function inFurtherGroup<T>(
  provider: Provider,
  { name }: Group,
  work: (further: FurtherGroup) => Promise<T>,
): Promise<T | 'lacking' | 'unasked'> {
  try {
    // The search for a window is small, but not free.
    if (provider.failure || !(await affords(provider, 1))) return 'unasked';
    const locator = await locatorOf(await provider.client(), name);
    return locator && lengthOf(locator.marks) > 0 ? await work(new FurtherGroup(provider, locator)) : 'lacking';
  } catch (error) {
    if (error instanceof ReplyError) return 'lacking';
    provider.fail(error);
    return 'unasked';
  }
}

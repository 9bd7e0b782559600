// A further provider's overview. Its article numbers are found by post time, and never stored.
import type { Header } from '../formats/overview.ts';
import type { Provider } from '../provider/provider.ts';
import { lengthOf, type Span } from '../releases/spans.ts';
import type { Locator } from './locate.ts';
import { readAround } from './narrow.ts';
import { headersIn, LINE_BYTES } from './overviews.ts';
import { NO_EDGES } from './times.ts';

/** No upload is worth more of its headers than this at one try. */
export const MAX_FURTHER_ARTICLES = 200_000;

export const widened = ([from, until]: Span, seconds: number): Span => [from - seconds, until + seconds];

/** Whether the provider's allowance covers so many lines. */
export async function affords({ allowance }: Provider, lines: number): Promise<boolean> {
  const granted = await allowance.grant('finishing', lines, LINE_BYTES);
  allowance.arrived('finishing', granted * LINE_BYTES);
  return granted === lines;
}

/** Null where the allowance does not cover the span. */
export async function readFurther(provider: Provider, locator: Locator, span: Span): Promise<Header[] | null> {
  if (!(await affords(provider, lengthOf(span)))) return null;
  const { headers } = headersIn((await readAround(locator.fetch, span, locator.marks)).lines, span);
  await locator.repairTimes(headers, span, NO_EDGES);
  return headers;
}

import type { Hidden } from '../db/tables/facts.ts';
import { UsageError } from '../errors.ts';

/** What to search for: the same for the API, `indexer search` and the page. Whatever is left out narrows nothing. */
export interface Filter {
  /** A name must have every word of it, but none that is written `--word` or `!word`. */
  text?: string;
  season?: number;
  /** With `season`: a number, or a daily show's `03/14`. */
  episode?: string;
  /** Any of these Newznab numbers. A parent stands for all under it. */
  categories?: number[];
  /** Any of these newsgroups. */
  groups?: string[];
  /** Words of the poster's name or address. */
  poster?: string;
  /** A post time. */
  postedSince?: number;
  minBytes?: number;
  maxBytes?: number;
  /**
   * By default, only what is listed. `also` adds the catalog's hidden releases, `only` shows those alone, and a reason
   * those hidden for it. `unnamed` includes the pending releases, and matches `text` against their subjects.
   */
  hidden?: 'also' | 'only' | Hidden;
  offset?: number;
  limit: number;
}

/** A release as a search shows it. */
export interface Hit {
  id: number;
  name: string | null;
  /** A name found inside the posts, or the subject of an unnamed release. */
  alias: string | null;
  /** The likeliest first. */
  categories: number[];
  poster: string;
  groups: string[];
  bytes: number;
  files: number;
  postedAt: number;
  listedAt: Date | null;
  /** Null where it is not known. */
  needsPassword: boolean | null;
  hidden: Hidden | null;
}

export interface Found {
  /** In the order of the feed. */
  hits: Hit[];
  total: number;
  /** Counting stopped at `total`: there may be more. */
  capped: boolean;
}

/** Counting goes past the page, so a count that stopped short of that has left older releases unseen. */
export const sawOnlyNewest = ({ hits, total, capped }: Found, offset = 0): boolean =>
  capped && total <= offset + hits.length;

export const MAX_QUERY_LENGTH = 300;
/** A page costs as much as all before it, and no client reads a tenth as far. */
export const MAX_OFFSET = 100_000;

/** `4`, `E04` or a daily show's `3/14`, as a filter has it. Null if it is none of these. */
export function parseEpisode(text: string): string | null {
  const digits = /^e?(\d{1,5}|\d\d?\/\d\d?)$/i.exec(text)?.[1];
  return digits?.replace(/\d+/g, (number) => String(Number(number)).padStart(2, '0')) ?? null;
}

export function checkFilter({ text = '', poster = '', offset = 0 }: Filter): void {
  if (Math.max(text.length, poster.length) > MAX_QUERY_LENGTH)
    throw new UsageError(`Search for ${MAX_QUERY_LENGTH} characters at most`);
  if (offset > MAX_OFFSET) throw new UsageError(`The offset can be ${MAX_OFFSET} at most`);
}

import pLimit from 'p-limit';
import type { Group } from '../db/groups.ts';
import { type Header, parseOverview } from '../formats/overview.ts';
import type { Job } from '../jobs/job.ts';
import type { Provider } from '../provider/provider.ts';
import type { Span } from '../releases/spans.ts';
import { Corpus } from './corpus.ts';
import { openGroup, type OpenGroup, REORDER_SECONDS } from './groups.ts';
import { repairTimes } from './times.ts';

/** Article numbers asked for in one request, and so stored in one transaction. */
export const BATCH_ARTICLES = 20_000;
/** What an overview line is booked at, until its real size is known. */
const LINE_BYTES = 300;
/** The allowance is booked for several requests at once. */
const BOOKING_BYTES = 12 * BATCH_ARTICLES * LINE_BYTES;

export const lengthOf = ([from, to]: Span): number => to - from + 1;

/** A span in pieces that one request each can fetch. */
export function* piecesOf([from, to]: Span): Generator<Span> {
  for (let start = from; start <= to; start += BATCH_ARTICLES) yield [start, Math.min(to, start + BATCH_ARTICLES - 1)];
}

/** The headers of a span, with their times put right. `previous` is the time of what lies just before it. */
export function readHeaders(
  lines: Buffer,
  [from, to]: Span,
  previous: number | null,
): { headers: Header[]; unparsable: number } {
  const { headers: all, unparsable } = parseOverview(lines);
  const headers = all.filter(({ number }) => number >= from && number <= to);
  repairTimes(headers, previous);
  return { headers, unparsable };
}

/** One job's access to overview: from the corpus where it is there, else from the server, within the allowance. */
export class Overviews {
  readonly corpus: Corpus | null;
  private readonly job: Job;
  private readonly provider: Provider;
  private readonly opened = new Map<number, Promise<OpenGroup>>();
  private readonly inTurn = pLimit(1);
  /** Bytes that are booked and not yet given to a request. */
  private credit = 0;

  constructor(job: Job, provider: Provider) {
    this.job = job;
    this.provider = provider;
    this.corpus = job.settings.corpusDir ? new Corpus(job.settings.corpusDir) : null;
  }

  open(group: Group): Promise<OpenGroup> {
    const opening =
      this.opened.get(group.id) ?? this.provider.client().then((client) => openGroup(this.job, client, group));
    this.opened.set(group.id, opening);
    return opening;
  }

  /** How many of this many articles a `share` of what is left of today's allowance covers. None pauses the job. */
  afford(articles: number, share = 1): Promise<number> {
    const { allowance } = this.provider;
    return this.inTurn(async () => {
      if (this.credit * share < articles * LINE_BYTES) {
        // Booking afresh takes in what the lines have really cost so far.
        allowance.arrived(this.credit);
        this.credit = await allowance.book(BOOKING_BYTES);
      }
      const afforded = Math.min(articles, Math.ceil(share * Math.floor(this.credit / LINE_BYTES)));
      this.credit -= afforded * LINE_BYTES;
      if (afforded === 0) allowance.runOut();
      return afforded;
    });
  }

  /** From the server. `afforded` is what `afford` gave for this request. */
  async fetch({ name }: Group, [from, to]: Span, afforded: number): Promise<Buffer> {
    const lines = await (await this.provider.client()).overview(name, from, to);
    this.provider.allowance.arrived(afforded * LINE_BYTES);
    return lines;
  }

  /**
   * Where articles that were seen under `numbering` are now. After a change of provider they are found by their
   * post times. The server is not asked where the corpus has them all.
   */
  async relocate(
    stored: Group,
    numbering: number,
    spans: Span[],
    [from, until]: Span,
  ): Promise<{ group: Group; spans: Span[] }> {
    if (numbering === stored.numbering && (await this.corpus?.holds(stored, spans))) return { group: stored, spans };
    const { group, locator } = await this.open(stored);
    if (numbering === group.numbering) return { group, spans };
    const span = await locator.between([from - REORDER_SECONDS, until + REORDER_SECONDS]);
    return { group, spans: lengthOf(span) > 0 ? [span] : [] };
  }

  /** A span that was scanned before. Null when the allowance does not cover it. */
  async reread(group: Group, span: Span): Promise<Buffer | null> {
    const kept = await this.corpus?.read(group, span);
    if (kept) return kept;
    const { group: current } = await this.open(group);
    if (current.numbering !== group.numbering) throw new Error(`${group.name} was renumbered while it was being read`);
    const afforded = await this.afford(lengthOf(span));
    if (afforded === lengthOf(span)) return this.fetch(group, span, afforded);
    this.provider.allowance.runOut();
    return null;
  }
}

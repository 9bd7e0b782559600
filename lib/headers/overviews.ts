import type { Group } from '../db/groups.ts';
import type { Purpose } from '../db/tables/jobs.ts';
import { type Header, parseOverview } from '../formats/overview.ts';
import type { Job } from '../jobs/job.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { Providers } from '../provider/providers.ts';
import type { Span } from '../releases/spans.ts';
import { Corpus } from './corpus.ts';
import { openGroup, type OpenGroup, REORDER_SECONDS } from './open-group.ts';
import { repairTimes } from './times.ts';

/** Article numbers asked for in one request, and so stored in one transaction. */
export const BATCH_ARTICLES = 20_000;
/** What an overview line is booked at, until its real size is known. */
const LINE_BYTES = 300;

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
  private readonly providers: Providers;
  private readonly opened = new Map<number, Promise<OpenGroup>>();

  constructor(job: Job, providers: Providers) {
    this.job = job;
    this.providers = providers;
    this.corpus = job.settings.corpusDir ? new Corpus(job.settings.corpusDir) : null;
  }

  open(group: Group): Promise<OpenGroup> {
    const opening =
      this.opened.get(group.id) ?? this.providers.first.client().then((client) => openGroup(this.job, client, group));
    this.opened.set(group.id, opening);
    return opening;
  }

  /** How many of this many articles a `share` of what is left of today's allowance covers. None pauses the job. */
  async afford(purpose: Purpose, articles: number, share = 1): Promise<number> {
    const afforded = await this.providers.first.allowance.grant(purpose, articles, LINE_BYTES, share);
    if (afforded === 0) this.job.pause(new OutOfAllowance(purpose).message);
    return afforded;
  }

  /** From the server. `afforded` is what `afford` gave for this request. */
  async fetch(purpose: Purpose, { name }: Group, [from, to]: Span, afforded: number): Promise<Buffer> {
    const lines = await (await this.providers.first.client()).overview(name, from, to);
    this.providers.first.allowance.arrived(purpose, afforded * LINE_BYTES);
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
  async reread(purpose: Purpose, group: Group, span: Span): Promise<Buffer | null> {
    const kept = await this.corpus?.read(group, span);
    if (kept) return kept;
    const { group: current } = await this.open(group);
    if (current.numbering !== group.numbering) throw new Error(`${group.name} was renumbered while it was being read`);
    const afforded = await this.afford(purpose, lengthOf(span));
    if (afforded === lengthOf(span)) return this.fetch(purpose, group, span, afforded);
    this.providers.first.allowance.arrived(purpose, afforded * LINE_BYTES);
    this.job.pause(new OutOfAllowance(purpose).message);
    return null;
  }
}

import { setImmediate } from 'node:timers/promises';
import type { Group } from '../db/groups.ts';
import type { Purpose } from '../db/tables/jobs.ts';
import { OverviewReader, parseOverview } from '../formats/overview.ts';
import type { Job } from '../jobs/job.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { Providers } from '../provider/providers.ts';
import { lengthOf, type Span } from '../releases/spans.ts';
import { Corpus } from './corpus.ts';
import { type Overview, readAround } from './narrow.ts';
import { openGroup, type OpenGroup, REORDER_SECONDS } from './open-group.ts';
import { NO_EDGES, repairTimes } from './times.ts';

/** Article numbers asked for in one request, and so stored in one transaction. */
export const BATCH_ARTICLES = 20_000;
/** What an overview line is booked at, until its real size is known. */
export const LINE_BYTES = 300;
/** About a millisecond of parsing. */
const SLICE_BYTES = 256 * 1024;

type Parsed = ReturnType<typeof parseOverview>;

/** A span in pieces that one request each can fetch. */
export function* piecesOf([from, to]: Span): Generator<Span> {
  for (let start = from; start <= to; start += BATCH_ARTICLES) yield [start, Math.min(to, start + BATCH_ARTICLES - 1)];
}

/** The headers of a span, in order and each once, with their dates as written. */
export const headersIn = (lines: Buffer, span: Span): Parsed => inOrder(parseOverview(lines), span);

/** As `headersIn`, with pauses in which a transaction that is under way can send its next statement. */
export async function headersInSlices(lines: Buffer, span: Span): Promise<Parsed> {
  const reader = new OverviewReader(lines);
  while (reader.read(SLICE_BYTES)) await setImmediate();
  return inOrder(reader, span);
}

function inOrder({ headers: all, unparsable }: Parsed, [from, to]: Span): Parsed {
  const rises = all.every(({ number }, index) => number > (index > 0 ? all[index - 1]!.number : from - 1));
  if (rises && (all.at(-1)?.number ?? to) <= to) return { headers: all, unparsable };
  const headers = all.filter(({ number }) => number >= from && number <= to);
  if (headers.length < all.length) return inOrder({ headers, unparsable }, [from, to]);
  const once = new Map(headers.map((header) => [`${header.number} ${header.messageId}`, header]));
  return { headers: [...once.values()].sort((a, b) => a.number - b.number), unparsable };
}

/** The headers of a span, with their times put right as far as they alone show how. */
export function readHeaders(lines: Buffer, span: Span): Parsed {
  const read = headersIn(lines, span);
  repairTimes(read.headers, NO_EDGES);
  return read;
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

  /** How many of this many articles a `share` of what is left of today's allowance covers. */
  afford(purpose: Purpose, articles: number, share = 1): Promise<number> {
    return this.providers.first.allowance.grant(purpose, articles, LINE_BYTES, share);
  }

  /** From the server, in one request. */
  async request({ name }: Group, [from, to]: Span): Promise<Buffer> {
    return (await this.providers.first.client()).overview(name, from, to);
  }

  /** From the server, around whatever it refuses. `afforded` is what `afford` gave for this span. */
  async fetch(purpose: Purpose, { group, marks }: OpenGroup, span: Span, afforded: number): Promise<Overview> {
    const controls = [...(marks ?? []), group.anchor_number ?? span[0]];
    try {
      return await readAround((piece) => this.request(group, piece), span, controls);
    } finally {
      this.providers.first.allowance.arrived(purpose, afforded * LINE_BYTES);
    }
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

  /** A span that was scanned before. Null when the allowance does not cover it, which pauses the job. */
  async reread(purpose: Purpose, group: Group, span: Span): Promise<Buffer | null> {
    return (await this.corpus?.read(group, span)) ?? (await this.refetch(purpose, group, span))?.lines ?? null;
  }

  /** As `reread`, but never from the corpus. */
  async refetch(purpose: Purpose, group: Group, span: Span): Promise<Overview | null> {
    const open = await this.open(group);
    if (open.group.numbering !== group.numbering)
      throw new Error(`${group.name} was renumbered while it was being read`);
    const afforded = await this.afford(purpose, lengthOf(span));
    if (afforded === lengthOf(span)) return this.fetch(purpose, open, span, afforded);
    this.providers.first.allowance.arrived(purpose, afforded * LINE_BYTES);
    this.job.pause(new OutOfAllowance(purpose).message);
    return null;
  }
}

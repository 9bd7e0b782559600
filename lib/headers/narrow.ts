import { type Header, parseOverview } from '../formats/overview.ts';
import { ReplyError } from '../nntp/errors.ts';
import { joinSpans, lengthOf, type Span } from '../releases/spans.ts';

/** Overview lines, and the parts of their span that the server would not give. */
export interface Overview {
  lines: Buffer;
  refused: Span[];
  /** Its answer to those. */
  error: string | null;
}

export type Fetch = (span: Span) => Promise<Buffer>;

/** One row in 20,000 is found with 30 requests. What this many do not find is left for the next try. */
const MAX_REQUESTS = 600;
/** Of more failing pieces than this, only those at the edge of a failing stretch are halved. */
const FEW_PIECES = 16;

/** The lines, or the server's refusal. */
function tryFetch(fetch: Fetch, span: Span): Promise<Buffer | ReplyError> {
  return fetch(span).catch((error: unknown) => {
    if (error instanceof ReplyError) return error;
    throw error;
  });
}

/** The headers of a short span, and none where the server refuses it. */
export async function sampleOf(fetch: Fetch, span: Span): Promise<Header[]> {
  const reply = await tryFetch(fetch, span);
  return reply instanceof ReplyError ? [] : parseOverview(reply).headers;
}

function halves([from, to]: Span): Span[] {
  const middle = from + Math.floor((to - from) / 2);
  return from === to
    ? [[from, to]]
    : [
        [from, middle],
        [middle + 1, to],
      ];
}

function worthHalving(failing: Span[]): Span[] {
  const edges = new Set(joinSpans(failing).flat());
  return failing.filter(
    (span) => lengthOf(span) > 1 && (failing.length <= FEW_PIECES || edges.has(span[0]) || edges.has(span[1])),
  );
}

/**
 * Reads a span, and if the server refuses it, all of it that can be had. If it refuses the `controls` too, which are
 * numbers elsewhere in the group, the span is not at fault and the refusal is thrown.
 */
export async function readAround(fetch: Fetch, span: Span, controls: number[]): Promise<Overview> {
  const whole = await tryFetch(fetch, span);
  if (!(whole instanceof ReplyError)) return { lines: whole, refused: [], error: null };
  const answers = await Promise.all([...controls, ...span].map((number) => tryFetch(fetch, [number, number])));
  if (answers.every((answer) => answer instanceof ReplyError)) throw whole;

  const read: [from: number, lines: Buffer][] = [];
  let [failing, chosen] = [[span], [span]];
  for (let requests = 0; chosen.length > 0 && requests < MAX_REQUESTS; chosen = worthHalving(failing)) {
    const pieces = chosen.flatMap(halves);
    const replies = await Promise.all(pieces.map((piece) => tryFetch(fetch, piece)));
    failing = failing.filter((piece) => !chosen.includes(piece));
    replies.forEach((reply, index) => {
      if (reply instanceof ReplyError) failing.push(pieces[index]!);
      else read.push([pieces[index]![0], reply]);
    });
    requests += pieces.length;
  }
  const lines = Buffer.concat(read.sort((a, b) => a[0] - b[0]).map(([, some]) => some));
  return { lines, refused: joinSpans(failing), error: whole.message };
}

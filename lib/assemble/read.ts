import { type Group, loadGroups } from '../db/groups.ts';
import type { Stretch } from '../db/tables/releases.ts';
import { STRETCH_CAP } from '../derive/stretches.ts';
import { type Header, keepable } from '../formats/overview.ts';
import { BATCH_ARTICLES, type Overviews, piecesOf, readHeaders } from '../headers/overviews.ts';
import type { Job } from '../jobs/job.ts';
import { recycle } from '../nntp/blocks.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import type { Inspection } from '../releases/family.ts';
import type { Span } from '../releases/spans.ts';
import { extentOfStretch, type StretchRelease } from '../releases/stretch.ts';
import { burstsOf, type Extent, touches, widen } from '../shreds/bursts.ts';
import { readShred, type Shred } from '../shreds/shred.ts';
import { sift, sortShreds } from '../shreds/sort.ts';
import { MINUTE } from '../units.ts';

/** In the busiest groups, a slow poster still has some articles among this many. */
const MARGIN = 1000;
/** A poster may pause between files, as to make the par2 set, for longer than a stretch lasts through. */
const PAUSE_SECONDS = 5 * MINUTE;

/** In the busiest groups, this many article numbers take half an hour. */
const MAX_REACH = 16 * STRETCH_CAP;

/** About how many articles make up the largest file, or par2 set's payload, that a stretch's probes have shown. */
function articlesShown({ articles, bytes }: Stretch, inspections: Inspection[]): number {
  const sizes = inspections.map(
    ({ kind, listing, yenc_size }) => (kind === 'par2' ? listing?.payloadBytes : yenc_size) ?? 0,
  );
  return (Math.max(0, ...sizes) * articles) / bytes;
}

const headersOf = (shreds: Shred[]): Header[] => shreds.map(({ header }) => header);

/** The shreds of one stream, which keep no reply in memory. */
export function inStream(headers: Header[], stream: string): Shred[] {
  const shreds: Shred[] = [];
  for (const header of headers) {
    const shred = readShred(header);
    if (shred !== 'hopeless' && shred?.stream === stream) shreds.push({ ...shred, header: keepable(header) });
  }
  return shreds;
}

async function readStream(overviews: Overviews, group: Group, span: Span, stream: string): Promise<Shred[]> {
  const pieces: Shred[][] = [];
  for (const piece of piecesOf(span)) {
    const lines = await overviews.reread('climbs', group, piece);
    if (!lines) throw new OutOfAllowance('climbs');
    pieces.push(inStream(readHeaders(lines, piece).headers, stream));
    recycle(lines);
  }
  return pieces.flat();
}

/**
 * Reads on from one end of a stretch while its stream does: a cap, or a batch's end, may have cut through an upload.
 * It goes beyond one more cap only until it has the `wanted` number of shreds.
 */
async function readOn(
  overviews: Overviews,
  group: Group,
  start: Extent,
  step: 1 | -1,
  wanted: number,
): Promise<Header[][]> {
  const extent = { ...start };
  const pieces: Header[][] = [];
  let [read, held] = [0, 0];
  while (read < (held < wanted ? MAX_REACH : STRETCH_CAP)) {
    const reach = read < STRETCH_CAP ? Math.min(2 * read + MARGIN, STRETCH_CAP) : read + BATCH_ARTICLES;
    const span: Span =
      step > 0 ? [start.high + read + 1, start.high + reach] : [Math.max(1, start.low - reach), start.low - read - 1];
    const shreds = await readStream(overviews, group, span, start.stream);
    for (const burst of burstsOf(shreds, PAUSE_SECONDS))
      if (touches(extent, burst, PAUSE_SECONDS)) widen(extent, burst);
    pieces.push(headersOf(shreds));
    held += shreds.length;
    const grown = step > 0 ? extent.high - start.high : start.low - extent.low;
    if (reach - grown >= MARGIN) break;
    read = reach;
  }
  return pieces;
}

/** A stretch's shreds, with those that go on from it on either side. */
export async function readStretch(
  job: Job,
  overviews: Overviews,
  release: StretchRelease,
  inspections: Inspection[],
): Promise<{ group: Group; shreds: Shred[] }> {
  const [groupId, numbering, stored] = release.ranges[0]!;
  const scanned = (await loadGroups(job.db)).find(({ id }) => id === groupId)!;
  const times: Span = [release.first_posted, release.last_posted];
  const { group, spans } = await overviews.relocate(scanned, numbering, stored, times);
  const [span] = spans;
  if (!span) return { group, shreds: [] };
  const extent = { ...extentOfStretch(release), low: span[0], high: span[1] };
  const own = headersOf(await readStream(overviews, group, span, extent.stream));
  // Another poster may have as many articles among an upload's own.
  const wanted = Math.min(2 * articlesShown(release.stretch, inspections), STRETCH_CAP);
  const earlier = await readOn(overviews, group, extent, -1, wanted);
  const later = await readOn(overviews, group, extent, 1, wanted);
  const headers = [...earlier.reverse(), own, ...later].flat();
  const { shreds } = sortShreds(sift(headers), [extent], PAUSE_SECONDS);
  const bursts = burstsOf(shreds, PAUSE_SECONDS).filter((burst) => touches(extent, burst, PAUSE_SECONDS));
  return { group, shreds: bursts.flatMap((burst) => burst.shreds) };
}

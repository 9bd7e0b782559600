import { withoutAdverts } from './adverts.ts';
import { hasExtension, titleOf } from './files.ts';
import { titleInLabel } from './find-title.ts';
import { tidy } from './punctuation.ts';
import { isPlaceholder } from './readable.ts';
import { beforeMarks, hasFullVideoMarks } from './tags.ts';

/** Who made a video, or where to get more: `Encoded by …`, `Films of 2024 in 1080p`, `… at` a site that was cut out. */
const CREDIT =
  /\b(?:encoded?|rip(?:ped)?|muxed|uploaded|downloaded|released)[ ._](?:by|from|with)\b|^(?:visit|join us|copyright)\b| (?:in|at|on|from)(?: \d{3,4}p| 4k|$)/i;
/** What adverts and editing programs call a video. A Title needs a word beside these. */
const LEFTOVER =
  /\b(?:best|top|latest|get|of|the|movies|films|videos|releases|project|sequence|render|export|encode|trailer)\b/gi;

/** The title in a video's own Title, or null. Most are adverts, so it needs a year or an episode, and a quality. */
export function titleInVideo(text: string): string | null {
  const fields = withoutAdverts(hasExtension(text) ? titleOf(text) : text).split(/\n| \| /);
  const isTitle = (field: string): boolean =>
    hasFullVideoMarks(field) && !CREDIT.test(field) && !isPlaceholder(beforeMarks(field).replace(LEFTOVER, ''));
  return titleInLabel(fields.map(tidy).filter(isTitle), '');
}

import { largestOf } from '../lists.ts';
import { extensionOf, VIDEO } from '../names/extensions.ts';
import { episodeIn } from '../names/tags.ts';
import type { Family } from './family.ts';

const PROGRAM = /\.(?:exe|scr|com|pif|bat|cmd|msi|lnk|vbs|vbe|js|jse|wsf|hta|ps1|jar|apk)$/i;
/** Software has `DVD` and `x264` in its names too, but hardly a resolution, or a year ahead of its source. */
const FILM =
  /(?<![a-z\d])(?:\d{3,4}[pi]|(?:19|20)\d\d\b.*(?:rip|blu-?ray|web-?dl|hdtv|xvid|[xh]\.?26[45]))(?![a-z\d])/i;

/** The name of the payload's largest file: inside the archive, where a probe has listed that. */
function mainFileName({ payload, inspections }: Family): string {
  const listed = inspections.flatMap(({ kind, listing }) => (kind === 'par2' ? [] : (listing?.largest[0] ?? [])));
  const posted = largestOf(payload);
  const inside = largestOf(listed);
  // A listing that is cut short may show only a small tool ahead of the video.
  return inside && posted && inside.size >= posted.size / 4
    ? inside.name
    : (posted?.start?.yenc_name ?? posted?.name ?? '');
}

/** Whether a release is a program that passes for a video. */
export function posesAsVideo(family: Family, name: string): boolean {
  const fileName = mainFileName(family);
  if (!PROGRAM.test(fileName)) return false;
  const hasVideoEnding = VIDEO.has(extensionOf(fileName.replace(PROGRAM, '').trim()));
  return hasVideoEnding || episodeIn(name) !== undefined || FILM.test(name);
}

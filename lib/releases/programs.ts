import { largestOf } from '../lists.ts';
import { extensionOf, VIDEO } from '../names/extensions.ts';
import { roleOf } from '../names/files.ts';
import { episodeIn } from '../names/tags.ts';
import { WEIGHTY_SHARE } from './archives.ts';
import type { Family } from './family.ts';
import { bytesOf, protectionOf } from './own-par2.ts';

/** A name that ends in a web address is none. */
const PROGRAM = /\.(?:exe|scr|(?<!www\.[\w-]{1,63}\.)com|pif|bat|cmd|msi|lnk|vbs|vbe|js|jse|wsf|hta|ps1|jar|apk)$/i;
/** Software has `DVD` and `x264` in its names too, but hardly a resolution, or a year ahead of its source. */
const FILM =
  /(?<![a-z\d])(?:\d{3,4}[pi]|(?:19|20)\d\d\b.*(?:(?:dvd|b[dr]|web|hd|tv|cam)-?rip|blu-?ray|web-?dl|hdtv|xvid|[xh]\.?26[45]))(?![a-z\d])/i;
/** `Windows 10x64` is no episode. */
const PROCESSOR = /x(?:32|64|86)(?!\d)/gi;

/** The name that the payload's largest file has once it is downloaded, renamed by par2 and unpacked. */
function mainFileName(family: Family): string {
  const { payload, mainSet } = protectionOf(family);
  const posted = largestOf(payload);
  if (!posted) return '';
  const listings = family.inspections.flatMap(({ kind, listing }) => (kind !== 'par2' && listing) || []);
  const inside = largestOf(listings.flatMap(({ inner, largest }) => inner?.largest[0] ?? largest[0] ?? []));
  // A listing that is cut short may show only a small tool ahead of the video.
  if (inside && inside.size >= WEIGHTY_SHARE * bytesOf(payload)) return inside.name;
  const names = [mainSet?.largest[0]?.name, posted.start?.yenc_name, posted.name];
  return names.find((name) => name && (roleOf(name) !== 'unknown' || PROGRAM.test(name))) ?? '';
}

/** Whether a release is a program that passes for a video. */
export function posesAsVideo(family: Family, name: string): boolean {
  const fileName = mainFileName(family);
  if (VIDEO.has(extensionOf(fileName))) return !!largestOf(family.payload)?.start?.listing?.isProgram;
  if (!PROGRAM.test(fileName)) return false;
  const hasVideoEnding = VIDEO.has(extensionOf(fileName.replace(PROGRAM, '').trim()));
  return hasVideoEnding || episodeIn(name.replace(PROCESSOR, '')) !== undefined || FILM.test(name);
}

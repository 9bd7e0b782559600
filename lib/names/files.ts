import { rememberLast } from '../remembering.ts';
import { ARCHIVES, extensionOf, EXTENSIONS, IMAGES, PAYLOADS, SIDECARS, SUBTITLES, VIDEO } from './extensions.ts';
import { isUnique } from './random.ts';

export type FileRole =
  | 'par2-index'
  | 'par2-volume'
  /** A first or only rar, zip or 7z volume, or the first piece of a split file. */
  | 'archive'
  /** A later volume. */
  | 'volume'
  | 'sidecar'
  | 'image'
  /** Any other known extension. */
  | 'payload'
  /** The name tells nothing. */
  | 'unknown';

/** Cover scans stay below this; a larger image is what the upload is about. */
const MAX_COVER_BYTES = 2_000_000;
/** With nothing else beside them, this many images are the upload, not its cover. */
export const MIN_GALLERY = 4;
/** `.mkv.part01.rar.vol00+01.par2` has five. */
const MAX_SUFFIXES = 8;

/** `.001`, `.10`, but neither a year, `H.264` nor the end of a version such as `1.2.10`. */
const SPLIT_NUMBER = /(?<![. _-][hx]|[. _v-]\d{1,2})\.(\d{2,3})$|\.(0\d{2,3})$|(?<=\.(?:7z|zip|rar))\.(\d{4})$/i;
/** A lone digit is a piece number only behind a hash. */
const SPLIT_DIGIT = /(?<=^[a-z\d]{16,64})\.(\d)$/i;
/** Old rar volumes run from `.r00` to `.r99`, then on from `.s00`. Zip's are `.z01` and up. */
const LETTERED_VOLUME = /\.([r-zRZ])(\d\d)$/;
const RAR_PART = /[._ -]part(\d{1,5})\.(?:rar|rev|exe)$/i;
const PAR2_VOLUME = /\.vol\d{1,6}(?:[+_-]\d{1,6})?(?:-\w{1,10})?\.par2$/i;
/** An extension that we do not know, but not a codec such as `.x264`. */
const OTHER_EXTENSION = /\.(?![xh]26\d)[a-z][a-z\d]{1,3}$/;
/** What a sidecar keeps of the volume it was named after: `x.part01.par2`, `x.r00.par2`, `x.7z.001.par2`. */
const VOLUME_REMNANT = /\.(?:part(?:1|0\d{1,4})?|r\d\d)$|(?<=\.(?:7z|zip|rar|mkv|avi|mp4|iso))\.\d{3}$/;
const EXCERPT = /^sample-(?=.)|(?<=.)[.-](?:sample|proof|thumb)$/;

/** What a subtitle's name adds to its video's: `.en`, `.German.forced`. */
const LANGUAGE =
  /(?<=.)(?:\.(?:(?:en|de|fr|nl|es|it|pt|sv|da|no|fi|pl|ru|ja|zh)(?:-[a-z]{2})?|eng|ger|deu|fre|fra|dut|nld|spa|ita|por|swe|english|german|french|dutch|spanish|italian|forced|sdh)){1,2}\.\w+$/i;

function splitNumber(fileName: string): { start: number; number: number } | null {
  const match = SPLIT_NUMBER.exec(fileName) ?? SPLIT_DIGIT.exec(fileName);
  return match && { start: match.index, number: Number(match[0].slice(1)) };
}

function withoutExtension(fileName: string): string {
  const extension = extensionOf(fileName);
  if (!EXTENSIONS.has(extension)) {
    return fileName.slice(
      0,
      splitNumber(fileName)?.start ?? (LETTERED_VOLUME.exec(fileName) ?? OTHER_EXTENSION.exec(fileName))?.index,
    );
  }
  const packaging = extension === 'par2' ? PAR2_VOLUME : SUBTITLES.has(extension) ? LANGUAGE : RAR_PART;
  return fileName.slice(0, packaging.exec(fileName)?.index ?? -extension.length - 1);
}

function strip(fileName: string, isInnerExtension: (asWritten: string) => boolean): string {
  if (!fileName.includes('.')) return fileName;
  let stem = withoutExtension(fileName);
  for (let count = 0; count < MAX_SUFFIXES; count++) {
    const extension = extensionOf(stem);
    const isKnown = EXTENSIONS.has(extension) && isInnerExtension(stem.slice(-extension.length));
    const shorter = isKnown ? withoutExtension(stem) : stem.replace(VOLUME_REMNANT, '').replace(EXCERPT, '');
    if (shorter === stem) break;
    stem = shorter;
  }
  return stem.trim();
}

/** A file name without its extension and packaging suffixes: what the files of one upload have in common. */
export const stemOf = rememberLast((fileName): string => strip(fileName, () => true));

/** The stem for people to read. It keeps a format that is part of the title, as in `Album.2019.FLAC.rar`. */
export function titleOf(fileName: string): string {
  return strip(fileName, (asWritten) => {
    const extension = asWritten.toLowerCase();
    return asWritten === extension || VIDEO.has(extension) || ARCHIVES.has(extension);
  });
}

/** Whether `text` ends as a file name does. */
export function hasExtension(text: string): boolean {
  return EXTENSIONS.has(extensionOf(text)) || LETTERED_VOLUME.test(text) || splitNumber(text) !== null;
}

/** A volume's position in its set, from 1: `.7z.003` is 3, `.part02.rar` and `.r00` are 2. Null for any other file. */
export function volumeNumber(fileName: string): number | null {
  const extension = extensionOf(fileName);
  if (extension === 'rev') return null;
  const part = RAR_PART.exec(fileName);
  if (part) return Math.max(1, Number(part[1]));
  if (ARCHIVES.has(extension)) return 1;
  if (LETTERED_VOLUME.test(fileName)) {
    const number = Number(extension.slice(1));
    const hundreds = extension.charCodeAt(0) - 'r'.charCodeAt(0);
    return extension.startsWith('z') ? Math.max(1, number) : 100 * hundreds + number + 2;
  }
  const split = splitNumber(fileName);
  return split && Math.max(1, split.number);
}

/** What a file is, going by its name alone. */
export function roleOf(fileName: string | null): FileRole {
  if (!fileName?.includes('.')) return 'unknown';
  const extension = extensionOf(fileName);
  if (extension === 'par2') return PAR2_VOLUME.test(fileName) ? 'par2-volume' : 'par2-index';
  if (SIDECARS.has(extension) || /\.nzb\.gz$/i.test(fileName)) return 'sidecar';
  if (IMAGES.has(extension)) return 'image';
  const volume = volumeNumber(fileName);
  if (volume !== null) return volume === 1 ? 'archive' : 'volume';
  return PAYLOADS.has(extension) ? 'payload' : 'unknown';
}

export const isPar2 = (role: FileRole): boolean => role === 'par2-index' || role === 'par2-volume';

/** Whether a file only accompanies a payload. */
export function isSidecar(fileName: string | null, bytes: number): boolean {
  const role = roleOf(fileName);
  return role === 'image' ? bytes <= MAX_COVER_BYTES : role === 'sidecar' || isPar2(role);
}

/** Whether a file is an nfo, a checksum list or a playlist, which are named after the whole that they belong to. */
export const mayNameSet = (fileName: string): boolean => /\.(?:nfo|sfv|m3u8?|cue)$/i.test(fileName);

/** pesto's "full-shared" mode names each file `<the upload's prefix>-<8 to 22 random characters>`. */
const SHARED_PREFIX = /^([a-z\d]+)-[a-z\d]{8,22}$/i;

/** The stem of a yEnc name, if it is random and too long for two uploads to share by chance. */
export function randomStemOf(yencName: string): string | null {
  const stem = stemOf(yencName);
  const [, prefix = ''] = SHARED_PREFIX.exec(stem) ?? [];
  if (isUnique(prefix)) return prefix;
  return isUnique(stem) ? stem : null;
}

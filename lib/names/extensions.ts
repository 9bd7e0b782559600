const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

export const ARCHIVES = setOf('rar zip 7z');
export const SIDECARS = setOf('nzb nfo sfv srr srs md5 sha1 sha256 sha512 crc txt url diz m3u m3u8 cue log par');
export const IMAGES = setOf('jpg jpeg png gif bmp webp tif tiff');
export const AUDIO = setOf('mp3 flac m4a m4b aac ac3 dts ogg opus wav wma ape wv aiff dsf mka');
export const VIDEO = setOf('mkv mp4 avi m4v mov wmv mpg mpeg m2ts webm flv vob ogm rmvb 3gp');
export const BOOKS = setOf('pdf epub mobi azw azw3 djvu fb2 lit chm cbr cbz cb7');
export const SUBTITLES = setOf('srt sub idx ass ssa vtt lrc');
const OTHER_PAYLOADS = setOf(
  `ts divx ifo bup bdmv mpls clpi iso img bin nrg mdf mds dmg pkg exe msi apk deb rpm jar dll dat
   nsp xci nds wbfs doc docx rtf xls xlsx ppt pptx htm html xml json csv
   tar gz tgz bz2 xz zst ace arj cab rev`,
);

export const PAYLOADS: ReadonlySet<string> = new Set([...AUDIO, ...VIDEO, ...BOOKS, ...SUBTITLES, ...OTHER_PAYLOADS]);
export const EXTENSIONS: ReadonlySet<string> = new Set(['par2', ...ARCHIVES, ...SIDECARS, ...IMAGES, ...PAYLOADS]);

/** What follows the last dot, in lower case, or '' without one. */
export function extensionOf(fileName: string): string {
  const dot = fileName.lastIndexOf('.');
  return dot < 0 ? '' : fileName.slice(dot + 1).toLowerCase();
}

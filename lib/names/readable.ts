import { rememberLast } from '../remembering.ts';
import { isRandom, runsOf } from './random.ts';
import { isTag } from './tags.ts';

/** What containers, discs and cameras call their files, with any numbers: `video`, `VTS_01_1`, `disc2`. */
const PACKAGING = new Set(
  `archive audio backup bdmv bin block booklet cd cdimage certificate checksum checksums chunk clipinf content cover
   data default disc disk download dsc dvd eboot feature file film folder id image img index install iso main media movie movieobject new neuer noname ordner out output package
   part payload playlist readme sample setup stream subs temp title tmp track tracklist tracks ts unnamed untitled upload vid video vol
   volume vts nieuwe map nouveau dossier nueva carpeta nuova cartella`.split(/\s+/),
);

/** What posters and their programs write when they have nothing to say. */
const PLACEHOLDERS = new Set(
  `abc another as attn autopost binaries binary by comment comments complete desc description diverse divers enjoy
   encrypted etc files fill filled filling for full here info label misc miscellaneous more my na name nfo no none null
   nzb obfuscated other par2 pars per placeholder please post posted posting private pw random re release repost
   reposted req request requested requests reup reupload sfv some sonstiges stuff subject test testing thanks undefined
   unknown uploaded uploads usenet various xyz yenc your`.split(/\s+/),
);

/** A number that is too long for a title or a year, or that of a title on a disc. */
const ID = /^(?:\d{5,}|t\d\d)$/;
const NUMBER = /^\d+$/;
const NOT_ASCII = /[^ -~]/;
/** A year, a resolution or an episode. */
const QUALIFIER = /^(?:(?:19|20)\d\d|\d{3,4}[pi]|s\d+e\d+)$/i;

const saysNothing = (word: string): boolean => PLACEHOLDERS.has(word) || PACKAGING.has(word);
const isPackaging = (word: string): boolean => PACKAGING.has(word.replace(/(?<!\d)\d+$/, ''));

/** Whether `label` has only words that say nothing: `Description`, `By req:`, `????`. A number may be an id. */
export function isPlaceholder(label: string): boolean {
  return runsOf(label.toLowerCase()).every(saysNothing);
}

/** Numbers and common words make a title once enough follows them: `300.1080p`, `My.Movie.2020`, but not `video.1080p`. */
function isQualified([first = '', ...rest]: string[]): boolean {
  if (isTag(first) || first.startsWith('0')) return false;
  const isTitle = NUMBER.test(first) ? !ID.test(first) : !isPackaging(first) || rest.length > 1;
  return isTitle && rest.some((word) => QUALIFIER.test(word) && (!isPackaging(first) || isTag(word)));
}

/** Whether a person could search for `name`, in any script: it is neither random nor packaging nor a placeholder. */
export const isReadable = rememberLast((name): boolean => {
  if (isRandom(name)) return false;
  const words = runsOf(name.toLowerCase());
  const isTelling = (word: string): boolean =>
    !NUMBER.test(word) && !isTag(word) && !saysNothing(word) && !isPackaging(word);
  const telling = words.filter(isTelling).join('');
  // Two letters name a film, but not beside an id: `134510-rp-0`, `B1_t03`.
  const hasId = words.some((word) => ID.test(word));
  return telling.length > (hasId ? 2 : 1) || NOT_ASCII.test(telling) || isQualified(words);
});

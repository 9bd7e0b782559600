import { rememberLast } from '../remembering.ts';
import { withoutAddresses } from './adverts.ts';
import { sharesAWord } from './compare-words.ts';
import { hasExtension, titleOf } from './files.ts';
import { splitPassword } from './password.ts';
import { tidy } from './punctuation.ts';
import { isPlaceholder, isReadable } from './readable.ts';
import { hasTitleMark, hasVideoMark } from './tags.ts';

/** `Re: `, `REQ 1234 - `, `*REPOST* `, `[12345] `: what comes before a title and is no part of it. */
const LEAD_IN =
  /^(?:re: +|presents +|attn:? \w+ - |(?:(?:by |as )?req(?:uest(?:ed)?)?|attn) ?: *|req ?#?\d+ *(?:- *)?|(?:repost|reup)[*: ][ -]*|[[(] ?\d{5,} ?[\])][ -]*)+/i;
/** And what comes after it. */
const SIGN_OFF = /(?<=\S) (?:- )?(?:\*?(?:repost|reup)|(?:posted|uploaded) by .+)$/i;
const BRACKETS_AT_AN_END = /^[[(][^[\]()]*[\])]|[[(][^[\]()]*[\])]$/g;
/** A name in the scene's style: three or more words joined by dots or underscores, and a group at the end. */
const SCENE_NAME = /^(?:[^\s._]+[._]+){2,}[^\s._]+-\w+$/;
const AROUND_SCENE_NAME = / - | by |\| |(?:^| )[[(]|[\])](?: |$)|\]\[|(?:^|[. ])presents[ :-]+/i;

/** A scene name is a whole title, so whatever stands around it is not. It starts with a word, not an episode. */
export function isSceneName(text: string): boolean {
  return (
    SCENE_NAME.test(text) &&
    /^[\p{L}\p{N}]/u.test(text) &&
    !hasVideoMark(text.split(/[._]/, 1).join()) &&
    isReadable(text)
  );
}

const titleInField = rememberLast((field): string => {
  const bare = field.replace(LEAD_IN, '').replace(SIGN_OFF, '');
  const title = tidy(bare.replace(BRACKETS_AT_AN_END, (tag) => (isPlaceholder(tag) ? '' : tag)));
  const pieces = title.split(AROUND_SCENE_NAME);
  return (pieces.length > 1 ? pieces.map(tidy).find(isSceneName) : undefined) ?? title;
});

/** The title in a folder's name, or null if that is not readable. */
export const titleInFolderName = rememberLast((folder): string | null => {
  const title = tidy(withoutAddresses(splitPassword(folder).text).replace(LEAD_IN, ''));
  return isReadable(title) ? title : null;
});

/** `.mkv`, an episode, a resolution or a codec, written backwards. */
const BACKWARDS = /^vkm\.|(?<![a-zA-Z\d])(?:\d\d[eE]\d\d[sS]|p(?:027|0801|0612)|[45]62[xX])(?![a-zA-Z\d])/;

const reversed = (text: string): string => Array.from(text).reverse().join('');

/** The title in a file's name, likewise. Some posters write it backwards, with its extension or without. */
export function titleInFileName(fileName: string): string | null {
  if (!BACKWARDS.test(fileName) || hasVideoMark(fileName)) return titleInFolderName(titleOf(fileName));
  const whole = reversed(fileName);
  return titleInFolderName(hasExtension(whole) ? titleOf(whole) : reversed(titleOf(fileName)));
}

/** The title in the field of a label that looks most like one, or null if none is readable. */
export function titleInLabel(fields: readonly string[], stem: string): string | null {
  const titles = fields.map(titleInField).filter(isReadable);
  if (titles.length <= 1) return titles[0] ?? null;
  const ranked = titles.map((title) => ({
    title,
    signs: [hasVideoMark(title), hasTitleMark(title), sharesAWord(title, stem)].filter(Boolean).length,
  }));
  return ranked.sort((a, b) => b.signs - a.signs || b.title.length - a.title.length)[0]?.title ?? null;
}

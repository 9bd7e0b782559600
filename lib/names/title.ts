import { tidy } from './label.ts';
import { isPlaceholder, isReadable } from './readable.ts';
import { hasTitleMark, hasVideoMark } from './tags.ts';
import { significantWords } from './words.ts';

/** `Re: `, `REQ 1234 - `, `*REPOST* `, `[1234] `: what comes before a title and is no part of it. */
const LEAD_IN =
  /^(?:(?:re|by req|req|request|attn) ?: *|req(?:id:)? ?#?\d+ *-? *|(?:repost|reup)[*:] *|\[ ?\d+ ?\][ -]*|\(\d{5,}\) *)+/i;
const BRACKETED_TAG = /^[[(]([^[\]()]*)[\])][ -]*|[ -]*[[(]([^[\]()]*)[\])]$/g;
/** A name in the scene's style: words joined by dots or underscores, and a group at the end. */
const SCENE_NAME = /^[^\s._]+(?:[._]+[^\s._]+){2,}$/;
const AROUND_SCENE_NAME = /^[[(][^[\]()]*[\])] *|(?<= )- | [[(]|[\])] |\]\[|[. ]presents[ :-]+/i;

function titleIn(field: string): string {
  const bare = tidy(field.replace(LEAD_IN, '').replace(BRACKETED_TAG, (tag) => (isPlaceholder(tag) ? '' : tag)));
  if (!bare.includes(' ') && !/presents/i.test(bare)) return bare;
  const pieces = bare.split(AROUND_SCENE_NAME).map(tidy);
  return (
    pieces.find(
      (piece) => SCENE_NAME.test(piece) && hasVideoMark(piece) && !hasVideoMark(piece.slice(0, 6)) && isReadable(piece),
    ) ?? bare
  );
}

export function sharesAWord(a: string, b: string): boolean {
  const words = significantWords(a);
  return [...significantWords(b)].some((word) => words.has(word) && !/^\d+$/.test(word));
}

/** Of a label's fields, the title in the one that looks most like a title. Null if none is readable. */
export function bestTitle(fields: string[], stem: string): string | null {
  const titles = fields.map(titleIn).filter(isReadable);
  if (titles.length <= 1) return titles[0] ?? null;
  const rank = (title: string): number =>
    Number(hasVideoMark(title)) + Number(hasTitleMark(title)) + Number(sharesAWord(title, stem));
  return titles.toSorted((a, b) => rank(b) - rank(a) || b.length - a.length)[0] ?? null;
}

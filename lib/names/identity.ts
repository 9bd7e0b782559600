import { hasExtension, stemOf } from './files.ts';
import { isRandom, isUnique } from './random.ts';
import { isOneOfASet, readsAsTitle } from './release-title.ts';
import { hasTitleMark, hasVideoMark } from './tags.ts';
import { sharesAWord, titleInFileName, titleInLabel } from './title.ts';
import { fold, wordCount } from './words.ts';

/** Which upload a file belongs to, and what that is called. */
export interface Identity {
  /** What all files of one upload share: the label, or the stem where that says nothing. Case-folded unless random. */
  key: string;
  /** The key is a long random string, which identifies the upload whoever the poster is. */
  anyPoster: boolean;
  /** The title alone, if label or stem is readable. */
  name: string | null;
  /** The name is only a label that may say nothing of the upload: a nickname, a slogan, a site or a code. */
  doubtful: boolean;
}

/** A stem of this many words is a title; a label of fewer may be a nickname. */
const TITLE_WORDS = 3;
/** A shorter stem that looks random may be an abbreviation. */
const MIN_RANDOM_STEM_LENGTH = 12;

const RELEASE_GROUP = /-\w+$/;

/** Whether `title` is only what a poster writes over many uploads, and the real title is the file's. */
function isSlogan(title: string, fileName: string, fileTotal: number | null): boolean {
  // `[1/1] Charts 2012 - "Band - Some Album.rar"`: over a single file, even a year does not make a title.
  if (fileTotal === 1 ? hasVideoMark(title) : hasTitleMark(title)) return false;
  const stem = stemOf(fileName);
  const isLone = fileTotal === 1 || (fileTotal === null && !isOneOfASet(fileName));
  const isUnderNickname = wordCount(title) === 1 && hasTitleMark(stem) && !isOneOfASet(fileName);
  const standsAlone = hasVideoMark(stem) || ((isLone || isUnderNickname) && wordCount(stem) >= TITLE_WORDS);
  if (!standsAlone) return false;
  const subject = stem.replace(RELEASE_GROUP, '');
  return !sharesAWord(title, subject) && !` ${fold(subject)} `.includes(` ${fold(title)} `);
}

/** `Nickname [01/20] "q7Lm2XcV9tRb4NzK.part01.rar"`: the stem is the upload's own, the label need not be. */
function isNicknameOverRandomStem(label: string, fileName: string): boolean {
  if (wordCount(label) >= TITLE_WORDS || isUnique(label) || !hasExtension(fileName)) return false;
  const stem = stemOf(fileName);
  return stem.length >= MIN_RANDOM_STEM_LENGTH && isRandom(stem);
}

/** `fields` are the label's; `fileName` is '' where the subject shows none. */
export function identify(fields: string[], fileName: string, fileTotal: number | null): Identity {
  const label = fields.join(' ');
  const stem = stemOf(fileName);
  // Most of a feed, so it is settled first.
  if (label === '' && isUnique(stem)) return { key: stem, anyPoster: true, name: null, doubtful: false };

  const title = titleInLabel(fields, stem);
  const slogan = title !== null && isSlogan(title, fileName, fileTotal);
  const name = title === null || slogan ? (titleInFileName(fileName) ?? title) : title;

  // A label that could head many uploads needs the stem to tell them apart. One with a number in it is taken for an id.
  const isShared = !/\d{3}/.test(label) && (slogan || (!/\d/.test(label) && isNicknameOverRandomStem(label, fileName)));
  const needsStem = label === '' || isShared || (fileTotal === 1 && fold(label) !== fold(stem));
  const key = needsStem ? `${label} ${stem}`.trim() : label;
  const doubtful = name !== null && name === title && !readsAsTitle(name) && isNicknameOverRandomStem(label, fileName);
  return {
    ...(isRandom(key) ? { key, anyPoster: isUnique(key) } : { key: fold(key), anyPoster: false }),
    name,
    doubtful,
  };
}

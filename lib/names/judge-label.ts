import { fold, sharesAWord, significantWords, wordCount } from './compare-words.ts';
import { BOOKS, extensionOf } from './extensions.ts';
import { hasExtension, roleOf, stemOf } from './files.ts';
import { isSceneName, titleInFileName } from './find-title.ts';
import {
  BOAST,
  isAbbreviation,
  isAnotherWork,
  namesAWork,
  namesItsMaker,
  readsAsTitle,
  SAYS,
  weigh,
} from './judge-title.ts';
import { isOneOfASet } from './own-title.ts';
import { isCoded, isRandom } from './random.ts';
import { isFilmTitle } from './shared-title.ts';
import { hasFullVideoMarks, hasOnlyQuality, hasTitleMark, hasVideoMark } from './tags.ts';

/** What comes of holding the title that a label claims against the file's name. */
export interface LabelVerdict {
  name: string;
  doubtful: boolean;
  /** The label could head many uploads, which only their stems tell apart. */
  isShared: boolean;
}

/** A stem of this many words is a title even without a year. */
const TITLE_WORDS = 3;
/** A shorter stem that looks random may be an abbreviation. */
const MIN_RANDOM_STEM_LENGTH = 12;

const RELEASE_GROUP = /-\w+$/;
const PLAYLIST = /\.(?:m3u8?|cue)$/i;

/** A nickname, or words that advertise the poster. */
const isSignature = (title: string): boolean => BOAST.test(title) || (wordCount(title) === 1 && !hasTitleMark(title));

/** A year makes a title, but not of a boast. A quality alone may be what all of a poster's uploads have. */
const standsAlone = (title: string): boolean => readsAsTitle(title) && !BOAST.test(title) && !hasOnlyQuality(title);

const isHiddenStem = (stem: string): boolean =>
  stem.length >= MIN_RANDOM_STEM_LENGTH && (isRandom(stem) || isCoded(stem));

/** Whether a file's stem is random or a code, and its upload's own. Without an extension it may be the file's alone. */
export const hasOwnStem = (fileName: string): boolean => hasExtension(fileName) && isHiddenStem(stemOf(fileName));

/** Whether a doubtful label leaves the grouping to a stem that is not readable. */
function yieldsToStem(title: string, fileName: string, fileTotal: number | null): boolean {
  const stem = stemOf(fileName);
  // The counter rule joins files that each have a stem of their own.
  if (fileTotal !== null) return isHiddenStem(stem);
  return (isHiddenStem(stem) || isRandom(stem)) && (hasExtension(fileName) || isSignature(title));
}

function isAbout(title: string, fileTitle: string): boolean {
  const subject = fileTitle.replace(RELEASE_GROUP, '');
  return sharesAWord(title, subject) || ` ${fold(subject)} `.includes(` ${fold(title)} `);
}

/** Scene groups abbreviate their file names in lower case, so those say more only if they have all of the label. */
function saysMore(fileTitle: string, title: string): boolean {
  if (weigh(title) === SAYS.words && namesItsMaker(fileTitle) && !namesItsMaker(title)) return true;
  if (weigh(fileTitle) <= weigh(title)) return false;
  const words = significantWords(fileTitle);
  return /\p{Lu}/u.test(fileTitle) || [...significantWords(title)].every((word) => words.has(word));
}

/** A slogan may have a year and a quality too. It shows over a film or a packed album that is of something else. */
function isSloganOver(title: string, fileTitle: string, fileName: string): boolean {
  const isPacked = namesItsMaker(fileTitle) && roleOf(fileName) !== 'payload' && !PLAYLIST.test(fileName);
  const isWork = (isPacked || hasFullVideoMarks(fileTitle)) && /\p{Lu}/u.test(fileTitle) && !isOneOfASet(fileName);
  return isWork && isAnotherWork(title, fileTitle);
}

/** Under a label that is about something else, a file's title may be the upload's own. */
function overStranger(title: string, fileTitle: string, fileName: string, fileTotal: number | null): LabelVerdict {
  const isLone = fileTotal === 1 || fileTotal === null;
  const byFile = (isShared: boolean): LabelVerdict => ({ name: fileTitle, doubtful: false, isShared });
  const isBook = BOOKS.has(extensionOf(fileName));
  const isWork = isBook ? namesAWork(fileTitle) : namesItsMaker(fileTitle) && roleOf(fileName) !== 'payload';
  // `[1/1] Charts 2012 - "Band - Some Album.rar"`: over a work of its own, even a year does not make a title.
  const isOwnWork = fileTotal === 1 || (isLone && isWork && !PLAYLIST.test(fileName));
  if (isOwnWork && !hasVideoMark(title) && wordCount(fileTitle) >= TITLE_WORDS) return byFile(true);
  if (standsAlone(title)) {
    if (!saysMore(fileTitle, title)) return { name: title, doubtful: false, isShared: false };
    // Films are each an upload. Episodes under one counter are a season.
    return byFile(isLone || isFilmTitle(fileTitle));
  }
  if (isBook && !isLone && !isSignature(title)) return { name: title, doubtful: false, isShared: false };
  const isTitle = isWork || hasVideoMark(fileTitle) || (readsAsTitle(fileTitle) && wordCount(fileTitle) > 1);
  // A playlist stays with its tracks, which only the label holds together.
  if (isTitle || (isLone && wordCount(fileTitle) >= TITLE_WORDS)) return byFile(!PLAYLIST.test(fileName));
  // Neither shows itself to be a title, so what is inside decides.
  const isLikelier = wordCount(fileTitle) > 1 || (BOAST.test(title) && !isAbbreviation(fileTitle));
  const name = isSignature(title) && !hasTitleMark(title) && isLikelier ? fileTitle : title;
  return { name, doubtful: true, isShared: false };
}

/** Judges a label's title. `fileName` is '' where the subject shows none. */
export function judgeLabel(title: string, fileName: string, fileTotal: number | null): LabelVerdict {
  const asClaimed = (doubtful: boolean, isShared = false): LabelVerdict => ({ name: title, doubtful, isShared });
  if (hasFullVideoMarks(title) && isSceneName(title)) return asClaimed(false);
  const [stem, fileTitle] = [stemOf(fileName), titleInFileName(fileName)];
  if (fileTitle !== null && isSloganOver(title, fileTitle, fileName))
    return { name: fileTitle, doubtful: false, isShared: true };
  if (hasFullVideoMarks(title) || (isSceneName(title) && !hasFullVideoMarks(fileName))) return asClaimed(false);
  if (fileName === '') return asClaimed(isCoded(title) || (isSignature(title) && !standsAlone(title)));

  if (fileTotal !== 1 && isOneOfASet(fileName) && !isRandom(stem) && !hasVideoMark(stem)) {
    return asClaimed(isSignature(title) && !standsAlone(title) && !isAbout(title, stem));
  }
  if (fileTitle === null || isCoded(fileTitle)) {
    if (isCoded(title) || !standsAlone(title)) return asClaimed(true, yieldsToStem(title, fileName, fileTotal));
    return asClaimed(false, fileTotal === null && hasOwnStem(fileName));
  }
  if (isCoded(title)) return { name: fileTitle, doubtful: weigh(fileTitle) === SAYS.words, isShared: false };
  if (fold(fileTitle) === fold(title) && !isAbbreviation(title)) return asClaimed(false);
  if (!isAbout(title, fileTitle)) return overStranger(title, fileTitle, fileName, fileTotal);
  if (!saysMore(fileTitle, title)) return asClaimed(false);
  // A counter says that the poster means these files as one upload, such as a season. Without one, each episode is.
  return { name: fileTitle, doubtful: false, isShared: fileTotal === null && hasVideoMark(fileTitle) };
}

import { findFileCounter, findPartCounter } from './counters.ts';
import { AUDIO, IMAGES, extensionOf } from './extensions.ts';
import { findBareName, findQuotedName, type FoundName } from './file-name.ts';
import { hasExtension, stemOf, titleOf } from './files.ts';
import { labelFields, tidy } from './label.ts';
import { isRandom, isReadable, isUnique } from './readable.ts';
import { hasTitleMark, hasVideoMark } from './tags.ts';
import { bestTitle, sharesAWord } from './title.ts';

export { findPartCounter, type PartCounter } from './counters.ts';

export interface Subject {
  fileName: string | null;
  fileIndex: number | null;
  fileTotal: number | null;
  part: number | null;
  parts: number | null;
  /** The rest, without sizes, "yEnc", adverts and channel tags. '' when absent or a placeholder. */
  label: string;
  /** It shows a part counter and either a file name or "yEnc", or is a yEnc file of one article (part 1 of 1). */
  binary: boolean;
  /** What all files of one upload share: the label, or the stem where that says nothing. Case-folded unless random. */
  key: string;
  /** The key is a long random string, which identifies the upload whoever the poster is. */
  anyPoster: boolean;
  /** The title alone, if label or stem is readable. */
  name: string | null;
}

/** Real subjects stay well below this. Of a longer one, both ends are read. */
const MAX_LENGTH = 600;
const HAS_YENC = /(?<![a-z])yenc(?![a-z])/i;
const TRACK_NUMBER = /^\d{1,3}[ ._-]/;

// Each step cuts what it found out of the text, and leaves one of these marks for the next.
const COUNTER_MARK = '\n';
const NAME_MARK = '\t';

const cut = (text: string, { start, end }: { start: number; end: number }, mark: string): string =>
  text.slice(0, start) + mark + text.slice(end);

/** `text` at a bounded length, free of our marks, with its quotes as quotes. */
function prepare(text: string): string {
  const bounded =
    text.length > MAX_LENGTH
      ? `${text.slice(0, MAX_LENGTH / 2)} ${text.slice(-MAX_LENGTH / 2)}`.replace(/\p{Surrogate}/gu, '')
      : text;
  return bounded.replace(/&?#34;|&quot;|[\t\n]/g, (found) => (found.length > 1 ? '"' : ' '));
}

function takeApart(text: string): Pick<Subject, 'fileName' | 'fileIndex' | 'fileTotal'> & { fields: string[] } {
  const quoted = findQuotedName(text);
  let rest = quoted ? cut(text, quoted, NAME_MARK) : text;
  const counter = findFileCounter(rest);
  if (counter) rest = cut(rest, counter, COUNTER_MARK);

  let found: FoundName | null = quoted;
  if (!quoted || !hasExtension(quoted.name)) {
    // Quotes may also hold a title, with the file name bare behind it.
    const bare = findBareName(rest, counter !== null);
    if (bare?.name && bare.start > rest.indexOf(NAME_MARK)) {
      found = bare;
      rest = cut(rest, bare, NAME_MARK).replace(NAME_MARK, () => (quoted ? `"${quoted.name}"` : NAME_MARK));
    }
  }
  const fileName = found?.name.replace(/[\t\n]/g, ' ') ?? null;
  // A label that repeats a track's name would differ for every track.
  if (fileName && TRACK_NUMBER.test(fileName) && AUDIO.has(extensionOf(fileName)))
    rest = rest.replace(fileName, COUNTER_MARK);
  return { fileName, fileIndex: counter?.index ?? null, fileTotal: counter?.total ?? null, fields: labelFields(rest) };
}

/** Whether `title` is only what a poster writes over all uploads, so that the file's own name is the real title. */
function isSlogan(title: string, fileName: string, isCounted: boolean): boolean {
  const stem = stemOf(fileName);
  if (hasTitleMark(title) || !isReadable(stem) || sharesAWord(title, stem) || fold(stem).includes(fold(title)))
    return false;
  if (hasVideoMark(stem)) return true;
  const extension = extensionOf(fileName);
  const isOneOfMany = isCounted || AUDIO.has(extension) || IMAGES.has(extension) || TRACK_NUMBER.test(stem);
  return !isOneOfMany && stem.split(/[ ._]+/).length >= 3;
}

/** `text` as all its spellings have it. `+` and `#` stay, which tell C++ from C#. */
function fold(text: string): string {
  return (
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}+#]+/gu, ' ')
      .trim() || text
  );
}

function identify(
  fields: string[],
  fileName: string | null,
  fileTotal: number | null,
): Pick<Subject, 'key' | 'anyPoster' | 'name'> {
  const label = fields.join(' ');
  const stem = stemOf(fileName ?? '');
  if (label === '' && isUnique(stem)) return { key: stem, anyPoster: true, name: null };

  const title = bestTitle(fields, stem);
  const slogan = title !== null && fileName !== null && isSlogan(title, fileName, (fileTotal ?? 1) > 1);
  const fileTitle = title === null || slogan ? tidy(titleOf(fileName ?? '')) : '';
  const name = isReadable(fileTitle) ? fileTitle : title;

  // A label that could head many uploads does not tell them apart; one with a number in it is taken to.
  const isVague =
    !/\d/.test(label) &&
    (slogan ||
      (!isRandom(label) && isUnique(stem) && hasExtension(fileName ?? '') && label.split(/[ ._]+/).length < 3));
  const needsStem = label === '' || isVague || (fileTotal === 1 && fold(label) !== fold(stem));
  const key = needsStem ? `${label} ${stem}`.trim() : label;
  return { key: isRandom(key) ? key : fold(key), anyPoster: isUnique(key), name };
}

/** Reads a decoded Subject header. Nothing but `part` depends on the part number. */
export function readSubject(decoded: string): Subject {
  const counter = findPartCounter(decoded);
  const text = counter
    ? prepare(decoded.slice(0, counter.start)) + COUNTER_MARK + prepare(decoded.slice(counter.end))
    : prepare(decoded);
  const { fileName, fileIndex, fileTotal, fields } = takeApart(text);
  const label = fields.join(' ');

  const isYenc = HAS_YENC.test(text);
  // `Review of "Some Film" (1/2)` quotes no file.
  const showsFile = fileName !== null && (isYenc || fileTotal !== null || label === '' || hasExtension(fileName));
  const binary = counter ? isYenc || showsFile : isYenc && showsFile;
  const onlyPart = binary ? 1 : null;
  const { key, anyPoster, name } = identify(fields, fileName, fileTotal);
  return {
    fileName,
    fileIndex,
    fileTotal,
    part: counter?.part ?? onlyPart,
    parts: counter?.parts ?? onlyPart,
    label,
    binary,
    key,
    anyPoster,
    name,
  };
}

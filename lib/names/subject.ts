import { findFileCounter, findPartCounter } from './counters.ts';
import { AUDIO, extensionOf } from './extensions.ts';
import { hasExtension, titleOf, volumeNumber } from './files.ts';
import { findBareName, findQuotedName } from './find-file-name.ts';
import { identify, type Identity } from './identity.ts';
import { labelFields } from './label.ts';
import { firstCharacters, lastCharacters, MAX_SUBJECT_LENGTH } from './limits.ts';
import { splitPassword } from './password.ts';
import { withStraightQuotes } from './quotes.ts';
import { isPlaceholder } from './readable.ts';

export interface Subject extends Identity {
  fileName: string | null;
  fileIndex: number | null;
  fileTotal: number | null;
  part: number | null;
  parts: number | null;
  /** The rest, without sizes, "yEnc", adverts and channel tags. '' when absent or a placeholder. */
  label: string;
  /** From `{{…}}` or `password=…`. No other field has it. */
  password: string | null;
  /** It shows a part counter and either a file name or "yEnc", or is a yEnc file of one article (part 1 of 1). */
  binary: boolean;
}

export const HAS_YENC = /(?<![a-z])yenc(?![a-z])/i;

// Each step cuts what it found out of the text, and leaves one of these marks for the next.
const COUNTER_MARK = '\n';
const NAME_MARK = '\t';

const cut = (text: string, { start, end }: { start: number; end: number }, mark: string): string =>
  text.slice(0, start) + mark + text.slice(end);

/** `text` free of our marks. Of one that is too long, both ends are kept. */
function prepare(text: string): string {
  const half = MAX_SUBJECT_LENGTH / 2;
  const bounded =
    text.length > MAX_SUBJECT_LENGTH ? `${firstCharacters(text, half)} ${lastCharacters(text, half)}` : text;
  return bounded.replace(/[\t\n]/g, ' ');
}

/** A label that repeats the name of a track or a volume would differ from file to file. */
function withoutEcho(text: string, fileName: string): string {
  if (!text.includes(fileName)) return text;
  if (/^\d/.test(fileName) && AUDIO.has(extensionOf(fileName))) return text.replace(fileName, COUNTER_MARK);
  return volumeNumber(fileName) === null ? text : text.replace(fileName, () => titleOf(fileName));
}

function takeApart(
  text: string,
): Pick<Subject, 'fileName' | 'fileIndex' | 'fileTotal'> & { fields: readonly string[] } {
  const quoted = findQuotedName(text);
  let rest = quoted ? cut(text, quoted, NAME_MARK) : text;
  const counter = findFileCounter(rest);
  if (counter) rest = cut(rest, counter, COUNTER_MARK);

  let fileName = quoted?.name ?? null;
  const bare = quoted && hasExtension(quoted.name) ? null : findBareName(rest, counter !== null);
  if (bare?.name && bare.start > rest.indexOf(NAME_MARK)) {
    rest = cut(rest, bare, NAME_MARK);
    // What was quoted ahead of a bare file name is a title, and goes back into the label.
    if (quoted) rest = rest.replace(NAME_MARK, () => `"${quoted.name}"`);
    fileName = bare.name;
  }
  if (fileName !== null) rest = withoutEcho(rest, fileName);
  return {
    fileName: fileName?.replaceAll(COUNTER_MARK, ' ') ?? null,
    fileIndex: counter?.index ?? null,
    fileTotal: counter?.total ?? null,
    fields: labelFields(rest),
  };
}

/** A file may be posted under its path. Its top folder then stands in for a label. */
function identifyPath(fields: readonly string[], path: string, fileTotal: number | null): Identity {
  const [, folder, fileName] = (path.includes('/') && /^\/?([^/]+)\/(?:.*\/)?([^/]+\.\w+)$/.exec(path)) || [];
  if (!folder || !fileName) return identify(fields, path, fileTotal);
  return identify(fields.length > 0 || isPlaceholder(folder) ? fields : [folder], fileName, fileTotal);
}

/** Reads a decoded Subject header. Nothing but `part` depends on the part number. */
export function readSubject(decoded: string): Subject {
  const counter = findPartCounter(decoded);
  const marked = counter
    ? prepare(decoded.slice(0, counter.start)) + COUNTER_MARK + prepare(decoded.slice(counter.end))
    : prepare(decoded);
  const { text, password } = splitPassword(withStraightQuotes(marked));
  const { fileName, fileIndex, fileTotal, fields } = takeApart(text);
  const label = fields.join(' ');

  const isYenc = HAS_YENC.test(text);
  // `Review of "Some Film" (1/2)` quotes no file.
  const showsFile = fileName !== null && (isYenc || fileTotal !== null || label === '' || hasExtension(fileName));
  const binary = counter ? isYenc || showsFile : isYenc && showsFile;
  const onlyPart = binary ? 1 : null;
  const { key, anyPoster, name, doubtful, labelTitle } = identifyPath(fields, fileName ?? '', fileTotal);
  return {
    fileName,
    fileIndex,
    fileTotal,
    part: counter?.part ?? onlyPart,
    parts: counter?.parts ?? onlyPart,
    label,
    password,
    binary,
    key,
    anyPoster,
    name,
    doubtful,
    labelTitle,
  };
}

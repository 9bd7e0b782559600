import { fold } from './compare-words.ts';
import { stemOf } from './files.ts';
import { titleInFileName, titleInLabel } from './find-title.ts';
import { hasOwnStem, judgeLabel, type LabelVerdict } from './judge-label.ts';
import { isCoded, isRandom, isUnique } from './random.ts';
import { isFilmTitle } from './shared-title.ts';
import { beforeMarks } from './tags.ts';

/** Which upload a file belongs to, and what that is called. */
export interface Identity {
  /** What all files of one upload share: the label, or the stem where that says less. Case-folded unless random. */
  key: string;
  /** The key is a long random string, which identifies the upload whoever the poster is. */
  anyPoster: boolean;
  /** The title alone, if label or stem is readable. */
  name: string | null;
  /** The name may say nothing of the upload: it could be a nickname, a slogan, a site or a code. */
  doubtful: boolean;
  /** The title that the label claims, whether or not it is the name. */
  labelTitle: string | null;
}

/** A label with a number this long in it, other than a year, is taken for an id and holds its files together. */
const ID = /(?<!\d)(?!(?:19|20)\d\d\b)\d{3}/;

type Key = Pick<Identity, 'key' | 'anyPoster'>;

function keyOf(text: string): Key {
  return isRandom(text) ? { key: text, anyPoster: isUnique(text) } : { key: fold(text), anyPoster: false };
}

/** `verdict` is null for a label that is not readable. */
function keyFor(label: string, fileName: string, fileTotal: number | null, verdict: LabelVerdict | null): Key {
  const stem = stemOf(fileName);
  // Without a counter nothing else would part two uploads, so the label has to be mostly a code.
  const hasId = ID.test(label) && (fileTotal !== null || isCoded(label));
  if (label === '' || (verdict?.isShared && !hasId)) return keyOf(stem);
  // An unreadable label may be a nickname too (`zrtkq`). Only a counter makes it safe to take it for an id.
  const isId = fileTotal !== null && (/\d/.test(label) || isUnique(label));
  const isNickname = !verdict && !isId && hasOwnStem(fileName);
  if ((isNickname || fileTotal === 1) && fold(label) !== fold(stem)) return keyOf(`${label} ${stem}`.trim());
  const { key, anyPoster } = keyOf(label);
  // An id holds a film's discs and extras together, but not two films.
  const title = !verdict || verdict.isShared ? titleInFileName(fileName) : null;
  return { key: title !== null && isFilmTitle(title) ? `${key} ${fold(beforeMarks(title))}` : key, anyPoster };
}

/** `fields` are the label's; `fileName` is '' where the subject shows none. */
export function identify(fields: readonly string[], fileName: string, fileTotal: number | null): Identity {
  const label = fields.join(' ');
  const stem = stemOf(fileName);
  // Most of a feed, so it is settled first.
  if (label === '' && isUnique(stem))
    return { key: stem, anyPoster: true, name: null, doubtful: false, labelTitle: null };

  const labelTitle = titleInLabel(fields, stem);
  const verdict = labelTitle === null ? null : judgeLabel(labelTitle, fileName, fileTotal);
  const name = verdict?.name ?? titleInFileName(fileName);
  const doubtful = verdict?.doubtful ?? (name !== null && isCoded(name));

  const { key, anyPoster } = keyFor(label, fileName, fileTotal, verdict);
  return { key, anyPoster, name, doubtful, labelTitle };
}

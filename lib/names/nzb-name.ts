import { distinct, maxBy } from '../lists.ts';
import { sharesAWord, significantWords } from './compare-words.ts';
import { isSidecar } from './files.ts';
import { titleInFileName } from './find-title.ts';
import {
  areRivalTitles,
  isAbbreviation,
  namesItsMaker,
  readsAsTitle,
  readsAsVideoTitle,
  SAYS,
  weigh,
} from './judge-title.ts';
import { MAX_FILE_NAME_LENGTH, MAX_SUBJECT_LENGTH } from './limits.ts';
import { isOneOfASet } from './own-title.ts';
import { splitPassword } from './password.ts';
import { tidy } from './punctuation.ts';
import { isReadable } from './readable.ts';
import type { Subject } from './subject.ts';

/** A browser puts the number of a copy before the extension. */
const FILE_ENDING = /(?: ?\(\d{1,2}\)(?=\.nzb))?(?:\.nzb|\.xml)?(?:\.gz)?$/i;

function titleIn(
  text: string,
  read: (title: string) => string | null,
): { title: string | null; password: string | null } {
  if (text.length > MAX_SUBJECT_LENGTH) return { title: null, password: null };
  const { text: title, password } = splitPassword(text.trim());
  return {
    title: title.length <= MAX_FILE_NAME_LENGTH ? read(password === null ? title : tidy(title)) : null,
    password,
  };
}

/** A doubtful label, an abbreviation, or the title of one track does not name the whole. */
function namesWhole({ name, fileName, doubtful, labelTitle }: Subject): boolean {
  return !doubtful && !isAbbreviation(name ?? '') && (name === labelTitle || !isOneOfASet(fileName ?? ''));
}

function saysMore(title: string, subjects: Subject[]): boolean {
  const payload = subjects.filter(({ fileName }) => !isSidecar(fileName, 0));
  const names = distinct(
    (payload.length > 0 ? payload : subjects).filter(namesWhole).flatMap(({ name }) => name ?? []),
  );
  const best = maxBy(names, weigh);
  if (best === undefined) return true;
  if (weigh(best) === SAYS.words) return readsAsTitle(title) || (namesItsMaker(title) && !namesItsMaker(best));
  // Against a real title it has to be about the same thing. Episodes, each under its own title, do not name their pack.
  const isAboutIt = sharesAWord(title, best) || !areRivalTitles(title, best);
  return isAboutIt && weigh(title) > (names.length > 1 ? SAYS.words : weigh(best));
}

/**
 * What an NZB says of its upload beyond its subjects. The name is its meta's, or its file's where that says more than
 * the subjects do; null leaves the naming to them. `fileName` is without folders. The password is one found in either.
 */
export function nameOfNzb(
  metaName: string | null | undefined,
  fileName: string,
  subjects: Subject[],
): { name: string | null; password: string | null } {
  const meta = titleIn((metaName ?? '').replace(FILE_ENDING, ''), (title) => (isReadable(title) ? title : null));
  const file = titleIn(fileName.replace(FILE_ENDING, ''), (title) => titleInFileName(`${title}.nzb`));
  const name = meta.title ?? (file.title !== null && saysMore(file.title, subjects) ? file.title : null);
  return { name, password: meta.password ?? file.password };
}

/** A spot's title is often prose. Its description may give the release's own name, which clients can read. */
export function nameOfSpot(title: string, description: string): string {
  const words = readsAsVideoTitle(title) ? [] : [...significantWords(title)];
  if (words.length === 0) return title;
  const isItsName = (name: string): boolean =>
    name.length <= MAX_FILE_NAME_LENGTH &&
    readsAsVideoTitle(name) &&
    words.every((word) => significantWords(name).has(word));
  return description.split(/[\s[\]]+/).find(isItsName) ?? title;
}

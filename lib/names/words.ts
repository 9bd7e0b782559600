import { EXTENSIONS } from './extensions.ts';
import { SIZE, withoutAdverts } from './label.ts';
import { isPlaceholder } from './readable.ts';
import { isTag } from './tags.ts';

/** Real subjects stay well below this. */
const MAX_LENGTH = 600;
const WORDS = /[\p{L}\p{M}\p{N}]{4,}/gu;
/** Words that unrelated uploads share all the time. */
const COMMON = new Set(
  `bytes kbytes mbytes gbytes proper repack internal limited multi dubbed subbed german french english dutch season
   episode edition with from this that your`.split(/\s+/),
);

/** The words of four or more letters or digits that could tie a subject to another, in lower case. */
export function significantWords(subject: string): Set<string> {
  const text = withoutBoilerplate(subject.slice(0, MAX_LENGTH)).toLowerCase();
  const words = text.match(WORDS) ?? [];
  return new Set(
    words.filter((word) => !EXTENSIONS.has(word) && !COMMON.has(word) && !isTag(word) && !isPlaceholder(word)),
  );
}

const COUNTERS = /\d{1,9}(?:\/| of )\d{1,9}|\.vol\d{1,6}[+-]\d{1,6}|(?<=yenc[ \d()/]{0,30} )\d+/gi;

function withoutBoilerplate(subject: string): string {
  return withoutAdverts(subject).replace(SIZE, ' ').replace(COUNTERS, ' ');
}

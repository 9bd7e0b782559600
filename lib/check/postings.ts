import pLimit from 'p-limit';
import { distinct, sumOf } from '../lists.ts';
import type { Presence, Providers } from '../provider/providers.ts';
import { type Family, familyOf } from '../releases/family.ts';
import { type Article, findPart } from '../releases/posted-file.ts';
import { findArticles } from './sample.ts';
import { FIRST_STEP, type Inquiry, LATER_STEPS, type Question, survey, type Survey } from './survey.ts';

/** What a check found of a release. */
export interface Checked extends Survey {
  family: Family;
  /** The members that are postings which have gone, and give way to another. */
  dead: number[];
}

/** No more postings of one release are tried. */
const MAX_POSTINGS = 8;
/** Questions about more articles than this take turns, so that few are held in memory at once. */
const MANY_ARTICLES = FIRST_STEP.thorough;
const inTurn = pLimit(4);

type Chunks = Map<number, Buffer[]>;

function asking(chunks: Chunks, presenceOf: (article: Article) => Promise<Presence>): Question {
  const ask: Question = async (parts) => {
    const articles = findArticles(parts, chunks);
    const answers = await Promise.all(articles.map(presenceOf));
    return articles.map(({ file, part }, index) => ({ file, part, presence: answers[index]! }));
  };
  return (parts) => (sumOf(parts.values(), ({ length }) => length) > MANY_ARTICLES ? inTurn(ask, parts) : ask(parts));
}

/** Some servers say 223 to STAT for an article whose body is gone. A probe's 430 can show that, if it is so still. */
async function isStatFalse(providers: Providers, { files }: Family): Promise<boolean> {
  const [refused] = files.flatMap(({ posted, inspections }) =>
    inspections.flatMap(({ part, outcome }) => (outcome === 'missing' && findPart(posted.samples, part)) || []),
  );
  if (!refused || (await providers.stat(refused.messageId)) !== 'there') return false;
  return (await providers.hasBody(refused)) !== 'there';
}

/** Where STAT is false, only a body proves anything. Bodies are dear, so the first few decide. */
async function howToAsk(providers: Providers, family: Family, chunks: Chunks, isThorough: boolean): Promise<Inquiry> {
  const byStat = asking(chunks, ({ messageId }) => providers.stat(messageId));
  if (!(await isStatFalse(providers, family)))
    return { askPayload: byStat, askPar2: byStat, isThorough, laterSteps: LATER_STEPS };
  const byBody = asking(chunks, (article) => providers.hasBody(article));
  return { askPayload: byBody, askPar2: byStat, isThorough: false, laterSteps: [] };
}

/** Surveys a release's best posting and, while that is gone, the next. */
export async function checkPostings(
  providers: Providers,
  stored: Family,
  chunks: Chunks,
  isThorough: boolean,
): Promise<Checked> {
  const dead: number[] = [];
  for (let tried = 1; ; tried++) {
    const family =
      dead.length + (stored.check?.dead.length ?? 0) > 0 ? familyOf(stored.members, stored.inspections, dead) : stored;
    const found = await survey(family, await howToAsk(providers, family, chunks, isThorough));
    const replaceable = family.payload.filter(({ copies }) => copies.length > 0);
    if (found.verdict !== 'gone' || replaceable.length === 0 || tried === MAX_POSTINGS)
      return { ...found, family: stored, dead };
    dead.push(...distinct(replaceable.map(({ release }) => release.id)));
  }
}

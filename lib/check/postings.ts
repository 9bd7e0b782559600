import { distinct } from '../lists.ts';
import { Providers } from '../provider/providers.ts';
import type { ArticlesByFile } from '../releases/chunks.ts';
import { type Family, familyOf } from '../releases/family.ts';
import { articlesOf } from '../releases/postings.ts';
import { type PresenceQuestion, type Inquiry, STEPS, survey, type Survey } from './survey.ts';

/** What a check found of a release. */
export interface Checked extends Survey {
  family: Family;
  /** The members that are postings which have gone, and give way to another. */
  dead: number[];
}

/** No more postings of one release are tried. */
const MAX_POSTINGS = 8;

/**
 * Some servers say 223 to STAT for an article whose body is gone. Where a probe's 430 shows that, and shows it again
 * now, only a body proves anything. Bodies are dear, so the first few decide.
 */
async function howToAsk(providers: Providers, family: Family): Promise<Inquiry> {
  const stat: PresenceQuestion = ({ messageId }) => providers.stat(messageId);
  const body: PresenceQuestion = (article) => providers.hasBody(article);
  const refused = family.files.flatMap(({ posted, inspections }) =>
    posted.samples.filter(({ part }) =>
      inspections.some((found) => found.part === part && found.outcome === 'missing'),
    ),
  )[0];
  const isStatFalse = !!refused && (await stat(refused)) === 'there' && (await body(refused)) !== 'there';
  return { askPar2: stat, askPayload: isStatFalse ? body : stat, steps: isStatFalse ? STEPS.slice(0, 1) : STEPS };
}

/** Surveys a release's best posting and, while that is gone, the next. */
export async function checkPostings(
  providers: Providers,
  stored: Family,
  articles: Map<number, ArticlesByFile>,
): Promise<Checked> {
  const dead: number[] = [];
  for (let tried = 1; ; tried++) {
    const family =
      dead.length + (stored.check?.dead.length ?? 0) > 0 ? familyOf(stored.members, stored.inspections, dead) : stored;
    const own = family.files.flatMap((file) =>
      articlesOf(file, articles).map(({ part, bytes, messageId }) => ({ part, bytes, messageId, file })),
    );
    const found = await survey(family, own, await howToAsk(providers, family));
    const replaceable = family.payload.filter(({ copies }) => copies.length > 0);
    if (found.verdict !== 'gone' || replaceable.length === 0 || tried === MAX_POSTINGS)
      return { ...found, family: stored, dead };
    dead.push(...distinct(replaceable.map(({ release }) => release.id)));
  }
}

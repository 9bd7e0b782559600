import { type SampleArticle, post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { idsOf, type Indexer } from './indexer.ts';
import { at, hex, plainFiles, renamedFiles, scatter } from './uploads.ts';

export interface Upload {
  name: string;
  articles: SampleArticle[];
}

type Style = 'plain' | 'hidden' | 'scattered';

const FILES = { plain: plainFiles, hidden: renamedFiles, scattered: (name) => scatter(renamedFiles(name)) };

/** Episode `number` of a series, posted at that many half hours by a poster of its own. */
export function episode(number: number, style: Style = 'plain', groups = [SAMPLE_GROUP]): Upload {
  const name = `Alder.Creek.S01E${String(number).padStart(2, '0')}.720p-OWL`;
  const options = { at: at(30 * number), from: `poster${number}@example.net`, groups, counter: style !== 'scattered' };
  return { name, articles: post(FILES[style](name), options) };
}

/** Episodes from 1, which take the styles in turn. */
export function episodes(count: number, styles: Style[] = ['plain', 'hidden', 'scattered']): Upload[] {
  return Array.from({ length: count }, (_, index) => episode(index + 1, styles[index % styles.length]));
}

export const articlesOf = (uploads: Upload[]) => uploads.flatMap(({ articles }) => articles);

/** An article that has only a header. */
export function header(subject: string, minutes = 0, fields: Partial<SampleArticle> = {}): SampleArticle {
  return {
    messageId: `${hex(`${subject} ${minutes}`)}@example.net`,
    subject,
    from: 'poster@example.net',
    date: at(minutes).toUTCString(),
    groups: [SAMPLE_GROUP],
    bytes: 700_000,
    body: () => null,
    ...fields,
  };
}

/** Posts that are no binaries, spread evenly over some minutes. */
export function chatter(count: number, [from, until] = [0, 0]): SampleArticle[] {
  return Array.from({ length: count }, (_, index) =>
    header(`Re: talk ${index}`, from + ((until - from) * index) / count),
  );
}

/** What an indexer lists, and what it should list for these uploads. */
export const listed = async (indexer: Indexer) => (await indexer.nzbs()).map(({ name, ids }) => ({ name, ids }));
export const whole = (uploads: Upload[]) => uploads.map(({ name, articles }) => ({ name, ids: idsOf(articles) }));

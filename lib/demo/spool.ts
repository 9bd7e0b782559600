import type { GroupMarks } from '../nntp/commands.ts';
import { matcherOf } from '../operator/wildcards.ts';
import type { SampleArticle } from './posting.ts';

/** The articles that a sample server holds, numbered within each group in the order they came. */
export class Spool {
  private readonly firstNumber: number;
  private readonly groups: Map<string, SampleArticle[]>;
  private readonly byId = new Map<string, SampleArticle>();

  constructor(groups: string[], firstNumber: number) {
    this.groups = new Map(groups.map((group) => [group, []]));
    this.firstNumber = firstNumber;
  }

  add(article: SampleArticle): void {
    this.byId.set(article.messageId, article);
    for (const group of article.groups) {
      const articles = this.groups.get(group);
      if (articles) articles.push(article);
      else this.groups.set(group, [article]);
    }
  }

  find(messageId: string): SampleArticle | undefined {
    return this.byId.get(messageId);
  }

  marks(group: string): GroupMarks | null {
    const count = this.groups.get(group)?.length;
    return count === undefined ? null : { count, low: this.firstNumber, high: this.firstNumber + count - 1 };
  }

  /** A line for each group that matches a pattern (RFC 3977 §7.6.3). */
  activeLines(pattern: string): string[] {
    const isMeant = matcherOf(pattern);
    return [...this.groups]
      .filter(([group]) => isMeant(group))
      .map(([group, articles]) => `${group} ${this.firstNumber + articles.length - 1} ${this.firstNumber} n`);
  }

  /** A line for each article in the range (RFC 3977 §8.3.2). */
  overviewLines(group: string, from: number, to: number): string[] {
    const start = Math.max(0, from - this.firstNumber);
    const end = Math.max(0, to - this.firstNumber + 1);
    return (this.groups.get(group) ?? []).slice(start, end).map((article, offset) => {
      const { subject, date, messageId, bytes } = article;
      const number = this.firstNumber + start + offset;
      return `${number}\t${subject}\t${article.from}\t${date}\t<${messageId}>\t\t${bytes}\t${Math.ceil(bytes / 130)}`;
    });
  }
}

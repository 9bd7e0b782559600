import type { Shred } from './shred.ts';

/** What an article's yEnc lines say of its file, and of its place in it. */
export interface Answer {
  name: string;
  size: number;
  part: number;
  total: number;
  /** The decoded size of each of the file's articles but the last. */
  partSize: number;
}

/** Probes an article. Null where it cannot be read. */
export type Ask = (shred: Shred) => Promise<Answer | null>;

/** A file whose articles are proven to be its own. Parts that the server does not list are left out. */
export interface WalkedFile {
  /** That of its lowest part. */
  answer: Answer;
  /** In order of part. */
  parts: { part: number; shred: Shred }[];
}

/** A walk may probe this many articles, and this share of all, and earns more with each file of several parts. */
const FREE_PROBES = 48;
const PROBED_SHARE = 0.1;
const PROBES_PER_FILE = 4;
/** Whatever the answers are. */
export const MAX_PROBES = 5000;

/** One walk's probes. Each article is asked for once, and none after the walk has had its share. */
export class Answers {
  private readonly known = new Map<Shred, Answer | null>();
  private readonly ask: Ask;
  private allowed: number;

  constructor(ask: Ask, articles: number) {
    this.ask = ask;
    this.allowed = FREE_PROBES + PROBED_SHARE * articles;
  }

  get isSpent(): boolean {
    return this.known.size >= Math.min(this.allowed, MAX_PROBES);
  }

  has(shred: Shred): boolean {
    return this.known.has(shred);
  }

  /** Null also once the probes are spent: nothing is proven without an answer. */
  async of(shred: Shred): Promise<Answer | null> {
    if (!this.known.has(shred) && !this.isSpent) this.known.set(shred, await this.ask(shred));
    return this.known.get(shred) ?? null;
  }

  earn({ parts }: WalkedFile): void {
    this.allowed += Math.min(PROBES_PER_FILE, parts.length - 1);
  }
}

/** Some tools give each article a name of its own, and then this is all that two answers can agree on. */
export const isSameShape = (a: Answer, b: Answer): boolean =>
  a.size === b.size && a.total === b.total && a.partSize === b.partSize;

export const isSameFile = (a: Answer, b: Answer): boolean => isSameShape(a, b) && a.name === b.name;

/** Less than this is what is left of a file, or its end among another's articles. */
export const isMostlyThere = ({ answer, parts }: WalkedFile): boolean => 2 * parts.length > answer.total;

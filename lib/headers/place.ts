import { getOrSet, groupBy, minBy } from '../lists.ts';
import { PAUSE_SECONDS } from '../merge/rule.ts';
import { Draft, type Numbered, REPOST_SECONDS } from '../releases/draft.ts';
import { FileList } from '../releases/file-list.ts';
import { areOwnArticles, type PostedFile } from '../releases/posted-file.ts';
import { newRelease, type Release } from '../releases/release.ts';
import { covers, gapBetween, sizeOf } from '../releases/spans.ts';
import { fileIdOf, type Posting } from './gather.ts';
import { hasRoomFor, sortIntoUploads, whichGoesOn } from './uploads.ts';

/** A posting, and the group in which it was read. */
export interface Arrival {
  posting: Posting;
  group: Numbered;
}

/** A stored release. A `loose` one is unsettled and nothing refers to it, so its files can still go elsewhere. */
export interface Stored {
  release: Release;
  isLoose: boolean;
}

/** A file, and the draft that has it. */
interface Held {
  draft: Draft;
  position: number;
  file: PostedFile;
}

/** A file that is posted more often than this within the repost window is a flood, of which no more is kept. */
const MAX_POSTINGS = 100;

export const gapTo = ({ postedAt, lastAt }: PostedFile, { times }: Posting): number =>
  gapBetween([postedAt, lastAt], times);

/** How many of a posting's parts a file has, as a share of the smaller of the two. */
function overlap({ seen }: PostedFile, { articles }: Posting): number {
  return (
    articles.filter(({ part }) => covers(seen, part)).length / Math.max(1, Math.min(articles.length, sizeOf(seen)))
  );
}

/** The copy of its file that a posting belongs to: the same articles read again, or more of them. A repost has none. */
function copyFor(posting: Posting, copies: Held[]): Held | undefined {
  const proven = copies.find(({ file }) => areOwnArticles(file, posting.articles));
  if (proven) return proven;
  const fitting = copies
    .map((held) => ({ held, gap: gapTo(held.file, posting), isMore: overlap(held.file, posting) <= 1 / 2 }))
    .filter(({ held, gap, isMore }) =>
      isMore ? gap <= REPOST_SECONDS : gap <= PAUSE_SECONDS && areOwnArticles(held.file, posting.articles) === null,
    )
    .sort((a, b) => a.gap - b.gap || Number(b.isMore) - Number(a.isMore));
  if (!fitting[0]?.isMore) return fitting[0]?.held;
  const rivals = fitting.filter(({ gap, isMore }) => isMore && gap <= fitting[0]!.gap + PAUSE_SECONDS);
  return whichGoesOn(rivals, ({ held }) => sizeOf(held.file.seen, posting.articles[0]!.part))?.held;
}

/** Each file's larger postings first, so that a repost's stray article fills no hole in the posting before it. */
function largerFirst(arrivals: Arrival[]): Arrival[] {
  return [...groupBy(arrivals, ({ posting }) => posting.file).values()].flatMap((ofFile) =>
    ofFile.sort((a, b) => b.posting.articles.length - a.posting.articles.length),
  );
}

/** What a batch does to the releases under one key. It touches no store. */
export class Allotment {
  /** The releases that the batch had articles of, new or not, once `finish` has run. */
  readonly drafts = new Set<Draft>();
  /** Loose releases whose files turn out to belong elsewhere. They are to be deleted. */
  readonly dissolved: Draft[] = [];
  private readonly key: Buffer;
  private readonly files: Held[] = [];
  private readonly fixed = new Set<Draft>();
  private readonly moves: [from: Held, to: Draft][] = [];

  constructor(key: Buffer, stored: Stored[], arrivals: Arrival[]) {
    this.key = key;
    // A file cannot move between a release that keeps its message-ids and one that does not.
    const areAlike = stored.every(({ release }) => release.chunked === stored[0]!.release.chunked);
    for (const { release, isLoose } of stored) {
      const draft = new Draft(release);
      if (!isLoose || !areAlike) this.fixed.add(draft);
      release.files.forEach((file, position) => this.files.push({ draft, position, file }));
    }
    this.takeAll(arrivals);
    if (this.files.length > 1) this.deal();
  }

  /** Moves the files. The `dissolved` must have recalled their articles. */
  finish(): void {
    const inherited = new Map<Draft, boolean>();
    for (const [{ draft, position }, target] of this.moves) {
      target.adopt(draft, position);
      if (!draft.isNew) inherited.set(target, draft.release.chunked);
      this.drafts.delete(draft);
      this.drafts.add(target);
    }
    for (const draft of this.drafts) {
      if (!draft.isNew) continue;
      draft.judge();
      // A new release with a readable subject gets chunks at once, if all its message-ids are at hand.
      draft.release.chunked = inherited.get(draft) ?? draft.release.subject_name !== null;
    }
  }

  /** Adds each posting to the copy of its file that it belongs to, or else starts a draft for it. */
  private takeAll(arrivals: Arrival[]): void {
    const byFile = groupBy(this.files, ({ file }) => fileIdOf(file));
    const distance = ({ posting }: Arrival): number =>
      Math.min(REPOST_SECONDS, ...(byFile.get(posting.file) ?? []).map(({ file }) => gapTo(file, posting)));
    // The nearest posting has the first claim to a stored file, whether the scan runs forwards or backwards.
    const inTurn = largerFirst(arrivals);
    if (byFile.size > 0) inTurn.sort((a, b) => distance(a) - distance(b));
    for (const { posting, group } of inTurn) {
      const copies = getOrSet(byFile, posting.file, []);
      const copy = copyFor(posting, copies);
      if (!copy && copies.filter(({ file }) => gapTo(file, posting) <= REPOST_SECONDS).length >= MAX_POSTINGS) continue;
      const draft = copy?.draft ?? Draft.start(posting, { key: this.key });
      const fresh = copy ? posting.articles.filter(({ part }) => !covers(copy.file.seen, part)) : posting.articles;
      draft.take(posting, copy?.position);
      draft.seenIn(
        group,
        fresh.map(({ number }) => number),
      );
      this.drafts.add(draft);
      if (copy) continue;
      copies.push({ draft, position: 0, file: draft.release.files[0]! });
      this.files.push(copies.at(-1)!);
    }
  }

  /** Plans the moves that give each upload one release, as far as the files are free to move. */
  private deal(): void {
    const holders = new Map(this.files.map((held) => [held.file, held]));
    const uploads = sortIntoUploads([...holders.keys()]).map((files) => files.map((file) => holders.get(file)!));
    for (const upload of uploads) {
      const byDraft = [...groupBy(upload, ({ draft }) => draft)];
      const hosts = byDraft.filter(([draft]) => this.fixed.has(draft)).map(([draft]) => draft);
      const rest = this.joinFixed(
        upload.filter(({ draft }) => !this.fixed.has(draft)),
        hosts,
      );
      if (rest.length === 0) continue;
      // A draft that has no file of another upload takes the others in: a stored one, if there is one.
      const whole = [...groupBy(rest, ({ draft }) => draft)].filter(
        ([{ release }, own]) => own.length === release.files.length,
      );
      const target = minBy(whole, ([{ isNew }]) => Number(isNew))?.[0] ?? this.start(rest[0]!);
      for (const held of rest) if (held.draft !== target) this.moves.push([held, target]);
    }
    this.dissolved.push(...new Set(this.moves.map(([{ draft }]) => draft).filter(({ isNew }) => !isNew)));
  }

  /** Returns the files for which none of the `hosts` has room. */
  private joinFixed(files: Held[], hosts: Draft[]): Held[] {
    const lists = hosts.map((draft) => ({
      draft,
      list: new FileList([...draft.release.files, ...this.movesTo(draft)]),
    }));
    return files.filter((held) => {
      const { postedAt, lastAt } = held.file;
      const host = minBy(
        lists.filter(({ list }) => hasRoomFor(list, held.file)),
        ({ draft: { release } }) => gapBetween([release.first_posted, release.last_posted], [postedAt, lastAt]),
      );
      host?.list.add(held.file);
      if (host) this.moves.push([held, host.draft]);
      return !host;
    });
  }

  private movesTo(target: Draft): PostedFile[] {
    return this.moves.filter(([, to]) => to === target).map(([{ file }]) => file);
  }

  private start({ draft: { release }, file }: Held): Draft {
    return new Draft(newRelease(this.key, release.poster, file.postedAt, release.file_total));
  }
}

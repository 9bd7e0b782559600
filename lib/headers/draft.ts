import type { Group } from '../db/groups.ts';
import { minBy } from '../lists.ts';
import type { ArticlesByFile } from '../releases/chunks.ts';
import { FileList } from '../releases/file-list.ts';
import { addArticles, inPartOrder, newFile, type PostedFile } from '../releases/posted-file.ts';
import { mainSubject, type Release, shortHash } from '../releases/release.ts';
import { joinSpans, type Span, spansOf } from '../releases/spans.ts';
import { HOUR } from '../units.ts';
import { MAX_FILES, type Posting } from './gather.ts';

/** The same key after a longer gap is a new release. */
export const REPOST_SECONDS = 48 * HOUR;
/** Reading this many strangers' headers again costs about as much as one more request. */
const RANGE_GAP = 200;
/** Past this many ranges in one group, the nearest are joined. */
const MAX_RANGES = 32;

function tighten(spans: Span[]): Span[] {
  let joined = joinSpans(spans, RANGE_GAP);
  for (let gap = 2 * RANGE_GAP; joined.length > MAX_RANGES; gap *= 2) joined = joinSpans(joined, gap);
  return joined;
}

/** A release, new or stored, with what one batch of headers adds to it. */
export class Draft {
  readonly release: Release;
  readonly isNew: boolean;
  readonly added: ArticlesByFile = new Map();
  /** The batch had articles of it, new or not. */
  isSeen = false;
  isChanged = false;
  private readonly list: FileList<PostedFile>;
  private readonly numbers: number[] = [];

  constructor(release: Release) {
    this.release = release;
    this.isNew = release.id === 0;
    this.list = new FileList(release.files);
  }

  take(posting: Posting): void {
    const { release, list } = this;
    this.isSeen = true;
    if (posting.from < release.first_posted) {
      Object.assign(release, {
        first_posted: posting.from,
        poster: posting.poster,
        poster_hash: shortHash(posting.poster),
      });
      this.isChanged = true;
    }
    if (posting.until > release.last_posted) {
      release.last_posted = posting.until;
      this.isChanged = true;
    }
    for (const file of posting.list.files) {
      const posts = [...file.posts.values()];
      const position = list.positionOf(file) ?? list.add(newFile(posts[0]!, file.parts));
      const kept = addArticles(release.files[position]!, posts);
      if (kept.length === 0) continue;
      const earlier = this.added.get(position);
      this.added.set(position, earlier ? [...earlier, ...kept].sort(inPartOrder) : kept);
      for (const { number } of kept) this.numbers.push(number);
      this.isChanged = true;
    }
  }

  /** Notes where the articles were, and judges the subjects. A new release with a readable one gets chunks at once. */
  finish({ id, numbering }: Group): void {
    const { release } = this;
    let ranges = release.ranges.find(([group, under]) => group === id && (under === numbering || release.chunked));
    this.isChanged ||= !ranges;
    if (!this.isChanged) return;
    if (!ranges) {
      ranges = [id, numbering, []];
      release.ranges.push(ranges);
    }
    release.subject_name = mainSubject(release).name;
    release.chunked ||= this.isNew && release.subject_name !== null;
    if (this.isNew || !release.chunked) ranges[2] = tighten([...ranges[2], ...spansOf(this.numbers)]);
  }

  hasRoomFor({ list: { files } }: Posting): boolean {
    if (files.some((file) => this.list.clashesWith(file))) return false;
    const fresh = files.filter((file) => this.list.positionOf(file) === undefined);
    return this.release.files.length + fresh.length <= MAX_FILES;
  }
}

/** The one of `drafts`, all under the posting's key, that the posting belongs to: the nearest that it fits. */
export function homeOf(posting: Posting, drafts: Draft[]): Draft | undefined {
  const gap = ({ release }: Draft): number =>
    Math.max(0, posting.from - release.last_posted, release.first_posted - posting.until);
  const fitting = drafts.filter((draft) => gap(draft) <= REPOST_SECONDS && draft.hasRoomFor(posting));
  return minBy(fitting, gap);
}

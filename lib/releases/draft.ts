import type { Group } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { partition } from '../lists.ts';
import { readSubject } from '../names/subject.ts';
import { HOUR } from '../units.ts';
import { type ArticlesByFile, type Chunk, insertChunks, packChunks } from './chunks.ts';
import {
  addArticles,
  type Article,
  dropNeedlessTails,
  newFile,
  type PostedFile,
  type Sighting,
  sortByPart,
  type Wording,
} from './posted-file.ts';
import {
  hashKey,
  insertReleases,
  keyText,
  mainSubject,
  newRelease,
  type Release,
  saveReleases,
  shortHash,
} from './release.ts';
import { type Span, spansOf, tighten } from './spans.ts';

/** The same key after a longer gap is a new release. */
export const REPOST_SECONDS = 48 * HOUR;
/** Reading this many strangers' headers again costs about as much as one more request. */
const RANGE_GAP = 200;
/** Past this many ranges in one group, the nearest are joined. */
const MAX_RANGES = 32;

/** Articles of one file, each of another part, as headers, an NZB or probes show them. There is at least one. */
export interface FoundFile extends Wording {
  poster: string;
  /** Its articles' subjects have different file counters. */
  echoes?: boolean;
  parts: number;
  articles: Sighting[];
}

/** A file that is known by one subject and date, as in an NZB. It has as many parts as its subject or its articles show. */
export function foundFile(file: { subject: string; poster: string; date: number; segments: Article[] }): FoundFile {
  const { subject, poster, date: time, segments } = file;
  const about = readSubject(subject);
  const parts = segments.reduce((most, { part }) => Math.max(most, part), about.parts ?? 1);
  const articles = segments.map(({ part, bytes, messageId }) => ({ part, bytes, messageId, time }));
  return { poster, subject, about, parts, articles };
}

/** The key that a scan would store a file under. */
export const keyOf = ({ about, poster }: Pick<FoundFile, 'about' | 'poster'>): Buffer =>
  hashKey(keyText(about, poster));

/** A group under one numbering of its articles. */
export type Numbered = Pick<Group, 'id' | 'numbering'>;

/** A release, new or stored, with what is being added to it. It touches no store until `saveDrafts`. */
export class Draft {
  readonly release: Release;
  readonly isNew: boolean;
  isChanged = false;
  private readonly added: ArticlesByFile = new Map();
  private readonly chunks: Promise<Buffer>[] = [];

  constructor(release: Release) {
    this.release = release;
    this.isNew = release.id === 0;
  }

  /** A new release for `file`, which is yet to be taken. Only a `chunked` one keeps its message-ids. */
  static start(file: FoundFile, columns: Partial<Pick<Release, 'key' | 'chunked' | 'imported'>> = {}): Draft {
    const { poster, articles, about } = file;
    return new Draft({
      ...newRelease(columns.key ?? keyOf(file), poster, articles[0]!.time, about.fileTotal),
      ...columns,
    });
  }

  /** Adds a file, or the parts that the file at `position` lacks. Returns the position. */
  take(found: FoundFile, position = this.release.files.length): number {
    const { poster, subject, about, parts, articles, echoes = false } = found;
    const file = (this.release.files[position] ??= newFile(
      { subject, about, time: articles[0]!.time, number: articles[0]!.number },
      parts,
    ));
    const kept = addArticles(file, articles, found);
    file.echoes ||= echoes;
    if (kept.length === 0) return position;
    file.parts = Math.max(file.parts, parts);
    this.keep(position, kept);
    this.widen(poster, file);
    return position;
  }

  /** Takes over a file of another draft, which is then not to be saved. */
  adopt({ release, added }: Draft, position: number): void {
    const file = release.files[position]!;
    this.keep(this.release.files.push(file) - 1, added.get(position) ?? []);
    for (const [id, numbering, spans] of release.ranges) this.cover({ id, numbering }, spans);
    this.widen(release.poster, file);
  }

  /** Adds articles that are stored already, for another draft to adopt. */
  recall(stored: ArticlesByFile): void {
    for (const [position, articles] of stored) this.keep(position, articles);
  }

  /** Lists a group for the release. Article `numbers` in it are kept until the release has chunks. */
  seenIn(group: Numbered, numbers: number[] = []): void {
    this.cover(group, spansOf(numbers, RANGE_GAP));
  }

  /** Judges the subjects, once the files are in. `saveDrafts` does so too. */
  judge(): void {
    this.release.subject_name = mainSubject(this.release).name;
  }

  /** Starts to make chunks of what has been added. Calling it along the way frees memory. */
  pack(): void {
    for (const articles of this.added.values()) sortByPart(articles);
    this.chunks.push(...packChunks(this.added));
    this.added.clear();
  }

  /** All that has been added, as chunks. */
  packed(): Promise<Buffer[]> {
    this.pack();
    return Promise.all(this.chunks);
  }

  private keep(position: number, articles: Article[]): void {
    const earlier = this.added.get(position);
    if (earlier) for (const article of articles) earlier.push(article);
    else if (articles.length > 0) this.added.set(position, articles);
  }

  private cover({ id, numbering }: Numbered, spans: Span[]): void {
    const { ranges, chunked } = this.release;
    let own = ranges.find(([group, under]) => group === id && (under === numbering || chunked));
    if (!own) {
      ranges.push((own = [id, numbering, []]));
      this.isChanged = true;
    }
    if (spans.length > 0 && (this.isNew || !chunked)) own[2] = tighten([...own[2], ...spans], RANGE_GAP, MAX_RANGES);
  }

  private widen(poster: string, { postedAt: from, lastAt: until }: PostedFile): void {
    const { release } = this;
    if (from < release.first_posted)
      Object.assign(release, { first_posted: from, poster, poster_hash: shortHash(poster) });
    release.last_posted = Math.max(release.last_posted, until);
    this.isChanged = true;
  }
}

/** Stores the changed drafts with their chunks, and gives new releases their ids. The stored ones must be locked. */
export async function saveDrafts(trx: Db, drafts: Draft[]): Promise<void> {
  const changed = drafts.filter(({ isChanged }) => isChanged);
  for (const draft of changed) {
    draft.judge();
    dropNeedlessTails(draft.release.files);
  }
  const chunked = changed.filter(({ release }) => release.chunked);
  for (const draft of chunked) draft.pack();
  const [fresh, stored] = partition(changed, ({ isNew }) => isNew);
  await insertReleases(trx, releasesOf(fresh));
  await saveReleases(trx, releasesOf(stored));
  const chunks: Chunk[] = [];
  for (const draft of chunked)
    for (const data of await draft.packed()) chunks.push({ releaseId: draft.release.id, data });
  await insertChunks(trx, chunks);
}

export const releasesOf = (drafts: Draft[]): Release[] => drafts.map(({ release }) => release);

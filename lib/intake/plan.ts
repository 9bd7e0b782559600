import type { ArticlesByFile } from '../releases/chunks.ts';
import { familyOf } from '../releases/family.ts';
import { namesOf } from '../releases/naming.ts';
import { newRelease, type Release } from '../releases/release.ts';
import { covers } from '../releases/spans.ts';
import { type ImportedFile, Member } from './member.ts';
import type { Piece, Upload } from './upload.ts';

/** What became of an upload. `completed`: the catalog had the upload, but not all of its articles. */
export type Fate = 'imported' | 'completed' | 'duplicate';

/** Where an article is held. */
interface Place {
  member: Member;
  position: number;
}

/** The name to give a new family, unless its subjects give the best there is. */
function givenName({ title, fileTitle }: Upload, members: Member[]): string | null {
  const bySubject = namesOf(familyOf(members.map(({ release }) => release)))[0]?.name;
  const name = title ?? bySubject ?? fileTitle;
  return name === bySubject ? null : name;
}

/**
 * What a batch of uploads adds to the catalog. Only message-ids make two uploads the same.
 *
 * A new upload becomes a family with a member for each of its keys, as if it had been scanned and merged, so that a
 * later scan finds every one of its files in place.
 */
export class Plan {
  /** Each with its root first. */
  readonly families: Member[][] = [];
  readonly completed = new Set<Member>();
  private readonly places = new Map<string, Place>();

  /** Makes a stored release known. */
  hold(release: Release, articles: ArticlesByFile): void {
    const member = new Member(release);
    for (const [position, held] of articles) {
      const place = { member, position };
      for (const { messageId } of held) this.places.set(messageId, place);
    }
  }

  add(upload: Upload): Fate {
    if (upload.messageIds.every((id) => this.places.has(id))) return 'duplicate';
    const homes = upload.pieces.map((piece) => this.homeOf(piece));
    if (homes.every((home) => home !== undefined)) {
      upload.pieces.forEach((piece, index) => this.complete(homes[index]!, piece));
      return 'completed';
    }
    const members = upload.pieces.map((piece) => this.start(piece));
    members[0]!.name = givenName(upload, members);
    this.families.push(members);
    return 'imported';
  }

  private start({ key, files }: Piece): Member {
    const { poster, date, about } = files[0]!;
    const member = new Member({ ...newRelease(key, poster, date, about.fileTotal), chunked: true, imported: true });
    for (const file of files) this.put(member, file);
    member.finish();
    return member;
  }

  private complete(member: Member, { files }: Piece): void {
    for (const file of files) {
      const lacking = this.lacking(file);
      if (lacking.segments.length === 0) continue;
      this.put(member, lacking, this.placeOf(file)?.position);
      this.completed.add(member);
    }
    member.finish();
  }

  private put(member: Member, file: ImportedFile, position?: number): void {
    const place = { member, position: member.take(file, position) };
    for (const { messageId } of file.segments) this.places.set(messageId, place);
  }

  /** The release under a piece's key that has some of its articles, and a free part for each of the others. */
  private homeOf({ key, files }: Piece): Member | undefined {
    const places = files.map((file) => this.placeOf(file));
    const home = places.find((place) => place !== undefined)?.member;
    if (!home?.release.key.equals(key)) return undefined;
    const taken = new Set<number>();
    const fits = places.every((place, index) => {
      if (!place) return true;
      if (place.member !== home || taken.has(place.position)) return false;
      taken.add(place.position);
      const { seen } = home.release.files[place.position]!;
      return !this.lacking(files[index]!).segments.some(({ part }) => covers(seen, part));
    });
    return fits ? home : undefined;
  }

  private placeOf({ segments }: ImportedFile): Place | undefined {
    const held = segments.find(({ messageId }) => this.places.has(messageId));
    return held && this.places.get(held.messageId);
  }

  private lacking(file: ImportedFile): ImportedFile {
    return { ...file, segments: file.segments.filter(({ messageId }) => !this.places.has(messageId)) };
  }
}

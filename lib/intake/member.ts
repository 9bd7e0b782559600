import type { NzbFile } from '../formats/nzb.ts';
import type { Subject } from '../names/subject.ts';
import type { ArticlesByFile } from '../releases/chunks.ts';
import { addArticles, inPartOrder, newFile } from '../releases/posted-file.ts';
import { mainSubject, type Release } from '../releases/release.ts';

/** An NZB's file with what its subject says. Its segments are in order, each of another part. */
export interface ImportedFile extends NzbFile {
  about: Subject;
}

/** A release, new or stored, with what an import adds to it. */
export class Member {
  readonly release: Release;
  /** The name that the NZB gives its family, of which this is the root. */
  name: string | null = null;
  readonly added: ArticlesByFile = new Map();
  /** The names of the groups that the added files are in. */
  readonly groups = new Set<string>();

  constructor(release: Release) {
    this.release = release;
  }

  /** Adds segments to the release's file at `position`, or as a new file. Returns where they went. */
  take({ subject, about, date: time, groups, segments }: ImportedFile, position = this.release.files.length): number {
    const { release } = this;
    const sightings = segments.map(({ part, bytes, messageId }) => ({ part, bytes, messageId, time, subject, about }));
    const file = (release.files[position] ??= newFile(sightings[0]!, about.parts ?? 1));
    // Some NZBs leave the part counter out of their subjects, or write (1/1) whatever the size.
    file.parts = Math.max(file.parts, segments.at(-1)!.part);
    addArticles(file, sightings);
    const added = [...(this.added.get(position) ?? []), ...segments];
    this.added.set(position, added.sort(inPartOrder));
    for (const group of groups) this.groups.add(group);
    release.first_posted = Math.min(release.first_posted, time);
    release.last_posted = Math.max(release.last_posted, time);
    return position;
  }

  /** Judges the subjects, once the files are in. */
  finish(): void {
    this.release.subject_name = mainSubject(this.release).name;
  }
}

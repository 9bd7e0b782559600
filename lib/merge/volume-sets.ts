import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { queueTask } from '../jobs/tasks.ts';
import { distinct, groupBy, largestOf, releaseIdOf } from '../lists.ts';
import { fold } from '../names/compare-words.ts';
import { roleOf, stemOf, volumeNumber } from '../names/files.ts';
import { titleInFileName } from '../names/find-title.ts';
import { isRandom, isUnique } from '../names/random.ts';
import { type Family, isAboutSize, type KnownFile, postedFrom } from '../releases/family.ts';
import { shortHash } from '../releases/release.ts';
import { subjectTitleOf } from './fills-plan.ts';

/** A pack of more archives than this is looked up by the first ones only. */
const MAX_TITLES = 100;
/** Two uploads may share a shorter random stem by chance. */
const MIN_STEM = 8;
/** What differs between the volumes of one archive. */
const NUMBERING = /(?<=part)\d+\.(?:rar|exe)$|(?<=\.)(?:rar|[r-y]\d\d|\d+)$|(?<=\.z)(?:ip|\d\d)$/;

export interface Volume {
  file: KnownFile;
  /** The same for all the volumes of one archive. */
  archive: string;
  /** From 1; 0 for a `.zip`, which stands beside `.z01` and up. */
  number: number;
}

/** None if a file whose name tells nothing is as large as a volume, since it could be any of them. */
export function volumesOf({ payload }: Family): Volume[] {
  const size = largestOf(payload)?.size ?? 0;
  if (payload.some((file) => roleOf(file.name) === 'unknown' && isAboutSize(file, size))) return [];
  return payload.flatMap((file) => {
    const name = file.name?.toLowerCase() ?? '';
    const number = name.endsWith('.zip') ? 0 : volumeNumber(name);
    return number === null ? [] : [{ file, archive: name.replace(NUMBERING, ''), number }];
  });
}

/** Whether these volumes of one archive have a gap, fall short of their counter, or have no short last one. */
function lacksVolumes(volumes: Volume[], { files, root }: Family): boolean {
  const isOpenEnded = volumes.length > 1 && volumes.every(({ file }) => isAboutSize(file, volumes[0]!.file.size));
  return isOpenEnded || volumes.some(({ number }) => number > volumes.length) || files.length < root.file_total;
}

/** A file's readable stem. A stem that says nothing, as in `video.part01.rar`, counts together with its label. */
function titleOfFile({ name, posted: { about } }: KnownFile): string | null {
  if (name === null) return null;
  if (titleInFileName(name) !== null) return fold(stemOf(name));
  return about.name === null || about.doubtful ? null : fold(`${about.name} ${stemOf(name)}`);
}

/**
 * A random stem in a subject counts where volumes are missing or it has a label: together with its poster or, if it is
 * too short to key a release, with its counter's total.
 */
function randomTitleOf(volumes: Volume[], family: Family): string | null {
  const { release, posted } = volumes[0]!.file;
  const stem = stemOf(posted.about.fileName ?? '');
  const isWanted = release.subject_name !== null || release.file_total === 1 || lacksVolumes(volumes, family);
  if (!isWanted || volumeNumber(posted.about.fileName ?? '') === null) return null;
  if (isUnique(stem)) return `${release.poster} ${stem.toLowerCase()}`;
  return stem.length >= MIN_STEM && isRandom(stem) && release.file_total > 1 ? `${release.file_total} ${stem}` : null;
}

/** The titles under which a family can meet the rest of its upload: those of its archives and of its subjects. */
export function titleHashesOf(family: Family): number[] {
  const archives = [...groupBy(volumesOf(family), ({ archive }) => archive).values()];
  const titles = [
    ...archives.flatMap((volumes) => [titleOfFile(volumes[0]!.file), randomTitleOf(volumes, family)]),
    ...(family.payload.length === 0 ? family.files.map(titleOfFile) : []),
    subjectTitleOf(family),
  ];
  return distinct(titles.flatMap((title) => (title === null ? [] : shortHash(title)))).slice(0, MAX_TITLES);
}

/** Notes these families' titles, and queues those that have any. */
export async function queueVolumes(trx: Db, families: Family[]): Promise<void> {
  const rows = families.flatMap((family) =>
    titleHashesOf(family).map((title_hash) => ({ release_id: family.id, title_hash, posted_at: postedFrom(family) })),
  );
  await insertRows(trx, 'volume_sets', rows, KEEP_EXISTING);
  await queueTask(trx, 'volumes', rows.map(releaseIdOf));
}

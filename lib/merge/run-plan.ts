import { idOf } from '../lists.ts';
import { namesAWork } from '../names/judge-title.ts';
import { isExtra } from '../names/own-title.ts';
import { isTrack } from '../names/paths.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { mainSubject, type Release } from '../releases/release.ts';
import { provenArchives, startsArchive } from '../releases/run-archives.ts';
import { countedIn } from '../releases/run-member.ts';
import { respectUnmerges } from './parted.ts';
import { familiesOf, type JoinPlan, leaveApart, NO_PLAN, releaseIn } from './rule.ts';
import { areSeveralWorks, isFilmWithItsId } from './works.ts';

/** A file that a poster adds to every upload is a repost, and so may be in another run's family already. */
function holdsAnotherRun(join: Family[], run: Release[]): boolean {
  const keys = new Set(run.map(({ key }) => key.toString('hex')));
  const isOfAnother = (member: Release): boolean =>
    member.file_total === run[0]!.file_total && countedIn(member).length > 0 && !keys.has(member.key.toString('hex'));
  return join.some(({ members }) => members.some(isOfAnother));
}

/**
 * Which families of a run are joined. Several files under one key are an upload already, and take only samples, subtitles
 * and sidecars. A sidecar that would rename them is left for its par2 set to prove, but tracks have no other name.
 */
function joinable(run: Family[]): Family[] {
  const isMain = ({ name }: KnownFile): boolean => !isExtra(name ?? '');
  const upload = run.find(({ payload }) => payload.some((file) => file.release.files.length > 1 && isMain(file)));
  if (!upload || isFilmWithItsId(run)) return run;
  const others = run.filter((family) => family !== upload);
  if (others.some(({ payload }) => payload.some(isMain))) return [];
  if (upload.payload.some(({ name }) => isTrack(name ?? ''))) return run;
  return [
    upload,
    ...others.filter(({ root, payload }) => payload.length > 0 || !namesAWork(mainSubject(root).name ?? '')),
  ];
}

/** In a run of several uploads, once every file is probed: the families of an archive that is still in pieces. */
function scatteredArchive(run: Family[], families: Map<number, Family>): Family[] | undefined {
  const files = run.flatMap(({ payload }) => payload);
  if (files.some(({ inspections }) => inspections.length === 0)) return undefined;
  const holdersOf = (volumes: KnownFile[]): Family[] =>
    familiesOf(
      volumes.map(({ release }) => release.id),
      families,
    );
  return provenArchives(files)
    .filter((volumes) => volumes.filter(startsArchive).length === 1)
    .map(holdersOf)
    .find((join) => respectUnmerges({ ...NO_PLAN, join }).join.length > 1 && !areSeveralWorks(join));
}

export function planRun(run: Release[], families: Map<number, Family>): JoinPlan {
  const all = familiesOf(run.map(idOf), families);
  const isAsSeen = run.every(({ id, files }) => releaseIn(families, id)?.files.length === files.length);
  // Until all have settled, another run may yet turn out to overlap. The last to settle asks again.
  if (!isAsSeen || !all.every(({ settled }) => settled) || holdsAnotherRun(all, run)) return NO_PLAN;
  const counters = `counters 1–${run[0]!.file_total}`;
  if (!areSeveralWorks(all)) return { join: joinable(all), evidence: `${counters} unbroken`, apart: [] };
  const join = scatteredArchive(all, families);
  if (!join) return leaveApart(run[0]!.id, 'its counter runs over different titles');
  return { join, evidence: `the volumes of one archive among ${counters}`, apart: [], hasMore: true };
}

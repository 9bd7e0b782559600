import { distinct, largestOf, partition } from '../lists.ts';
import { sharesAWord } from '../names/compare-words.ts';
import { isPar2, mayNameSet } from '../names/files.ts';
import { isSceneName, titleInFileName } from '../names/find-title.ts';
import { isAnotherWork, namesAWork, readsAsTitle, readsAsVideoTitle, SAYS, weigh } from '../names/judge-title.ts';
import { ABOUT_LARGEST, largestFirst, peersOfLargest } from '../names/largest-files.ts';
import { isExtra, isOneOfASet } from '../names/own-title.ts';
import { sharedTitle } from '../names/shared-title.ts';
import type { Subject } from '../names/subject.ts';
import { datingIn, episodeIn } from '../names/tags.ts';
import { mostTelling, sharedStem, sidecarTitle } from '../names/usable.ts';
import type { Family, KnownFile } from './family.ts';
import { isFolded } from './folded.ts';
import { mainSubject, type Release } from './release.ts';

/** What a family's subjects call it, best first. */
export interface SubjectNames {
  trusted: string[];
  /** Labels that are only claims, and names of single members where the set has none. */
  doubtful: string[];
}

/** So many titles are a collection, however their sizes differ. */
const MIN_COLLECTION = 3;

/** An order that does not depend on how a family came together. */
export const bySizeAndName = (a: KnownFile, b: KnownFile): number =>
  b.size - a.size || ((a.name ?? '') < (b.name ?? '') ? -1 : 1);

const namesIn = (files: KnownFile[]): string[] => distinct(files.flatMap(({ posted }) => posted.about.name ?? []));
const labelsIn = (files: KnownFile[]): string[] =>
  distinct(files.flatMap(({ posted }) => posted.about.labelTitle ?? []));
const isTrusted = ({ posted }: KnownFile): boolean => !posted.about.doubtful;
const fileNameOf = ({ posted }: KnownFile): string => posted.about.fileName ?? '';

/** The files that the upload is about: the largest, and its peers if it is one of a set. */
function mainFiles(payload: KnownFile[]): KnownFile[] {
  if (namesIn(payload).length <= 1) return payload;
  const entries = largestFirst(payload.map((file) => ({ name: fileNameOf(file), size: file.size, file })));
  const works = entries.filter(({ name }) => !isExtra(name)).map(({ file }) => file);
  return namesIn(works).length >= MIN_COLLECTION ? works : peersOfLargest(entries).map(({ file }) => file);
}

/** Tracks or episodes, each under its own title: a par2 or an nfo names them only if it is not one member's own. */
function nameOfSet(members: KnownFile[], sidecars: KnownFile[]): string | null {
  const own = namesIn(members);
  const labels = labelsIn(members);
  const ofPar2 = namesIn(sidecars.filter((file) => isPar2(file.role) && isTrusted(file)));
  return mostTelling([
    ...(labels.length === 1 ? labels.filter(readsAsTitle) : []),
    ...ofPar2.filter((name) => !own.includes(name) && !episodeIn(name)).sort(),
    sidecarTitle(sidecars.map(fileNameOf).filter(mayNameSet), members.map(fileNameOf)),
    ...labels.filter((label) => own.every((name) => name === label || sharesAWord(name, label))),
    sharedTitle(own),
  ]);
}

/** Whether a member's subjects speak for its family: not if it was folded in, or is files that a stranger's NZB added. */
export function hasSay(family: Family, member: Release): boolean {
  return (family.root.imported || !member.imported) && !isFolded(family, member);
}

/** Tracks have only their label, which may be a slogan. Their par2 or playlist may be named after the album, or all of them. */
function albumTitles(main: KnownFile[], sidecars: KnownFile[]): string[] {
  if (!main.every((file) => isOneOfASet(fileNameOf(file)))) return [];
  const titled = sidecars.filter(({ posted: { about } }) => !about.doubtful && about.name !== about.labelTitle);
  const shared = main.length > 1 && !namesIn(main).some(namesAWork) ? sharedStem(main.map(fileNameOf)) : null;
  return [...namesIn(titled), shared ?? ''].filter(namesAWork);
}

/** One episode under its season's title is called as its files are. */
function episodeTitles(main: KnownFile[]): string[] {
  const [label] = namesIn(main);
  if (label === undefined || episodeIn(label)) return [];
  const [title, another] = distinct(main.map((file) => titleInFileName(fileNameOf(file))));
  const isEpisode = !!title && another === undefined && episodeIn(title) !== undefined;
  return isEpisode && sharesAWord(title, label) && weigh(title) >= weigh(label) ? [title] : [];
}

/** A slogan may have a year or a quality too. It shows when the files' names are hidden, and another title is inside. */
function isContradicted({ name, fileName }: Subject, inside: string[]): boolean {
  if (name === null || inside.length === 0 || titleInFileName(fileName ?? '') !== null) return false;
  if (weigh(name) < SAYS.titleAndQuality)
    return inside.every((inner) => readsAsTitle(inner) && !sharesAWord(inner, name));
  // A translation has the same year.
  const isOther = (inner: string): boolean => isAnotherWork(name, inner) && datingIn(inner) !== datingIn(name);
  return !isSceneName(name) && inside.every((inner) => readsAsVideoTitle(inner) && isOther(inner));
}

/**
 * What only came along, such as an nfo or a sample under a subject of its own, never names the rest. `inside` are the
 * names that probes found.
 */
export function subjectNames(family: Family, inside: string[]): SubjectNames {
  const speaking = new Set(family.members.filter((member) => member.subject_name && hasSay(family, member)));
  if (speaking.size === 0) return { trusted: [], doubtful: [] };
  const threshold = ABOUT_LARGEST * (largestOf(family.payload)?.size ?? 0);
  const files = family.files.filter(({ release }) => speaking.has(release)).sort(bySizeAndName);
  const [sidecars, payload] = partition(files, ({ sidecar }) => sidecar);
  const main = payload.some(({ size }) => size >= threshold) ? mainFiles(payload) : [];

  if (namesIn(main).length > 1) {
    const name = nameOfSet(main, sidecars);
    // One film of several is still worth finding. One track is not its album.
    const works = main.filter((file) => !isOneOfASet(fileNameOf(file)));
    return { trusted: name ? [name] : [], doubtful: [...labelsIn(main), ...namesIn(works).slice(0, 1)] };
  }
  const speakers = [...main, ...sidecars.filter(({ role }) => family.members.length === 1 || isPar2(role))];
  const [doubted, believed] = partition(distinct(speakers.map(({ release }) => release)), (release) => {
    const subject = mainSubject(release);
    return subject.doubtful || isContradicted(subject, inside);
  });
  const nameOf = ({ subject_name }: Release): string => subject_name!;
  return {
    trusted: [...(main.length > 0 ? albumTitles(main, sidecars) : []), ...episodeTitles(main), ...believed.map(nameOf)],
    doubtful: [...doubted.map(nameOf), ...labelsIn(main)],
  };
}

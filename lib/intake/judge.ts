// What an NZB is to the releases that share articles with it. These rules are pure.
import { articlesIn, type NzbFile } from '../formats/nzb.ts';
import { partition, sumOf } from '../lists.ts';
import { isPar2, isSidecar } from '../names/files.ts';
import { readSubject } from '../names/subject.ts';
import { absentFiles } from '../releases/absent-files.ts';
import { isFromStranger, SAME_RELEASE_SHARE } from '../releases/claims.ts';
import { articleCount, type Family, hasArticles } from '../releases/family.ts';
import { isWhole } from '../releases/postings.ts';
import { isRepairable, repairOf } from '../releases/repair.ts';
import { type Overlap, segmentsWithin } from './overlap.ts';
import type { Upload } from './upload.ts';

export interface Judgement {
  /** `own`: a release of its own. `same`: the release that `homes` make. `part`: too little of them to say anything. */
  kind: 'own' | 'same' | 'part';
  homes: Overlap[];
  /** Families that it holds whole and takes the place of. */
  needless: Family[];
}

/** The operator has imported it, or no stranger has had a hand in it. */
export function isTrusted({ claims }: Pick<Upload, 'claims'>): boolean {
  return claims.some(({ source }) => source === 'import') || !claims.some(isFromStranger);
}

const isCovered = ({ family, shared }: Overlap): boolean => shared.size >= SAME_RELEASE_SHARE * articleCount(family);
const isHeldWhole = ({ family, shared }: Overlap): boolean => shared.size >= articleCount(family);
const sharedIn = (overlaps: Overlap[]): number => sumOf(overlaps, ({ shared }) => shared.size);

/** An NZB gives way to the posts, and a stranger's to the operator's. Of two alike, the later gives way. */
function givesWay(upload: Upload, stored: Family | undefined, overlap: Overlap): boolean {
  const { family } = overlap;
  if (!family.root.imported) return true;
  const isLater = !stored || stored.id > family.id;
  if (isTrusted(upload)) return isLater && (isTrusted(family) || isHeldWhole(overlap));
  if (isTrusted(family)) return true;
  // The other may be a copy of this one, padded with dead articles. Until a check has told, both stand.
  const isSound = isHeldWhole(overlap) || (!!family.check?.checked_at && !family.check.gone);
  return isSound && (isLater || !isCovered(overlap));
}

/** An import that is in the catalog first keeps its id, and what is pending is not worth probing any more. */
function isNeedless(stored: Family | undefined, overlap: Overlap): boolean {
  const { root, entry } = overlap.family;
  if (root.imported || !isHeldWhole(overlap)) return false;
  const listed = stored?.entry?.hidden === null ? stored.entry : undefined;
  return !hasArticles(overlap.family) || (!!listed && !!entry && listed.stored_at < entry.stored_at);
}

function judgeImport(upload: Upload, stored: Family | undefined, overlaps: Overlap[]): Judgement {
  const [superseded, kept] = partition(overlaps, (overlap) => isNeedless(stored, overlap));
  const needless = superseded.map(({ family }) => family);
  const homes = kept.filter(isCovered);
  if (homes.length > 0) return { kind: 'same', homes, needless };
  const holders = kept.filter(({ family }) => hasArticles(family));
  return sharedIn(holders) >= articlesIn(upload.files)
    ? { kind: 'part', homes: holders, needless }
    : { kind: 'own', homes: [], needless };
}

/** A stranger's word joins no releases and removes none. */
function judgeStrangers({ files }: Upload, overlaps: Overlap[]): Judgement {
  // A pending release that lacks some of the files may be one piece of a scattered upload. It is compared again later.
  const firm = overlaps.filter(({ family, places }) => hasArticles(family) || places.size === files.length);
  const isMostOfIt = (articles: number): boolean => articles >= SAME_RELEASE_SHARE * articlesIn(files);
  const home = firm.find((each) => isCovered(each) && (isMostOfIt(segmentsWithin(each)) || lacksPayload(each.family)));
  if (home) return { kind: 'same', homes: [home], needless: [] };
  // Beside an upload that is whole and has its own par2, the rest is another's.
  const isPart = isMostOfIt(sharedIn(firm)) || firm.some((each) => isCovered(each) && standsAlone(each.family));
  return isPart ? { kind: 'part', homes: firm, needless: [] } : { kind: 'own', homes: [], needless: [] };
}

/** `stored` is the release that the NZB has been until now, if it is not new. */
export function judge(upload: Upload, stored: Family | undefined, overlaps: Overlap[]): Judgement {
  const ahead = overlaps.filter((overlap) => givesWay(upload, stored, overlap));
  return isTrusted(upload) ? judgeImport(upload, stored, ahead) : judgeStrangers(upload, ahead);
}

function standsAlone(family: Family): boolean {
  const { root, payload, files } = family;
  const isProtected = payload.length > 0 && files.some(({ role }) => isPar2(role));
  return !root.imported && hasArticles(family) && isProtected && !lacksPayload(family);
}

export const isBeyondRepair = (family: Family): boolean => !isRepairable(repairOf(family, absentFiles(family)));

const lacksPayload = (family: Family): boolean => absentFiles(family).payloadFiles > 0 && isBeyondRepair(family);

/** Whether a file is a sidecar whose number the family's counter has left open. */
function fillsCounter({ files }: Family, { subject }: NzbFile): boolean {
  const { fileName, fileIndex, fileTotal } = readSubject(subject);
  const counted = files.map(({ posted }) => posted.about).filter((about) => about.fileTotal === fileTotal);
  return isSidecar(fileName, 0) && counted.length > 0 && counted.every((about) => about.fileIndex !== fileIndex);
}

/**
 * Those of an NZB's files that its release gains. A stranger's may be dead or of another upload, so they go only
 * where they can do no harm: to a release that is of no use without them, or as sidecars to a whole payload.
 */
export function filesToAdd(upload: Upload, homes: Overlap[], overlaps: Overlap[]): NzbFile[] {
  const lacking = upload.files.filter((file) => homes.every(({ places }) => !places.has(file)));
  if (isTrusted(upload)) return lacking;
  const { family } = homes[0]!;
  const names = new Set(family.files.flatMap(({ name }) => name ?? []));
  const listed = overlaps.filter(({ family: { entry } }) => entry?.hidden === null || entry?.hidden === 'unopened');
  const unheld = lacking.filter(
    (file) => !names.has(readSubject(file.subject).fileName ?? '') && listed.every(({ places }) => !places.has(file)),
  );
  if (lacksPayload(family)) return unheld;
  return family.payload.every(isWhole) ? unheld.filter((file) => fillsCounter(family, file)) : [];
}

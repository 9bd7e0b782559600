// A subject with a part counter looks like an ordinary one. Only the headers around it can show that it is a shred's.
import { groupBy, partition } from '../lists.ts';
import { EXTENSIONS } from '../names/extensions.ts';
import { isRandom } from '../names/random.ts';
import { burstsOf, type Extent, extentOf, isAtSameTime, touches } from './bursts.ts';
import { extensionIn } from './forms.ts';
import { claimOf, DISORDER, domainOf, medianBytes, MIN_FULL_BYTES, type Shred } from './shred.ts';

/** Chance does not give this many ordinary files one total and one article each, side by side. */
const MIN_WITNESSES = 8;
/** Whole files of one article can be of one size, so it takes more of those. */
const MIN_FALSE_SINGLES = 32;
/** Full articles differ by less than this share. */
const SAME_SIZE = 0.01;
/** Where more than this share of a total's subjects recur, the rest are files of which only one article is here. */
const MAX_RECURRING = 0.1;

const posterOf = ({ header }: Shred): string => header.poster;
const isHex = ({ word }: Shred): boolean => /^[\da-f]+$/i.test(word);
/** An extension that means something, as those of an ordinary upload's small files do. */
const typeOf = ({ header }: Shred): string => [extensionIn(header.subject)].find((type) => EXTENSIONS.has(type)) ?? '';
const witnessesOf = (shreds: Shred[]): Shred[] => shreds.slice(0, MIN_WITNESSES);

function isRunOfParts(shreds: Shred[]): boolean {
  const parts = new Uint32Array(new Set(shreds.map(({ part }) => part))).sort();
  return parts.length >= MIN_WITNESSES && parts.at(-1)! - parts[0]! < parts.length + DISORDER;
}

function areFullFirstParts(shreds: Shred[]): boolean {
  if (shreds.some(({ part }) => part !== 1)) return false;
  const median = medianBytes(shreds);
  const alike = shreds.filter(({ header }) => Math.abs(header.bytes - median) <= SAME_SIZE * median).length;
  const least = shreds[0]!.total === 1 ? MIN_FALSE_SINGLES : MIN_WITNESSES;
  return median >= MIN_FULL_BYTES && alike >= Math.max(least, shreds.length / 2);
}

/** Whether articles that claim one total, each under a subject of its own, can only be shreds. */
function areShreds(shreds: Shred[]): boolean {
  if (shreds.length < MIN_WITNESSES || !(areFullFirstParts(shreds) || isRunOfParts(shreds))) return false;
  return witnessesOf(shreds).filter(({ word }) => isRandom(word)).length > MIN_WITNESSES / 2;
}

/** What is left of an ordinary file in one group or batch is less. */
const isMostOfFile = (shreds: Shred[]): boolean => 2 * shreds.length > shreds[0]!.total;

/** The articles of one total whose subjects occur once. None where many recur, as an ordinary upload's do. */
function loneAmong(shreds: Shred[], recurring: Set<string>): Shred[] {
  const lone = recurring.size > 0 ? shreds.filter(({ word }) => !recurring.has(word)) : shreds;
  return shreds.length - lone.length > MAX_RECURRING * lone.length ? [] : lone;
}

const byTotal = (shreds: Shred[]): Shred[][] => [...groupBy(shreds, claimOf).values()];

/** A tool either keeps a trait for all its articles or makes it anew for each. */
function sharingTrait(traitOf: (shred: Shred) => string, witnesses: Shred[], others: Shred[]): Shred[] {
  const [usual, own] = [groupBy(witnesses, traitOf), groupBy(others, traitOf)];
  const isMadeAnew = usual.size === 0 || [...usual.values()].some(({ length }) => length === 1);
  return others.filter((shred) => usual.has(traitOf(shred)) || (isMadeAnew && own.get(traitOf(shred))!.length === 1));
}

/** Those of `others` that look like the work of the witnesses' poster. A stored stretch has no witnesses to show. */
function likeWitnesses(witnesses: Shred[], others: Shred[]): Shred[] {
  const types = new Set(['', ...witnesses.map(typeOf)]);
  const alike = sharingTrait(posterOf, witnesses, others).filter((shred) => types.has(typeOf(shred)));
  if (witnesses.length === 0) return alike;
  const alphabets = new Set(witnesses.map(isHex));
  return sharingTrait(domainOf, witnesses, alike).filter((shred) => alphabets.has(isHex(shred)));
}

/**
 * The true shreds of a burst. It takes a file's worth of witnesses, here or in a `known` stretch. Small files such as
 * the par2 index go with those, if they were posted with them and look the same. `recurring` are the words that
 * stand in more than one subject.
 */
export function provenAmong(burst: Shred[], recurring: Set<string>, known: Extent[], quiet: number): Shred[] {
  const totals = byTotal(burst).map((all) => ({ all, lone: loneAmong(all, recurring) }));
  const [proven, others] = partition(totals, ({ lone }) => areShreds(lone));
  const shreds = ([] as Shred[]).concat(...proven.map(({ lone }) => lone));
  if (others.length === 0) return shreds;
  const extents = [...burstsOf(shreds), ...known];
  const witnesses = proven.map(({ lone }) => witnessesOf(lone));
  // Dates may be forged, so arriving together will do where there are witnesses to compare the looks with.
  const isBeside = witnesses.length > 0 ? touches : isAtSameTime;
  const beside = others
    .flatMap(({ all }) => all)
    .filter((shred) => extents.some((extent) => isBeside(extent, extentOf(shred), quiet)));
  const small = byTotal(likeWitnesses(witnesses.flat(), beside)).map((all) => loneAmong(all, recurring));
  return shreds.concat(small.filter((lone) => lone.length > 0 && isMostOfFile(lone)).flat());
}

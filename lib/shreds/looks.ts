import { groupBy } from '../lists.ts';
import { domainOf, type Shred } from './shred.ts';

/** What a tool either keeps for all of a file's articles, or makes anew for each. */
export const LOOKS: ((shred: Shred) => string | number)[] = [
  ({ word }) => word.length,
  ({ header }) => header.messageId.length,
  domainOf,
  ({ header }) => header.poster,
];

/** Where more than this many articles, or this share, differ from the others, the tool varies that look. */
const MAX_UNLIKE = 3;
const MAX_UNLIKE_SHARE = 0.2;

/** The few of a file's articles that do not look like the others. They may be strangers that stand in for missing ones. */
export function unlikeOthers(shreds: Shred[]): Shred[] {
  const most = Math.min(MAX_UNLIKE, MAX_UNLIKE_SHARE * shreds.length);
  return LOOKS.flatMap((lookOf) => {
    const kinds = [...groupBy(shreds, lookOf).values()];
    const usual = kinds.find(({ length }) => length >= shreds.length - most);
    return usual ? kinds.filter((kind) => kind !== usual).flat() : [];
  });
}

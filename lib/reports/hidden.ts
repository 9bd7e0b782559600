import type { Hidden } from '../db/tables/facts.ts';
import type { TargetKind } from '../db/tables/probes.ts';
import { WAITING_REASONS } from '../derive/search-index.ts';
import { plural } from '../units.ts';
import type { Story } from './show/story.ts';

/** Why a release is not listed: in a word or two, and in full. */
const REASONS: Record<Hidden, [short: string, full: string]> = {
  blocked: ['blocked', 'a block matches it'],
  'by-hand': ['hidden by hand', 'it was hidden by hand'],
  withdrawn: ['withdrawn', 'its spot was withdrawn'],
  unsettled: ['still arriving', 'it has not settled: more of it may still come'],
  unnamed: ['unnamed', 'it has no name, and nothing is left to probe; a merge or a twin may still name it'],
  unread: ['being read', 'it is named, and waits for `name` to read its articles into the catalog'],
  'no-payload': ['only sidecars', 'it has only sidecars, such as par2 or nfo files'],
  program: ['disguised program', "it is a program under a video's name"],
  encrypted: ['encrypted', 'it is encrypted, and its password is not known'],
  incomplete: ['incomplete', 'parts are missing, and it has no intact par2 recovery data to mend them'],
  gone: ['gone', 'too many of its articles are gone from every provider'],
  unopened: ['not opened yet', 'it waits for `probe` to see whether its archive needs a password'],
  unchecked: ['not checked yet', "it is from a stranger's NZB, and waits for `check`"],
};

export const hiddenLabel = (hidden: Hidden): string => REASONS[hidden][0];

/** Whether the reason passes by itself, once the jobs have had their turn. */
export const awaitsJob = (hidden: Hidden | null): boolean =>
  hidden === 'unsettled' || WAITING_REASONS.some((reason) => reason === hidden);

function whyUnnamed({ climb, nextTarget, encrypted }: Story): string | null {
  if (climb?.state === 'discarded') {
    const kind = climb.klass?.verdict === 'dropped' ? 'like it' : 'from its poster or posting tool';
    return `it was discarded, since releases ${kind} hardly ever yield a name`;
  }
  if (nextTarget) return `it has no name yet, and waits for a probe of ${TARGETS[nextTarget]}`;
  return encrypted ? 'it is encrypted, and has no name' : null;
}

const TARGETS: Record<TargetKind, string> = {
  par2: 'its par2 file',
  archive: "its archive's start",
  lone: 'its first article',
  '7z-tail': "its archive's end",
};

/** Null for a release that is listed. */
export function whyHidden(story: Story): string | null {
  const { hidden, block, repair, stretch } = story;
  if (stretch) return `it is no upload. ${stretch}`;
  if (hidden === 'incomplete' && repair.recovery > 0)
    return `it is beyond repair: what is missing takes ${plural(repair.damaged, 'par2 slice')} to mend, and it has ${repair.recovery}`;
  if (hidden === 'blocked' && block) return `block ${block.id} matches it (${block.kind} ${block.pattern})`;
  return (hidden === 'unnamed' ? whyUnnamed(story) : null) ?? (hidden && REASONS[hidden][1]);
}

// What has happened to a release, in words.
import { groupBy, minBy, sumOf } from '../../lists.ts';
import { shortSetId } from '../../releases/sets.ts';
import { formatBytes, plural } from '../../units.ts';
import { dotted } from '../layout.ts';
import type { ProbeFacts } from './files.ts';
import type { Story } from './story.ts';

export interface StoryEvent {
  at: Date;
  kind: 'Probes' | 'Merges' | 'Failed' | 'Listed';
  words: string;
}

/** What a probe showed, whichever file it was of. */
function finding({ outcome, kind, encrypted, setId, largestListed }: ProbeFacts): string {
  return dotted(
    outcome !== 'read' && outcome,
    setId ? `par2 set ${shortSetId(setId)}` : kind !== 'other' && kind,
    largestListed && `lists ${largestListed}`,
    encrypted !== null && encrypted !== 'none' && `encrypted ${encrypted}`,
  );
}

/** Probes that showed the same, as those of a scattered upload's volumes do, make one line. */
function probeLines(probes: ProbeFacts[]): Omit<StoryEvent, 'kind'>[] {
  return [...groupBy(probes, finding)].map(([found, alike]) => {
    const { at, part, file } = minBy(alike, (probe) => +probe.at)!;
    const others = alike.length > 1 ? ` and ${plural(alike.length - 1, 'more article')}` : '';
    const bytes = sumOf(alike, (probe) => probe.bytes);
    return {
      at,
      words: `part ${part} of ${file ?? 'a file'}${others}: ${dotted(bytes > 0 && formatBytes(bytes), found)}`,
    };
  });
}

function mergeText({ id, undoneAt, via, evidence, releases }: Story['merges'][number]): string {
  return dotted(
    `merge ${id} via ${via}${undoneAt ? ', since undone' : ''}: ${plural(releases.length, 'release')} joined`,
    evidence,
  );
}

function failureText({ task, attempts, setAside, error }: Story['failures'][number]): string {
  return `${task}, ${plural(attempts, 'time')}${setAside ? ', set aside' : ''}: ${error}`;
}

/** Each kind in turn, and within it the oldest first. */
export function eventsOf({ probes, merges, failures, listedAt }: Story): StoryEvent[][] {
  const ofKind = <T extends { at: Date }>(
    kind: StoryEvent['kind'],
    items: T[],
    text: (item: T) => string,
  ): StoryEvent[] => items.map((item) => ({ at: item.at, kind, words: text(item) })).sort((a, b) => +a.at - +b.at);
  return [
    ofKind('Probes', probeLines(probes), ({ words }) => words),
    ofKind('Merges', merges, mergeText),
    ofKind('Failed', failures, failureText),
    ofKind('Listed', listedAt ? [{ at: listedAt }] : [], () => ''),
  ].filter((events) => events.length > 0);
}

// What has happened to a release, in words.
import { shortSetId } from '../releases/sets.ts';
import { formatBytes, plural } from '../units.ts';
import { dotted } from './layout.ts';
import type { ProbeFacts } from './story-files.ts';
import type { Story } from './story.ts';

export interface StoryEvent {
  at: Date;
  kind: 'Probes' | 'Merges' | 'Failed' | 'Listed';
  words: string;
}

function probeText({ file, part, bytes, outcome, kind, encrypted, setId, largestListed }: ProbeFacts): string {
  const found = dotted(
    outcome === 'read' ? formatBytes(bytes) : outcome,
    setId ? `par2 set ${shortSetId(setId)}` : kind !== 'other' && kind,
    largestListed && `lists ${largestListed}`,
    encrypted !== null && encrypted !== 'none' && `encrypted ${encrypted}`,
  );
  return `part ${part} of ${file ?? 'a file'}: ${found}`;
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
    ofKind('Probes', probes, probeText),
    ofKind('Merges', merges, mergeText),
    ofKind('Failed', failures, failureText),
    ofKind('Listed', listedAt ? [{ at: listedAt }] : [], () => ''),
  ].filter((events) => events.length > 0);
}

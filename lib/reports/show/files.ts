import type { Row } from '../../db/schema.ts';
import type { TargetKind } from '../../db/tables/probes.ts';
import type { ListedFile } from '../../formats/listing.ts';
import { groupBy } from '../../lists.ts';
import { splitPassword } from '../../names/password.ts';
import type { KnownFile } from '../../releases/family.ts';
import { gapsIn } from '../../releases/repair.ts';
import type { Span } from '../../releases/spans.ts';

export interface FileFacts {
  name: string | null;
  subject: string;
  bytes: number;
  parts: number;
  missing: Span[];
}

export interface ProbeFacts extends Pick<Row<'inspections'>, 'part' | 'bytes' | 'outcome' | 'kind' | 'encrypted'> {
  at: Date;
  target: TargetKind;
  file: string | null;
  setId: string | null;
  largestListed: string | null;
}

/** What a probe saw listed in an archive. */
export interface ContentFacts {
  file: string | null;
  kind: ProbeFacts['kind'];
  largest: ListedFile[];
  /** How many more it lists, sidecars aside. */
  more: number;
}

/** A poster's text, without any password that is written in it. */
const shown = (text: string | null | undefined): string | null => (text ? splitPassword(text).text : null);

export const shownSubject = ({ subject }: { subject: string }): string => shown(subject) ?? '';

export function fileFacts({ name, posted, seen }: KnownFile): FileFacts {
  return {
    name: shown(name),
    subject: shownSubject(posted),
    bytes: posted.bytes,
    parts: posted.parts,
    missing: gapsIn(seen, posted.parts),
  };
}

export function probesOf({ name, inspections }: KnownFile): ProbeFacts[] {
  return inspections.map(({ probed_at: at, target, part, bytes, outcome, kind, encrypted, set_id, listing }) => {
    const [setId, largestListed] = [set_id?.toString('hex') ?? null, shown(listing?.largest[0]?.name)];
    return { at, target, file: shown(name), part, bytes, outcome, kind, encrypted, setId, largestListed };
  });
}

function listedIn({ name, inspections }: KnownFile): ContentFacts[] {
  return inspections.flatMap(({ kind, listing }) => {
    if (kind === 'par2' || !listing?.largest[0]) return [];
    const largest = listing.largest.map((file) => ({ ...file, name: shown(file.name) ?? '' }));
    return { file: shown(name), kind, largest, more: Math.max(0, listing.payloadFiles - largest.length) };
  });
}

/** Each listing once, though every volume of a set repeats it. */
export function contentsOf(files: KnownFile[]): ContentFacts[] {
  return [...groupBy(files.flatMap(listedIn), ({ largest }) => JSON.stringify(largest)).values()].map(
    ([first]) => first!,
  );
}

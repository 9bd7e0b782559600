import type { Header } from '../formats/overview.ts';
import { HOUR } from '../units.ts';
import { stampOf } from './stamps.ts';

/** A header whose subject has the form of a shred's. With a part counter, only its neighbours tell if it is one. */
export interface Shred {
  header: Header;
  /** What stays the same from article to article: the form of the Message-ID and that of the subject. */
  stream: string;
  stamp: number | null;
  /** When it was posted: by its stamp, where that is near its date. */
  time: number;
  /** The subject's words, without their packaging. */
  word: string;
  /** As the subject claims. Both are 0 where it has neither a counter nor "yEnc". */
  part: number;
  total: number;
}

/** Tools that forge dates set them back by up to this, and a true date among theirs may have been put "right". */
export const BACKDATED_SECONDS = 7 * HOUR;

const WORD = String.raw`[\w+/=$-]+`;
/** One word or two, with no file counter and no extension: `w`, `"w" yEnc (3/70)`, `[w] - w yEnc (1/70) 50000000`. */
const OPAQUE_SUBJECT = new RegExp(
  String.raw`^(\[[\w+=$-]+\](?: -)? ?|[\w+=$]+ - )?(["[]?)(${WORD})["\]]?( yEnc)?(?: \((\d{1,9})/(\d{1,9})\))?( \d+)?$`,
);
/** A shorter run may be all hex by chance. */
const HEX_ID = /^[\da-f]{16,}@/i;

/** Lengths and alphabets are no part of the stream, since some tools vary them. */
export function readShred(header: Header): Shred | null {
  const found = OPAQUE_SUBJECT.exec(header.subject);
  if (!found) return null;
  const [, lead, quote, word, yenc, part, total, size] = found;
  const stamp = stampOf(header.messageId);
  const idForm = stamp?.form ?? (HEX_ID.test(header.messageId) ? 'hex' : 'word');
  const stamped = Math.floor((stamp?.at ?? 0) / 1000);
  const only = yenc ? 1 : 0;
  return {
    header,
    stream: `${idForm} ${lead ? 'w ' : ''}${quote}w${yenc ?? ''}${total ? ' (p/P)' : ''}${size ? ' size' : ''}`,
    stamp: stamp?.at ?? null,
    time: Math.abs(stamped - header.time) <= BACKDATED_SECONDS ? stamped : header.time,
    word: lead ? lead + word : word!,
    part: part ? Number(part) : only,
    total: total ? Number(total) : only,
  };
}

/** By stamp where there is one, else by arrival. */
export const orderOf = ({ stamp, header }: Shred): number => stamp ?? header.number;

/** Of two that are stamped alike, the shorter is the later: it ends the file of the other, or they share none. */
export const inOrder = (a: Shred, b: Shred): number =>
  orderOf(a) - orderOf(b) || b.header.bytes - a.header.bytes || (a.header.messageId < b.header.messageId ? -1 : 1);

export const domainOf = ({ header: { messageId } }: Shred): string => messageId.slice(messageId.indexOf('@'));

import type { Header } from '../formats/overview.ts';
import { getOrSet } from '../lists.ts';
import { HOUR } from '../units.ts';
import { stampOf } from './stamps.ts';

/** A header whose subject has the form of a shred's. With a part counter, only its neighbours tell if it is one. */
export interface Shred {
  header: Header;
  /** What stays the same from article to article: the forms of Message-ID and subject. '' without a stamp or a total. */
  stream: string;
  stamp: number | null;
  /** When it was posted: by its stamp, where that is near its date. */
  time: number;
  /** The subject's word, without their packaging. */
  word: string;
  /** As the subject claims. Both are 0 where it has neither a counter nor "yEnc". */
  part: number;
  total: number;
  /** For one with a counter, once its neighbours have shown that it is a shred. */
  showsOrder: boolean | null;
}

/** Tools that forge dates set them back by up to this, and a true date among theirs may have been put "right". */
export const BACKDATED_SECONDS = 7 * HOUR;

/** With many connections, an article arrives up to this many places from its own. */
export const DISORDER = 40;
/** No poster cuts files into smaller articles, and no text is as long. */
export const MIN_FULL_BYTES = 50_000;

const WORD = String.raw`[\w+/=$-]+`;
/** One word or two, with no file counter and no extension: `w`, `"w" yEnc (3/70)`, `[w] - w yEnc (1/70) 50000000`. */
const OPAQUE_SUBJECT = new RegExp(
  String.raw`^(\[[\w+=$-]+\](?: -)? ?|[\w+=$]+ - )?(["[]?)(${WORD})["\]]?( yEnc)?(?: \((\d{1,9})/(\d{1,9})\))?( \d+)?$`,
);
/** What the groups of that pattern hold: a word in front, a quote, the word, "yEnc", the part, the total and a size. */
type Pieces = (string | undefined)[];
const NO_PIECES: Pieces = Array.from({ length: 8 });
/** A shorter run may be all hex by chance. */
const HEX_ID = /^[\da-f]{16,}@/i;

const BARE_WORD = new RegExp(`^${WORD}$`);
const QUOTES = ['', '"', '['];

/** Each stream's name is made once, since a string that is hashed and compared for every header should be the same one. */
const streams = new Map<string, string[]>();

function streamOf(idForm: string, pieces: Pieces): string {
  const [lead, quote = '', yenc = '', total, size] = [pieces[1], pieces[2], pieces[4], pieces[6], pieces[7]];
  const form = (lead ? 1 : 0) + (yenc ? 2 : 0) + (total ? 4 : 0) + (size ? 8 : 0) + 16 * QUOTES.indexOf(quote);
  const names = streams.get(idForm) ?? getOrSet(streams, idForm, []);
  return (names[form] ??=
    `${idForm} ${lead ? 'w ' : ''}${quote}w${yenc}${total ? ' (p/P)' : ''}${size ? ' size' : ''}`);
}

/** This runs on every header. Lengths and alphabets are no part of the stream, since some tools vary them. */
export function readShred(header: Header): Shred | null {
  const { subject, messageId } = header;
  const pieces: Pieces | null = BARE_WORD.test(subject) ? NO_PIECES : OPAQUE_SUBJECT.exec(subject);
  if (!pieces) return null;
  const stamp = stampOf(messageId);
  const stamped = stamp ? Math.floor(stamp.at / 1000) : 0;
  const only = pieces[4] ? 1 : 0;
  const total = pieces[6] ? Number(pieces[6]) : only;
  return {
    header,
    stream: stamp || total > 0 ? streamOf(stamp?.form ?? (HEX_ID.test(messageId) ? 'hex' : 'word'), pieces) : '',
    stamp: stamp?.at ?? null,
    time: Math.abs(stamped - header.time) <= BACKDATED_SECONDS ? stamped : header.time,
    word: pieces[3] ?? subject,
    part: pieces[5] ? Number(pieces[5]) : only,
    total,
    showsOrder: null,
  };
}

/** By stamp where there is one, else by arrival. */
export const orderOf = ({ stamp, header }: Shred): number => stamp ?? header.number;

/** Of two that are stamped alike, the shorter is the later: it ends the file of the other, or they share none. */
export const inOrder = (a: Shred, b: Shred): number =>
  orderOf(a) - orderOf(b) || b.header.bytes - a.header.bytes || (a.header.messageId < b.header.messageId ? -1 : 1);

/** Without its stamp, should that be there. */
export const domainOf = ({ header: { messageId }, stamp }: Shred): string =>
  messageId.slice(messageId.indexOf('@')).replace(String(stamp), '');

export const medianBytes = (shreds: Shred[]): number =>
  new Uint32Array(shreds.map(({ header }) => header.bytes)).sort()[shreds.length >> 1]!;

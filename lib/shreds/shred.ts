import type { Header } from '../formats/overview.ts';
import { getOrSet } from '../lists.ts';
import { remembering } from '../remembering.ts';
import { type Form, formOf } from './forms.ts';
import { isNear, stampOf } from './stamps.ts';

/** A header whose subject has the form of a shred's. With a part counter, only its neighbours tell if it is one. */
export interface Shred extends Omit<Form, 'name'> {
  header: Header;
  /** What stays the same from article to article: the forms of Message-ID and subject. '' without a stamp or a total. */
  stream: string;
  stamp: number | null;
  /** When it was posted: by its stamp, where that is near its date. */
  time: number;
  /** For one with a counter, once its neighbours have shown that it is a shred. */
  showsOrder: boolean | null;
}

/** With many connections, an article arrives up to this many places from its own. */
export const DISORDER = 40;
/** No poster cuts files into smaller articles, and no text is as long. */
export const MIN_FULL_BYTES = 50_000;

/** A shorter run may be all hex by chance. */
const HEX_ID = /^[\da-f]{16,}@/i;

/** Each stream's name is made once, since a string that is hashed and compared for every header should be the same one. */
const streamsOf = remembering(1000, () => new Map<string, string>());

function streamOf(idForm: string, subjectForm: string): string {
  const streams = streamsOf(subjectForm);
  return streams.get(idForm) ?? getOrSet(streams, idForm, `${idForm} ${subjectForm}`);
}

/** This runs on every header. Lengths and alphabets are no part of the stream, since some tools vary them. */
export function readShred(header: Header): Shred | null {
  const form = formOf(header.subject);
  if (!form) return null;
  const { messageId, time } = header;
  const { word, part, total, file } = form;
  const stamp = stampOf(messageId, time);
  return {
    header,
    stream: stamp || total > 0 ? streamOf(stamp?.form ?? (HEX_ID.test(messageId) ? 'hex' : 'word'), form.name) : '',
    stamp: stamp?.at ?? null,
    time: stamp && isNear(stamp.at, time) ? Math.floor(stamp.at / 1000) : time,
    word,
    part,
    total,
    file,
    showsOrder: null,
  };
}

/** What the subjects of one file agree on: their total, and their place in a file counter. */
export const claimOf = ({ total, file }: Shred): number => total * 10_000 + file;

/** By stamp where there is one, else by arrival. */
export const orderOf = ({ stamp, header }: Shred): number => stamp ?? header.number;

/** Of two that are stamped alike, the shorter is the later: it ends the file of the other, or they share none. */
export const inOrder = (a: Shred, b: Shred): number =>
  orderOf(a) - orderOf(b) || b.header.bytes - a.header.bytes || (a.header.messageId < b.header.messageId ? -1 : 1);

/** Without its stamp, should that be there. */
export const domainOf = ({ header: { messageId }, stamp }: Shred): string =>
  messageId.slice(messageId.indexOf('@')).replace(String(stamp), '');

const MEDIAN_SAMPLE = 101;

/** Of many shreds, that of an even sample. */
export function medianBytes(shreds: Shred[]): number {
  const sizes = new Uint32Array(Math.min(MEDIAN_SAMPLE, shreds.length));
  return sizes.map((_, at) => shreds[Math.floor((at * shreds.length) / sizes.length)]!.header.bytes).sort()[
    sizes.length >> 1
  ]!;
}

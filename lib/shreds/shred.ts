import { byteClass, endOfClass } from '../formats/fields.ts';
import { bytesOf, type Header, type HeaderBytes } from '../formats/overview.ts';
import { getOrSet } from '../lists.ts';
import { isRandom } from '../names/random.ts';
import { remembering } from '../remembering.ts';
import { bare, type Form, formOf, isBareWord } from './forms.ts';
import { isNear, stampIn } from './stamps.ts';

/** A header whose subject has the form of a shred's. With a part counter, only its neighbours tell if it is one. */
export interface Shred extends Omit<Form, 'name'> {
  header: Header;
  /** What stays the same from article to article: the forms of Message-ID and subject. */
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

/** A shorter word over a small article may be the subject of a text, and so may several words. */
const MIN_WORD_LENGTH = 16;
/** A shorter run may be all hex by chance. */
const MIN_HEX_LENGTH = 16;
const HEX = byteClass(/[\da-f]/i);
const AT_SIGN = 0x40;

function hasHexId({ reply, idAt }: HeaderBytes): boolean {
  const end = endOfClass(reply, idAt, HEX);
  return end - idAt >= MIN_HEX_LENGTH && reply[end] === AT_SIGN;
}

/** Each stream's name is made once, since a string that is hashed and compared for every header should be the same one. */
const streamsOf = remembering(1000, () => new Map<string, string>());

function streamOf(idForm: string, subjectForm: string): string {
  const streams = streamsOf(subjectForm);
  return streams.get(idForm) ?? getOrSet(streams, idForm, `${idForm} ${subjectForm}`);
}

/**
 * One without a stamp or a counter is `hopeless` whatever its neighbours are. This runs on every header, and so makes
 * no string that it can do without. Lengths and alphabets are no part of the stream, since some tools vary them.
 */
export function readShred(header: Header): Shred | 'hopeless' | null {
  const bytes = bytesOf(header);
  const isBare = isBareWord(bytes);
  const form = isBare ? null : formOf(header.subject);
  if (!isBare && !form) return null;
  const { time } = header;
  const stamp = stampIn(bytes, time);
  if (!stamp && !form?.total) {
    const length = form?.word.length ?? bytes.subjectEnd - bytes.subjectAt;
    const isPlain = (length < MIN_WORD_LENGTH && header.bytes < MIN_FULL_BYTES) || form?.word.includes(' ');
    return isPlain ? null : 'hopeless';
  }
  const { name, word, part, total, file } = form ?? bare(header.subject);
  return {
    header,
    stream: streamOf(stamp?.form ?? (hasHexId(bytes) ? 'hex' : 'word'), name),
    stamp: stamp?.at ?? null,
    time: stamp && isNear(stamp.at, time) ? Math.floor(stamp.at / 1000) : time,
    word,
    part,
    total,
    file,
    showsOrder: null,
  };
}

/** News readers stamp their Message-IDs too. Such an article is a shred only among others that cannot be texts. */
export const mayBeText = ({ total, header, word }: Shred): boolean =>
  total === 0 && header.bytes < MIN_FULL_BYTES && !isRandom(word);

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

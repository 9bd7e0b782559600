// Spotnet's announcements, as their overview lines show them:
//
//   Subject: title | tag
//   From: nick <MODULUS.USERSIG@17a09b04z00.SIZE.20.TIME.1.NL.HEADERSIG>
//
// The record lies between the @ and the last dot. It starts with a category, a key number and subcategories.
import { createPublicKey, hash, verify } from 'node:crypto';
import type { Header } from './overview.ts';
import { decodeHeader } from './text.ts';

export interface Spot {
  kind: 'spot';
  title: string;
  /** In the words of an NZB's category. */
  category: string | null;
  /** A hash of its poster's own key, where that signed it. */
  signer: string | null;
}

export interface Removal {
  kind: 'removal';
  spotId: string;
  /** As a spot's, or `MODERATOR`. */
  signer: string;
}

export const MODERATOR = 'moderator';
export const ADULT = 'XXX';

/** The moduli of Spotnet's own keys, by number. */
const FIXED_KEYS: Record<string, string> = {
  2: 'ys8WSlqonQMWT8ubG0tAA2Q07P36E+CJmb875wSR1XH7IFhEi0CCwlUzNqBFhC+P',
  3: 'uiyChPV23eguLAJNttC/o0nAsxXgdjtvUvidV2JL+hjNzc4Tc/PPo2JdYvsqUsat',
  4: '1k6RNDVD6yBYWR6kHmwzmSud7JkNV4SMigBrs+jFgOK5Ldzwl17mKXJhl+su/GR9',
};
const [UNSIGNED_KEY, REMOVAL_KEY, OWN_KEY] = ['1', '2', '7'];
const SIGNED_SINCE = Date.UTC(2011, 0) / 1000;
/** 65537. */
const EXPONENT = 'AQAB';
/** Keys have 384 or 1024 bits. A far larger one is there to waste time. */
const MAX_KEY_BYTES = 512;
/** What the SHA-1 of a self-signed spot's Message-ID starts with. */
const PROOF_OF_WORK = '0000';

const ADDRESS = /^([^<]*)<([^@<>]*)@([^<>]*)>/;
const RECORD = /^([1-9])(\d)((?:[a-z]\d+)*)\./i;
const REMOVAL = /^(?:DISPOSE|DELETE|REMOVE) <?([!-;=?-~]{1,248})/i;

const CATEGORIES: Record<string, string> = { 1: 'Movies', 2: 'Audio', 3: 'Console', 4: 'PC' };
/** Category 1 holds more than films. The first line that a subcategory fits decides. Early spots have no `z`. */
const PICTURE_KINDS: [RegExp, string][] = [
  [/^(?:z3|d2[3-6]|d7[2-9]|d8\d)$/, ADULT],
  [/^z0$/, 'Movies'],
  [/^z1$/, 'TV'],
  [/^(?:z2|a5|a11)$/, 'Books'],
  [/^d11$/, 'TV'],
];

const unarmour = (text: string): Buffer => Buffer.from(text.replaceAll('-s', '/').replaceAll('-p', '+'), 'base64');
/** `trim` would also take the byte 0xA0, which can end a UTF-8 letter. */
const trimBytes = (text: string): string => text.replace(/^ +|(?<! ) +$/g, '');

/** RSA with SHA-1 over a header's raw bytes. */
export function isSigned(text: string, signature: string, modulus: string): boolean {
  const bytes = unarmour(modulus);
  if (bytes.length > MAX_KEY_BYTES) return false;
  try {
    const key = createPublicKey({ format: 'jwk', key: { kty: 'RSA', n: bytes.toString('base64url'), e: EXPONENT } });
    return verify('sha1', Buffer.from(text, 'latin1'), key, unarmour(signature));
  } catch {
    return false;
  }
}

const signerOf = (modulus: string): string => hash('md5', unarmour(modulus), 'base64url');

function categoryIn(category: string, subcategories: string): string | null {
  const own = (subcategories.toLowerCase().match(/[a-z]\d+/g) ?? []).map((each) => each[0]! + Number(each.slice(1)));
  const kind = category === '1' && PICTURE_KINDS.find(([pattern]) => own.some((each) => pattern.test(each)));
  return kind ? kind[1] : (CATEGORIES[category] ?? null);
}

const titleIn = (subject: string): string => trimBytes(subject.split('|')[0]!);

/** The bytes that a header's signature may start with. Early programs signed a title before they made encoded words of it. */
function signedTitles(subject: string): string[] {
  if (!subject.includes('=?')) return [titleIn(subject), subject];
  const decoded = decodeHeader(subject);
  return [titleIn(subject), subject, titleIn(decoded), titleIn(Buffer.from(decoded).toString('latin1'))];
}

/** The modulus in a spot's From. */
export const modulusIn = (from: string): string => ADDRESS.exec(from)?.[2]!.split('.')[0] ?? '';

/** What a header of Spotnet's group announces. Null for one that is malformed or fails its checks. */
export function readSpot({ subject, poster, messageId, time }: Header, keys = FIXED_KEYS): Spot | Removal | null {
  const [, nick = '', user = '', domain = ''] = ADDRESS.exec(poster) ?? [];
  const [, category, key, subcategories] = RECORD.exec(domain) ?? [];
  if (!category || !key) return null;
  const [modulus = '', userSignature = ''] = user.split('.');
  const [lastDot, title] = [domain.lastIndexOf('.'), decodeHeader(subject).split('|')[0]!.trim()];
  const signsHeader = (signing: string | undefined): boolean =>
    signing !== undefined &&
    signedTitles(subject).some((text) =>
      isSigned(text + domain.slice(0, lastDot) + trimBytes(nick), domain.slice(lastDot + 1), signing),
    );

  const spotId = key === REMOVAL_KEY ? REMOVAL.exec(title)?.[1] : undefined;
  if (spotId) {
    if (signsHeader(keys[key])) return { kind: 'removal', spotId, signer: MODERATOR };
    return signsHeader(modulus) ? { kind: 'removal', spotId, signer: signerOf(modulus) } : null;
  }
  const signer = isSigned(`<${messageId}>`, userSignature, modulus) ? signerOf(modulus) : null;
  const spot = { kind: 'spot', title, category: categoryIn(category, subcategories!), signer } as const;
  if (key === UNSIGNED_KEY) return time < SIGNED_SINCE ? spot : null;
  if (key !== OWN_KEY) return signsHeader(keys[key]) ? spot : null;
  // Early programs wrote a number where the key goes, and showed only the work.
  const isOwned = signer !== null || /^\d+$/.test(user);
  return isOwned && hash('sha1', `<${messageId}>`).startsWith(PROOF_OF_WORK) ? spot : null;
}

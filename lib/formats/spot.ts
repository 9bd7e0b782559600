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
/** Category 1 holds more than films. The first subcategory here that a spot has decides. */
const PICTURE_KINDS = Object.entries({ [ADULT]: 'z3 d23 d24 d25 d26 d75', TV: 'z1', Books: 'z2' });

const unarmour = (text: string): Buffer => Buffer.from(text.replaceAll('-s', '/').replaceAll('-p', '+'), 'base64');
/** `trim` would also take the byte 0xA0, which can end a UTF-8 letter. */
const trimBytes = (text: string): string => text.replace(/^ +|(?<! ) +$/g, '');

/** RSA with SHA-1 over a header's raw bytes. */
function isSigned(text: string, signature: string, modulus: string): boolean {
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
  const own = new Set(
    subcategories
      .toLowerCase()
      .match(/[a-z]\d+/g)
      ?.map((each) => each[0]! + Number(each.slice(1))),
  );
  const kind = category === '1' && PICTURE_KINDS.find(([, marks]) => marks.split(' ').some((mark) => own.has(mark)));
  return kind ? kind[0] : (CATEGORIES[category] ?? null);
}

/** What a header of Spotnet's group announces. Null for one that is malformed or fails its checks. */
export function readSpot({ subject, poster, messageId, time }: Header, keys = FIXED_KEYS): Spot | Removal | null {
  const [, nick = '', user = '', domain = ''] = ADDRESS.exec(poster) ?? [];
  const [, category, key, subcategories] = RECORD.exec(domain) ?? [];
  if (!category || !key) return null;
  const [modulus = '', userSignature = ''] = user.split('.');
  const [lastDot, title] = [domain.lastIndexOf('.'), trimBytes(subject.split('|')[0]!)];
  const signsHeader = (signing: string | undefined): boolean =>
    signing !== undefined &&
    [title, subject].some((text) =>
      isSigned(text + domain.slice(0, lastDot) + trimBytes(nick), domain.slice(lastDot + 1), signing),
    );

  const spotId = key === REMOVAL_KEY ? REMOVAL.exec(title)?.[1] : undefined;
  if (spotId) {
    if (signsHeader(keys[key])) return { kind: 'removal', spotId, signer: MODERATOR };
    return signsHeader(modulus) ? { kind: 'removal', spotId, signer: signerOf(modulus) } : null;
  }
  const spot = { kind: 'spot', title: decodeHeader(title), category: categoryIn(category, subcategories!) } as const;
  if (key !== OWN_KEY) {
    const holds = key === UNSIGNED_KEY ? time < SIGNED_SINCE : signsHeader(keys[key]);
    return holds ? { ...spot, signer: null } : null;
  }
  if (!hash('sha1', `<${messageId}>`).startsWith(PROOF_OF_WORK)) return null;
  // Early programs wrote a number where the key goes, and showed only the work.
  if (/^\d+$/.test(user)) return { ...spot, signer: null };
  return isSigned(`<${messageId}>`, userSignature, modulus) ? { ...spot, signer: signerOf(modulus) } : null;
}

// The way from a spot to its NZB: XML in the spot's X-XML headers names the articles that hold it, deflated.
import { inflateRawSync } from 'node:zlib';
import { decodeHTML } from 'entities/decode';
import { codeOf, messageOf } from '../errors.ts';
import { distinct } from '../lists.ts';
import { headerIn } from './head.ts';
import { BadNzb, MAX_NZB_BYTES, tooLarge } from './nzb-reader.ts';
import { isSigned, modulusIn } from './spot.ts';
import { cleanText, decodeText } from './text.ts';

export interface SpotDetails {
  title: string;
  description: string;
  /** One that the description gives beyond doubt. */
  password: string | null;
  /** The Message-IDs of the NZB's articles, in order. */
  segments: string[];
}

/** The largest NZB takes some 25 articles of the usual size. */
const MAX_SEGMENTS = 200;
/** A spot with a long description has about 10 kB. */
const MAX_XML_LENGTH = 200_000;
const MESSAGE_ID = /^[!-;=?-~]{1,248}$/;
const ESCAPES: Record<string, string> = { A: '\0', B: '\r', C: '\n', D: '=' };

const STYLE_TAG = /\[\/?(?:[biu]|color|size|font|center|quote|code|url)(?:=[^\]]{0,200})?\]/gi;
/** `{{secret}}`, or a line such as `Wachtwoord: secret` that has nothing else. */
const PASSWORD =
  /\{\{([^{}]{1,100})\}\}|^(?:(?:un)?rar |zip |7z )?(?:wachtwoord|pass?woord|passwor[dt]) *[:=] *("?)(\S{1,100}?)\2$/i;
/** What says that there is none, or where to ask for it. */
const NO_PASSWORD = /^\W*(?:geen|nee|niet|ja|n\.?v\.?t|onbekend|no|none|yes|n\/a|unknown|nein|keine?s?)?\W*$|:\/\//i;

/** What each element of this name holds. Spots are too often ill-formed for an XML parser. */
function contentsOf(xml: string, name: string): string[] {
  return xml
    .split(`<${name}>`)
    .slice(1)
    .filter((rest) => rest.includes(`</${name}>`))
    .map((rest) => rest.slice(0, rest.indexOf(`</${name}>`)));
}

const textOf = (contents = ''): string =>
  cleanText(decodeHTML(contents.replace(/^\s*<!\[CDATA\[|\]\]>\s*$/g, ''))).trim();

/** The XML in a spot's headers. The others differ from server to server. */
export const spotXmlIn = (head: Buffer): Buffer => Buffer.from(headerIn(head, 'X-XML'), 'latin1');

/** Whether the XML's signature holds under the poster's key, which shows that it has come undamaged. */
export function hasSignedXml(head: Buffer): boolean {
  const [xml, signature] = [headerIn(head, 'X-XML'), headerIn(head, 'X-XML-Signature')];
  const moduli = [
    modulusIn(headerIn(head, 'From')),
    ...contentsOf(headerIn(head, 'X-User-Key'), 'Modulus').slice(0, 1),
  ];
  return signature !== '' && moduli.some((modulus) => isSigned(xml, signature, modulus));
}

function passwordIn(description: string): string | null {
  const lines = description.replace(STYLE_TAG, '').split(/\[br\]/i);
  const said = lines.map((line) => PASSWORD.exec(line.trim())).flatMap((found) => found?.[1] ?? found?.[3] ?? []);
  const passwords = distinct(said).filter((password) => !NO_PASSWORD.test(password));
  return passwords.length === 1 ? passwords[0]! : null;
}

export function readSpotDetails(bytes: Buffer): SpotDetails {
  const xml = decodeText(bytes);
  if (xml.length > MAX_XML_LENGTH) throw new BadNzb('its spot is too long');
  // The picture has segments too. Some programs leave a Message-ID's brackets in.
  const listed = contentsOf(contentsOf(xml, 'NZB').at(-1) ?? '', 'Segment');
  const segments = listed.map((id) => textOf(id).replace(/^<|>$/g, ''));
  if (segments.length === 0) throw new BadNzb('its spot names no articles');
  if (segments.length > MAX_SEGMENTS) throw new BadNzb(`its spot names more than ${MAX_SEGMENTS} articles`);
  if (!segments.every((id) => MESSAGE_ID.test(id))) throw new BadNzb('its spot names what is no Message-ID');
  const description = textOf(contentsOf(xml, 'Description')[0]);
  return { title: textOf(contentsOf(xml, 'Title')[0]), description, password: passwordIn(description), segments };
}

/** The NZB in these bodies, which are still dot-stuffed. */
export function unpackSpotNzb(bodies: Buffer[]): Buffer {
  const escaped = bodies.map((body) => body.toString('latin1').replace(/(?:^|\r?\n)\.?/g, '')).join('');
  const packed = escaped.replace(/=([A-D])/g, (_, letter: string) => ESCAPES[letter]!);
  try {
    return inflateRawSync(Buffer.from(packed, 'latin1'), { maxOutputLength: MAX_NZB_BYTES });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge();
    throw new BadNzb(`its packing is damaged (${messageOf(error)})`);
  }
}

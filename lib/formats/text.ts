import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

const CONTROLS = /[\x00-\x1f\x7f-\x9f]/g;
const PLAIN_ASCII = /^[ -~]*$/;

/** Usenet declares no encoding for headers or file names. Our rule: UTF-8 where it is valid, else Windows-1252. */
export function decodeText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  return (require('iconv-lite') as typeof import('iconv-lite')).decode(bytes, 'windows-1252');
}

/** A Subject or From as text. `raw` holds the header's bytes, one to a character. */
export function decodeHeader(raw: string): string {
  const hasEncodedWord = raw.includes('=?');
  if (!hasEncodedWord && PLAIN_ASCII.test(raw)) return raw;
  const text = decodeText(Buffer.from(raw, 'latin1'));
  return cleanText(hasEncodedWord ? (require('libmime') as typeof import('libmime').default).decodeWords(text) : text);
}

/** Text that is safe in PostgreSQL, XML and a terminal, and equal to other spellings of the same letters. */
export function cleanText(text: string): string {
  return text
    .replace(/[\t\r\n]+/g, ' ')
    .replace(CONTROLS, '')
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, '\ufffd')
    .normalize('NFC');
}

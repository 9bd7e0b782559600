import { cleanText } from './text.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const NEEDS_CARE = /[^ !#-%'-;=?-~]/;

/** Any text as XML content, or as an attribute's value in double quotes. */
export function escapeXml(text: string): string {
  return NEEDS_CARE.test(text) ? cleanText(text).replace(/[&<>"]/g, (character) => ENTITIES[character]!) : text;
}

/** As `escapeXml`, but it changes nothing that XML can hold. */
export function escapeExactly(text: string): string {
  return text
    .replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '')
    .replace(/[&<>"\t\n\r]/g, (character) => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`);
}

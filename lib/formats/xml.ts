import { cleanText } from './text.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const NEEDS_CARE = /[^ !#-%'-;=?-~]/;

/** Any text as XML content, or as an attribute's value in double quotes. */
export function escapeXml(text: string): string {
  return NEEDS_CARE.test(text) ? cleanText(text).replace(/[&<>"]/g, (character) => ENTITIES[character]!) : text;
}

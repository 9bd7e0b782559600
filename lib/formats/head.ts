// An article's headers, as HEAD gives them. Their values are bytes, one to a character.

/** The values of all the header lines of one name, unfolded (RFC 5322 §2.2.3) and joined. */
export function headerIn(head: Buffer, name: string): string {
  const unfolded = head.toString('latin1').replace(/\r?\n(?=[ \t])/g, '');
  return Array.from(unfolded.matchAll(new RegExp(`^${name}: ?([^\\r\\n]*)`, 'gim')), ([, value]) => value).join('');
}

// Patterns for group names, in which `*` stands for anything and `?` for one character (RFC 3977 §4.2).

export const isPattern = (name: string): boolean => /[*?]/.test(name);

export function matcherOf(pattern: string): (name: string) => boolean {
  const escaped = pattern.replace(/[.+^$(){}|[\]\\]/g, '\\$&');
  const wildmat = new RegExp(`^${escaped.replaceAll('?', '.').replace(/\*+/g, '.*')}$`, 'u');
  return (name) => wildmat.test(name);
}

import { expect, test } from 'vitest';
import { SIGNATURES, TOOLS, guessTool } from '../../lib/names/tool.ts';

test.each(SIGNATURES)('$sample is from $tool', ({ tool, sample }) => expect(TOOLS[guessTool(sample)]).toBe(tool));

test('any other Message-ID is from an unknown tool', () =>
  expect(TOOLS[guessTool('1234@example.org')]).toBe('unknown'));

test('stored indexes keep their meaning', () => {
  expect(TOOLS.slice(0, 12).join(' ')).toBe(
    'unknown nyuu ngpost powerpost jbinup jbindown yencbin gopoststuff newsmangler newsup postie pesto',
  );
});

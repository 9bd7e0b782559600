interface Signature {
  tool: string;
  messageId: RegExp;
  sample: string;
}

/** The first that matches counts. A tool's name is stored in its signatures' records, so it must not change. */
export const SIGNATURES: readonly Signature[] = [
  { tool: 'nyuu', messageId: /@nyuu$/, sample: 'QwErTyUiOpAsDfGhJkLzXcVb-1700000000000@nyuu' },
  { tool: 'ngpost', messageId: /@ngPost$/i, sample: '7c1e09ab44d2f6e8a35b90cd7c1e09ab@ngPost' },
  {
    tool: 'powerpost',
    messageId: /@(?:camelsystem-)?powerpost\w*\.local$/i,
    sample: 'part2of9.Xk3$q@powerpost2000AA.local',
  },
  { tool: 'jbinup', messageId: /@JBinUp\.local$/i, sample: 'Zt5qLm2XcV9tRb4NzKw8_2o53@JBinUp.local' },
  { tool: 'jbindown', messageId: /@JBinDown\.local$/i, sample: 'Zt5qLm2XcV9tRb4NzKw8@JBinDown.local' },
  {
    tool: 'yencbin',
    messageId: /^Part\d+of\d+\.[\dA-F]{32}@\d+\.local$/,
    sample: 'Part1of7.7C1E09AB44D2F6E8A35B90CD7C1E09AB@1400000000.local',
  },
  { tool: 'gopoststuff', messageId: /@gopoststuff$/, sample: '1700000000123456789$gps@gopoststuff' },
  { tool: 'newsmangler', messageId: /^\d{9,10}\.\d{5}\.\d+@/, sample: '1400000000.12345.7@news.example.org' },
  { tool: 'newsup', messageId: /\.newsup$/, sample: '1700000000.k3j9x@p0q7z.newsup' },
  {
    tool: 'postie',
    messageId: /^(?:[a-zA-Z\d]{32}@[a-zA-Z\d]{8}\.[a-zA-Z\d]{3}|[\da-f]{40}@[\da-f]{21}\.[\da-f]{3})$/,
    sample: 'q7Lm2XcV9tRb4NzKq7Lm2XcV9tRb4NzK@Hs82kWq1.x9T',
  },
  {
    tool: 'pesto',
    messageId: /^[\da-f]{15,16}\.[\da-f]+\.[\da-f]+@/,
    sample: '17979cfe362a0000.1f.9ab44d2f6e8a35b9@kqzhwmxpt.net',
  },
];

export const TOOLS: readonly string[] = ['unknown', ...SIGNATURES.map(({ tool }) => tool)];

/** The posting program, as an index into TOOLS, from a Message-ID without its angle brackets. A hint, never proof. */
export function guessTool(messageId: string): number {
  return SIGNATURES.findIndex((signature) => signature.messageId.test(messageId)) + 1;
}

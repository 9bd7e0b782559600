import chalk from 'chalk';
import type { NameSource } from '../db/tables/facts.ts';
import { formatBytes, formatCount, plural } from '../units.ts';
import type { SampleOutcome, Tour } from './tour.ts';

const TRICK_WIDTH = 14;

const FOUND: Partial<Record<NameSource, string>> = {
  subject: 'from the subject',
  par2: 'from the par2 set',
  listing: "from the archive's listing",
  yenc: 'from the yEnc name',
  twin: 'same hash and size',
};

function describeOutcome({ name, source, pieces, joinedBy, encrypted, hidden }: SampleOutcome): string {
  if (hidden || !source) return chalk.yellow(`not listed: ${encrypted ? 'needs a password' : 'nothing tells a name'}`);
  const how = pieces > 1 ? `${pieces} joined via ${joinedBy.join(', ')}` : FOUND[source];
  return `${chalk.green.bold(name)}  ${chalk.dim(how)}`;
}

/** The whole tour on a screen of 80 by 24. */
export function describeTour({ uploads, articles, postedBytes, probes, probeBytes, folder, nzbs }: Tour): string {
  return [
    `Indexed a sample feed from a news server on loopback: ${formatCount(articles)} articles, ${formatBytes(postedBytes)}.`,
    ...uploads.flatMap((result) => [
      `${chalk.bold(result.trick.padEnd(TRICK_WIDTH))}${chalk.dim(result.subject)}`,
      `${'→ '.padStart(TRICK_WIDTH)}${describeOutcome(result)}`,
    ]),
    `Fetched ${plural(probes, 'article')}, ${formatBytes(probeBytes)}. Wrote ${plural(nzbs.length, 'NZB')} to ${folder}`,
    'Next: set NNTP_URL to your provider, then run `indexer groups:add GROUP`.',
  ].join('\n');
}

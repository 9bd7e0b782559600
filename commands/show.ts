import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { positiveNumber } from '../lib/cli/values.ts';
import { defineVerb, type Report } from '../lib/cli/verb.ts';
import { UsageError } from '../lib/errors.ts';
import { cleanText } from '../lib/formats/text.ts';
import type { Context } from '../lib/jobs/job.ts';
import { paragraphs } from '../lib/reports/layout.ts';
import { findReleases, LOOKUP_SECONDS } from '../lib/reports/show/find.ts';
import { describeMatches, describeMiss, searchReach } from '../lib/reports/show/find-text.ts';
import { loadGaps } from '../lib/reports/show/gaps.ts';
import { loadStory } from '../lib/reports/show/story.ts';
import { describeStory } from '../lib/reports/show/text.ts';

interface ShowOptions {
  all?: boolean;
  subject?: boolean;
  maxSeconds?: number;
}

const ID = /^\d{1,15}$/;

async function byId({ db }: Context, id: number, options: ShowOptions): Promise<Report> {
  const release = await loadStory(db, id);
  if (!release)
    throw new UsageError(
      `There is no release ${id}, or it was deleted or pruned. To look for it in subjects, add --subject`,
    );
  const moved = release.id === id ? [] : [`${id} was merged into ${release.id}.`];
  return { json: { release }, text: paragraphs(moved, [describeStory(release, options)]) };
}

async function byText(context: Context, query: string, options: ShowOptions): Promise<Report> {
  const search = await findReleases(context, query, options.maxSeconds);
  const [match, ...others] = search.matches;
  if (others.length > 0) return { json: { release: null, search }, text: describeMatches(search) };
  const release = match && (await loadStory(context.db, match.id));
  if (release)
    return { json: { release, search }, text: paragraphs(searchReach(search), [describeStory(release, options)]) };
  const gaps = await loadGaps(context, search.messageId);
  return { json: { release: null, search, gaps }, text: describeMiss(search, gaps), exitCode: 1 };
}

export default defineVerb<ShowOptions>({
  arguments: '<id-or-text...>',
  options: [
    new Option('--all', 'do not cut long lists short'),
    new Option('--subject', 'take a number for part of a subject, not for an id'),
    new Option(
      '--max-seconds <seconds>',
      `how long to look for a Message-ID or a subject (default: ${LOOKUP_SECONDS})`,
    ).argParser(positiveNumber),
  ],
  run(call) {
    const { options } = call;
    const query = cleanText(call.args.join(' ')).trim();
    if (query === '') throw new UsageError('Give a release id, a name, a Message-ID or part of a subject');
    return withStore(call, 'reading', (context) =>
      ID.test(query) && !options.subject ? byId(context, Number(query), options) : byText(context, query, options),
    );
  },
});

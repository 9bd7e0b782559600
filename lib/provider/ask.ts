import { type Context, Job } from '../jobs/job.ts';
import type { NewsClient } from '../nntp/client.ts';
import { ReplyError, ServerFailure } from '../nntp/errors.ts';
import { firstProvider } from '../settings.ts';
import { withProviders } from './providers.ts';

/** As long as a person will wait at a prompt. */
const QUESTION_SECONDS = 20;

/** A job puts an odd reply down to one item. A question has none, so it fails. */
export function failOnReply(error: unknown): never {
  throw error instanceof ReplyError
    ? new ServerFailure(`${error.message}: try again later, or ask the provider`)
    : error;
}

/** Puts a short question to the server, within the limits that the jobs share. */
export async function askServer<T>(
  context: Context,
  question: (client: NewsClient) => Promise<T>,
  provider = firstProvider(context.settings),
): Promise<T> {
  const job = new Job(
    { ...context, settings: { ...context.settings, providers: [provider] } },
    { verb: 'ask', unit: 'questions' },
    { limit: Infinity, seconds: QUESTION_SECONDS },
  );
  return withProviders(job, 'overviews', async ({ first }) => question(await first.client())).catch(failOnReply);
}

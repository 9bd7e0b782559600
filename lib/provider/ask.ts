import { type Context, Job } from '../jobs/job.ts';
import type { NewsClient } from '../nntp/client.ts';
import { ReplyError, ServerFailure } from '../nntp/errors.ts';
import { firstProvider } from '../settings.ts';
import { withProviders } from './providers.ts';

/** As long as a person will wait at a prompt. */
const QUESTION_SECONDS = 20;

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
  try {
    return await withProviders(job, 'overviews', async ({ first }) => question(await first.client()));
  } catch (error) {
    if (error instanceof ReplyError) throw new ServerFailure(`${error.message}: try again later, or ask the provider`);
    throw error;
  }
}

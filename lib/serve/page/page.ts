import { atOneMoment } from '../../catalog/snapshot.ts';
import { releaseId } from '../../cli/values.ts';
import type { Context } from '../../jobs/job.ts';
import { ApiError, asApiError, type HttpReply } from '../reply.ts';
import type { Visit } from '../visit.ts';
import { framed, notice, type Screen } from './frame.ts';
import { releaseScreen } from './release-screen.ts';
import { searchScreen } from './search-screen.ts';
import { enter, leave, turnAway } from './sign-in.ts';
import { statusScreen } from './status-screen.ts';

const idIn = ({ searchParams }: URL): number => releaseId(searchParams.get('id') ?? '');

type Route = (visit: Visit) => Promise<Screen | HttpReply>;

function screen(draw: (context: Context, url: URL) => Promise<Screen>): Route {
  return ({ context, url }) => atOneMoment(context.db, (db) => draw({ ...context, db }, url));
}

const ROUTES = new Map<string, Route>([
  ['/', screen(({ db }, url) => searchScreen(db, url.searchParams))],
  ['/release', screen(({ db }, url) => releaseScreen(db, idIn(url), url.searchParams.has('all')))],
  ['/status', screen((context, url) => statusScreen(context, url.searchParams))],
  ['/nzb', ({ download, url }) => download(idIn(url), { hidden: true })],
]);

const ERROR_SCREENS: Partial<Record<ApiError['kind'], [title: string, words?: string]>> = {
  'no-such-item': ['No such NZB', 'The release is not here, is withheld, or has not been read into the catalog'],
  busy: ['Too many downloads', 'Others are still under way. Try again in a minute'],
  guessing: ['Your key was not looked at'],
};

function screenOfError({ kind, status, message }: ApiError): Screen {
  const [title, words = message] = ERROR_SCREENS[kind] ?? ['That cannot be shown'];
  return notice(status, title, `${words}.`);
}

/** Answers a browser. Nothing here changes the store. */
export async function page(visit: Visit): Promise<HttpReply> {
  const { request, url, context } = visit;
  const route = ROUTES.get(url.pathname);
  let isAdmitted = false;
  if (request.method === 'POST' && url.pathname === '/leave') return leave(visit);
  if (!route)
    return framed(notice(404, 'No such page', 'The search is at /, and the Newznab API at /api.'), { isAdmitted });
  try {
    if (request.method === 'POST') return await enter(visit, `.${url.pathname}${url.search}`);
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return { status: 405, headers: { Allow: 'GET, HEAD, POST' }, body: '' };
    const refusal = await turnAway(visit);
    if (refusal) return refusal;
    isAdmitted = true;
    const answer = await route(visit);
    return 'headers' in answer ? answer : framed(answer, { isAdmitted });
  } catch (error) {
    return framed(screenOfError(asApiError(error, context)), { isAdmitted });
  }
}

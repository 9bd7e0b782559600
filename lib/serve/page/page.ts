import { atOneMoment } from '../../catalog/snapshot.ts';
import { releaseId } from '../../cli/values.ts';
import { explainOutage } from '../../db/outage.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { Context } from '../../jobs/job.ts';
import { ApiError, type HttpReply } from '../reply.ts';
import type { Visit } from '../visit.ts';
import { enter, leave, turnAway } from './door.ts';
import { framed, notice, type Screen } from './frame.ts';
import { releaseScreen } from './release-screen.ts';
import { searchScreen } from './search-screen.ts';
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

function screenOfError(error: unknown, { context }: Visit): Screen {
  if (error instanceof UsageError) return notice(400, 'That cannot be shown', error.message);
  if (error instanceof ApiError && error.kind === 'no-such-item')
    return notice(404, 'No such NZB', 'The release is not here, or its articles have not been read into the catalog.');
  if (error instanceof ApiError && error.kind === 'busy')
    return notice(429, 'Too many downloads', 'Others are still under way. Try again in a minute.');
  context.warn(`indexer serve: ${messageOf(explainOutage(error) ?? error)}`);
  return notice(503, 'The index cannot answer now', 'The log of the server says why.');
}

/** Answers a browser. Nothing here changes the store. */
export async function page(visit: Visit): Promise<HttpReply> {
  const { request, url } = visit;
  const route = ROUTES.get(url.pathname);
  if (request.method === 'POST' && url.pathname === '/leave') return leave(visit);
  if (!route)
    return framed(notice(404, 'No such page', 'The search is at /, and the Newznab API at /api.'), {
      isAdmitted: false,
    });
  if (request.method === 'POST') return enter(visit, `.${url.pathname}${url.search}`);
  if (request.method !== 'GET' && request.method !== 'HEAD')
    return { status: 405, headers: { Allow: 'GET, HEAD, POST' }, body: '' };
  const refusal = await turnAway(visit);
  if (refusal) return refusal;
  try {
    const answer = await route(visit);
    return 'headers' in answer ? answer : framed(answer, { isAdmitted: true });
  } catch (error) {
    return framed(screenOfError(error, visit), { isAdmitted: true });
  }
}

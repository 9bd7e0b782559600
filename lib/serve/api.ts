import { findListed } from '../catalog/hits.ts';
import { search } from '../catalog/search.ts';
import { caps } from './caps.ts';
import { feed } from './feed.ts';
import { isSearch, readFilter, readNumber } from './query.ts';
import { ApiError, type HttpReply } from './reply.ts';
import type { Visit } from './visit.ts';

function readId(parameters: URLSearchParams): number {
  const id = readNumber(parameters, 'id') ?? readNumber(parameters, 'guid');
  if (id === undefined) throw new ApiError('missing-parameter', 'Missing parameter: id');
  return id;
}

/** Answers a request to `/api`, or throws an `ApiError`. */
export async function answerApi({ request, url, context: { db }, access, admit, download }: Visit): Promise<HttpReply> {
  if (request.method !== 'GET' && request.method !== 'HEAD')
    throw new ApiError('wrong-method', 'The API is read-only: use GET');
  const parameters = url.searchParams;
  const [kind, key] = [parameters.get('t'), parameters.get('apikey') ?? ''];
  const holder = await admit(key);
  // Clients ask for this before they have a key, and it says nothing of the catalog.
  if (kind === 'caps') return caps();
  if (!holder) throw new ApiError('wrong-key', key ? 'Incorrect API key' : 'Missing API key: give it as apikey');
  if (kind === null) throw new ApiError('missing-parameter', 'Missing parameter: t');

  const links = { base: access.publicUrl ?? url.origin, apiKey: holder.key };
  if (isSearch(kind)) {
    const filter = readFilter(parameters, kind);
    return feed(await search(db, filter), filter.offset ?? 0, links);
  }
  if (kind === 'get') return download(readId(parameters));
  if (kind !== 'details') throw new ApiError('no-such-function', 'No such function');
  const hit = await findListed(db, readId(parameters));
  if (!hit) throw new ApiError('no-such-item', 'No such item');
  return feed({ hits: [hit], total: 1, capped: false }, 0, links);
}

import { search } from '../catalog/search.ts';
import type { Db } from '../db/schema.ts';
import { type Access, isApiKey } from './access.ts';
import { caps } from './caps.ts';
import { download } from './download.ts';
import { feed } from './feed.ts';
import { readNumber, readSearch } from './query.ts';
import { ApiError, type Reply } from './reply.ts';

/** An answer sees the store at one moment, whatever is merged meanwhile, and waits for the embedded one only once. */
function atOneMoment<T>(db: Db, read: (trx: Db) => Promise<T>): Promise<T> {
  return db.transaction().setIsolationLevel('repeatable read').execute(read);
}

/** Answers a request to `/api`, or throws an `ApiError`. */
export async function answer(db: Db, access: Access, { searchParams: parameters, origin }: URL): Promise<Reply> {
  const kind = parameters.get('t');
  // Clients ask for this before they have a key, and it says nothing of the catalog.
  if (kind === 'caps') return caps();
  if (!isApiKey(access, parameters.get('apikey') ?? '')) throw new ApiError('wrong-key', 'Incorrect or missing apikey');

  switch (kind) {
    case 'search':
    case 'tvsearch':
    case 'movie': {
      const wanted = readSearch(parameters, kind);
      const found = await atOneMoment(db, (trx) => search(trx, wanted));
      return feed(wanted, found, { base: access.publicUrl ?? origin, apiKey: access.apiKey });
    }
    case 'get': {
      const id = readNumber(parameters, 'id');
      if (id === undefined) throw new ApiError('missing-parameter', 'Missing parameter: id');
      return atOneMoment(db, (trx) => download(trx, id));
    }
    case null:
      throw new ApiError('missing-parameter', 'Missing parameter: t');
    default:
      throw new ApiError('no-such-function', 'No such function');
  }
}

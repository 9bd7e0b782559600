import { groupBy } from '../lists.ts';
import { packageVersion } from '../package.ts';
import { CATEGORIES, categoryName, parentOf } from '../titles/categories.ts';
import { PAGE_SIZE } from './query.ts';
import { element, type HttpReply, xmlReply } from './reply.ts';

function categories(): string[] {
  return [...groupBy(CATEGORIES, ({ id }) => parentOf(id))].map(([parent, members]) =>
    element(
      'category',
      { id: parent, name: categoryName(parent) },
      members.map(({ id, name }) => element('subcat', { id, name: name.split('/')[1]! })),
    ),
  );
}

/** `supportedParams` is always stated: without it, Sonarr and Radarr assume that they can search by id. */
export function caps(): HttpReply {
  return xmlReply(
    element('caps', {}, [
      element('server', { title: 'indexer', version: packageVersion() }),
      element('limits', { default: PAGE_SIZE, max: PAGE_SIZE }),
      element('registration', { available: 'no', open: 'no' }),
      element('searching', {}, [
        element('search', { available: 'yes', supportedParams: 'q,group' }),
        element('tv-search', { available: 'yes', supportedParams: 'q,season,ep' }),
        element('movie-search', { available: 'yes', supportedParams: 'q,year' }),
        element('audio-search', { available: 'yes', supportedParams: 'q,artist,album,year' }),
        element('book-search', { available: 'yes', supportedParams: 'q,author,title' }),
      ]),
      element('categories', {}, categories()),
    ]),
  );
}

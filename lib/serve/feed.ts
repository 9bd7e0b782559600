import { categoryName, parentOf } from '../titles/categories.ts';
import type { Entry } from '../derive/entries.ts';
import type { Found, Search } from '../catalog/search.ts';
import { titleFacts } from '../titles/title-facts.ts';
import { NZB_TYPE } from './download.ts';
import { element, type Reply, textElement, xmlReply } from './reply.ts';

/** What the links in a feed are made of. */
export interface Links {
  /** Where the client reaches us, without `/api`. */
  base: string;
  apiKey: string;
}

const NAMESPACE = 'http://www.newznab.com/DTD/2010/feeds/attributes/';

const rfc1123 = (date: Date): string => date.toUTCString().replace('GMT', '+0000');

function attributes(entry: Entry, { withPostDate }: { withPostDate: boolean }): string[] {
  const { season, episodes, year } = titleFacts(entry.name!);
  const pairs: [string, string | number | undefined][] = [
    ['category', parentOf(entry.category)],
    ['category', entry.category],
    ['size', entry.bytes],
    ['guid', entry.release_id],
    ['files', entry.files],
    ['password', 0],
    ['usenetdate', withPostDate ? rfc1123(new Date(entry.posted_at * 1000)) : undefined],
    ['season', season],
    ['episode', episodes[0]],
    ['year', year],
  ];
  return pairs.flatMap(([name, value]) => (value === undefined ? [] : element('newznab:attr', { name, value })));
}

function item(entry: Entry, { base, apiKey }: Links, options: { withPostDate: boolean }): string {
  const url = `${base}/api?t=get&id=${entry.release_id}&apikey=${encodeURIComponent(apiKey)}`;
  return element('item', {}, [
    textElement('title', entry.name!),
    textElement('guid', String(entry.release_id), { isPermaLink: 'false' }),
    textElement('link', url),
    textElement('pubDate', rfc1123(entry.listed_at!)),
    textElement('category', categoryName(entry.category).replace('/', ' > ')),
    element('enclosure', { url, length: entry.bytes, type: NZB_TYPE }),
    ...attributes(entry, options),
  ]);
}

/** A page of listed releases as RSS. `pubDate` is when each was listed, which is also their order. */
export function feed({ text, offset = 0 }: Search, { entries, total }: Found, links: Links): Reply {
  // Sonarr takes `usenetdate` over `pubDate`, and stops reading the plain feed at the first page with an old date. One
  // release that was named late would hide the pages behind it.
  const withPostDate = text !== '';
  const channel = element('channel', {}, [
    textElement('title', 'indexer'),
    textElement('description', 'Usenet releases'),
    textElement('link', `${links.base}/`),
    element('newznab:response', { offset, total }),
    ...entries.map((entry) => item(entry, links, { withPostDate })),
  ]);
  return xmlReply(element('rss', { version: '2.0', 'xmlns:newznab': NAMESPACE }, [channel]), 'application/rss+xml');
}

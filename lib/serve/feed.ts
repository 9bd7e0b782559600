import type { Found, Hit } from '../catalog/filter.ts';
import { distinct } from '../lists.ts';
import { categoryName, parentOf } from '../titles/categories.ts';
import { titleFacts } from '../titles/title-facts.ts';
import { NZB_TYPE } from './download.ts';
import { element, type HttpReply, textElement, xmlReply } from './reply.ts';

/** What the links in a feed are made of. */
export interface Links {
  /** Where the client reaches us, without `/api`. */
  base: string;
  apiKey: string;
}

const NAMESPACE = 'http://www.newznab.com/DTD/2010/feeds/attributes/';

const rfc1123 = (seconds: number): string => new Date(seconds * 1000).toUTCString().replace('GMT', '+0000');

function attributes({ id, name, categories, bytes, files, poster, groups, postedAt, needsPassword }: Hit): string[] {
  const { seasons, episodes, airDate, year } = titleFacts(name!);
  const [season, episode] = seasons[0] === undefined && airDate ? airDate : [seasons[0], episodes[0]];
  const pairs: [string, string | number | undefined][] = [
    ...distinct(categories.flatMap((own) => [parentOf(own), own])).map((own): [string, number] => ['category', own]),
    ['size', bytes],
    ['guid', id],
    ['files', files],
    ['poster', poster],
    ['group', groups.join(', ') || undefined],
    ['password', needsPassword === null ? undefined : Number(needsPassword)],
    ['usenetdate', rfc1123(postedAt)],
    ['season', season],
    ['episode', episode],
    ['year', year],
  ];
  return pairs.flatMap(([name, value]) => (value === undefined ? [] : element('newznab:attr', { name, value })));
}

function item(hit: Hit, { base, apiKey }: Links): string {
  const url = `${base}/api?t=get&id=${hit.id}&apikey=${encodeURIComponent(apiKey)}`;
  return element('item', {}, [
    textElement('title', hit.name!),
    textElement('guid', String(hit.id), { isPermaLink: 'false' }),
    textElement('link', url),
    textElement('pubDate', rfc1123(hit.postedAt)),
    textElement('category', categoryName(hit.categories[0]!).replace('/', ' > ')),
    element('enclosure', { url, length: hit.bytes, type: NZB_TYPE }),
    ...attributes(hit),
  ]);
}

/** A page of listed releases as RSS. Each has one date, its post time: clients know a failed release again by it. */
export function feed({ hits, total }: Found, offset: number, links: Links): HttpReply {
  const channel = element('channel', {}, [
    textElement('title', 'indexer'),
    textElement('description', 'Usenet releases'),
    textElement('link', `${links.base}/`),
    element('newznab:response', { offset, total }),
    ...hits.map((hit) => item(hit, links)),
  ]);
  return xmlReply(element('rss', { version: '2.0', 'xmlns:newznab': NAMESPACE }, [channel]), 'application/rss+xml');
}

import { XMLParser } from 'fast-xml-parser';
import { SaxesParser } from 'saxes';
import { onTestFinished } from 'vitest';
import type { Db } from '../../lib/db/schema.ts';
import { accessFrom } from '../../lib/serve/access.ts';
import { listen } from '../../lib/serve/server.ts';
import { loadSettings } from '../../lib/settings.ts';
import type { Indexer } from '../support/indexer.ts';

export const API_KEY = 'a key&more';

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  isArray: (tag) => ['item', 'subcat', 'newznab:attr'].includes(tag),
});

/** Saxes is the strict one, and throws at whatever is not well-formed. */
export function readXml(xml: string) {
  new SaxesParser({ xmlns: true }).write(xml).close();
  return parser.parse(xml);
}

export const attribute = (item, wanted: string) =>
  item['newznab:attr'].filter(({ name }) => name === wanted).map(({ value }) => value);

/** The API on this indexer's store, in this process. */
export async function serve({ store, environment }: Indexer, more = {}, db: Db = store!.db, options = {}) {
  const [warnings, lines] = [[] as string[], [] as string[]];
  const settings = loadSettings({ ...environment, API_KEY, ...more });
  const { signal } = new AbortController();
  const context = {
    ...store!,
    db,
    settings,
    signal,
    dryRun: false,
    warn: (line) => warnings.push(line),
    progress() {},
  };
  const log = (line: string) => lines.push(line);
  const { url, close } = await listen(context, accessFrom(settings), { host: '127.0.0.1', port: 0, log, ...options });
  onTestFinished(close);
  const ask = (query: string, key = API_KEY) => fetch(`${url}/api?${query}&apikey=${encodeURIComponent(key)}`);
  const xml = async (query: string, key?: string) => readXml(await (await ask(query, key)).text());
  const items = async (query: string, key?: string) => (await xml(query, key)).rss.channel.item ?? [];
  const titles = async (query: string) => (await items(query)).map(({ title }) => title);
  return { url, warnings, lines, ask, xml, items, titles };
}

import { onTestFinished } from 'vitest';
import { noise } from '../../lib/demo/packing.ts';
import { post, type SampleArticle } from '../../lib/demo/posting.ts';
import type { ServerOptions } from '../../lib/demo/server.ts';
import { parseServerUrl } from '../../lib/nntp/address.ts';
import { NewsClient, type ClientOptions } from '../../lib/nntp/client.ts';
import { record, startServer, type Trait } from '../support/server.ts';

export { SAMPLE_GROUP as GROUP } from '../../lib/demo/posting.ts';

/** Short enough for quick tests of stalls. */
export const IMPATIENT = { timeoutMs: 150 };

interface Scene {
  articles?: number;
  /** `user:password`, as in a URL. */
  login?: string;
  client?: Partial<ClientOptions>;
  server?: ServerOptions;
}

export function connect(url: string, options: Partial<ClientOptions> = {}): NewsClient {
  const client = new NewsClient(parseServerUrl(url), { connections: 4, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** A server with small articles in one group, a client for it, and a log of the commands between them. */
export async function setUp(traits: Trait[] = [], scene: Scene = {}) {
  const commands: string[] = [];
  const server = await startServer([record(commands), ...traits], scene.server);
  const data = noise('harbour', (scene.articles ?? 20) * 300);
  const articles = post([{ name: 'Harbour.Lights.mkv', data }], { at: new Date('2024-03-01'), articleSize: 300 });
  server.add(articles);
  const client = connect(scene.login ? server.url.replace('//', `//${scene.login}@`) : server.url, scene.client);
  const ids = articles.map((article) => article.messageId);
  return { server, client, commands, articles, ids, id: ids[0]! };
}

/** An article's body as it goes over the wire. */
export function stuffed(article: SampleArticle): string {
  return article
    .body()!
    .toString('latin1')
    .replace(/^\./gm, (dot, at: number, text: string) => (text[at - 1] === '\n' ? '..' : dot));
}

export function fetchAll(client: NewsClient, ids: string[]): Promise<(string | undefined)[]> {
  return Promise.all(ids.map(async (id) => (await client.body(id))?.toString('latin1')));
}

/** What each request rejects with, or undefined. */
export async function errorsOf(requests: Promise<unknown>[]): Promise<unknown[]> {
  const results = await Promise.allSettled(requests);
  return results.map((result): unknown => (result.status === 'rejected' ? result.reason : undefined));
}

export function numbersIn(overview: Buffer): number[] {
  const lines = overview.toString('latin1').split('\r\n').slice(0, -1);
  return lines.map((line) => Number(line.split('\t')[0]));
}

// The least that any indexer must do: read every header, split it and sort it into its file, storing nothing.
import { SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { parseServerUrl } from '../../lib/nntp/address.ts';
import { NewsClient } from '../../lib/nntp/client.ts';

const [url, count] = [process.argv[2]!, Number(process.argv[3])];
const started = performance.now();
const client = new NewsClient(parseServerUrl(url), { connections: 1 });
for (let to = count; to > 0; to -= 20_000) {
  const reply = await client.overview(SAMPLE_GROUP, Math.max(1, to - 19_999), to);
  const files = new Map<string, unknown[]>();
  for (const line of reply.toString('latin1').split('\r\n')) {
    const [, subject = '', poster, , id, , bytes] = line.split('\t');
    const counter = /\((\d+)\/\d+\)$/.exec(subject);
    const key = poster + subject.slice(0, counter?.index);
    if (!files.has(key)) files.set(key, []);
    files.get(key)!.push([Number(counter?.[1]), Number(bytes), id]);
  }
}
console.log(count / ((performance.now() - started) / 1000));
await client.close();

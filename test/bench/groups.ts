import { post } from '../../lib/demo/posting.ts';
import { SampleServer } from '../../lib/demo/server.ts';
import { file } from '../support/uploads.ts';
import { ENGINES, rig, round } from './rig.ts';

const HEADERS = 20;
const LATENCY_MS = 100;

/** One `run` over many groups that each have a few new headers, at 100 ms a round trip. */
export async function manyGroups(count: number) {
  const groups = Array.from({ length: count }, (_, index) => `alt.binaries.sample.${index}`);
  const [article] = post([file('noise', 600)], { at: new Date() });
  const wave = (episode: number) =>
    groups.flatMap((group, index) =>
      Array.from({ length: HEADERS }, (_, part) => ({
        ...article!,
        subject: `[1/1] - "Alder.Creek.S${index}E0${episode}.720p-OWL.mkv" yEnc (${part + 1}/${HEADERS})`,
        messageId: `${episode}.${index}.${part}@sample.invalid`,
        groups: [group],
      })),
    );
  const table = {};
  for (const engine of ENGINES) {
    const server = await SampleServer.start({ groups, latencyMs: LATENCY_MS });
    const store = await rig(engine, { NNTP_URL: server.url });
    try {
      server.add(wave(1));
      await store.indexer(`groups:add ${groups.join(' ')} --since all`);
      const first = await store.indexer('scan --until-idle');
      server.add(wave(2));
      const { report } = await store.indexer('run');
      const { done, seconds } = report.stages.find(({ verb }) => verb === 'scan');
      table[engine] = {
        groups: count,
        'first scan, s': round(first.seconds),
        'share read by one run': round(done / (count * HEADERS)),
        'its scan, s': round(seconds),
      };
    } finally {
      await store.remove();
      await server.stop();
    }
  }
  console.table(table);
}

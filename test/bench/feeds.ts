import { randomBytes } from 'node:crypto';
import { type SampleArticle, post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { at, file, hex, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

const times = <T>(count: number, make: (index: number) => T[]) =>
  Array.from({ length: count }, (_, index) => make(index)).flat();
const poster = (seed: string) => `${hex(seed).slice(0, 10)} <${hex(seed).slice(10, 18)}@example.net>`;
const noise = file('noise', 600).data;

/** One-article posts under random names, each from another poster, a hundred a second. */
export function junk(count: number, minute: number): SampleArticle[] {
  return times(count, (index) =>
    post([{ name: hex(`${minute} ${index}`), data: noise }], {
      at: at(minute + index / 6000),
      from: poster(`${minute} ${index}`),
    }),
  );
}

/** A readable upload of full-size articles without bodies. Its message-ids have 128 random bits, as most tools' do. */
export function bigUpload(title: string, files: number, parts: number, minute: number): SampleArticle[] {
  const random = randomBytes(17 * files * parts);
  return times(files, (number) => {
    const date = at(minute + number / 10).toUTCString();
    return times(parts, (part) => {
      const start = 17 * (number * parts + part);
      const subject = `${title} [${number + 1}/${files}] - "${title}.part${number + 1}.rar" yEnc (${part + 1}/${parts})`;
      const messageId = `${random.toString('hex', start, start + 16)}@sample.invalid`;
      return [
        {
          messageId,
          subject,
          from: 'Uploader <up@example.net>',
          date,
          groups: [SAMPLE_GROUP],
          bytes: 739_000 + random[start + 16]!,
          body: () => null,
        },
      ];
    });
  });
}

/** Work for every verb: readable, hidden and scattered uploads, stray sidecars and junk. */
export function everyday(minute: number): SampleArticle[] {
  const uploads = times(60, (index) => {
    const title = (show: string) => `${show}.${1900 + minute / 1000}.S01E${index + 10}.720p-OWL`;
    const how = (show: string) => ({ at: at(minute + index), from: poster(title(show)) });
    const sidecar = { ...file(`${title('Alder.Creek')}.nzb`, 900), index: 0, total: 9 };
    return [
      ...post(plainFiles(title('Alder.Creek')), how('Alder.Creek')),
      ...post([sidecar], how('Alder.Creek')),
      ...post(renamedFiles(title('Birch.Lane')), how('Birch.Lane')),
      ...post(scatter(renamedFiles(title('Cedar.Point'))), how('Cedar.Point')),
    ];
  });
  return [...uploads, ...junk(4000, minute + 100)];
}

import type { Answer, WalkedFile } from '../../lib/shreds/answers.ts';
import { readShred, type Shred } from '../../lib/shreds/shred.ts';
import { walk } from '../../lib/shreds/walk.ts';

/** Posters of shreds as headers and answers, with the truth about each article. */
export interface Poster {
  /** In bytes. */
  files: number[];
  mode?: 'stamp' | 'total' | 'counter' | 'counter and stamp';
  partSize?: number;
  /** In milliseconds. */
  start?: number;
  pace?: number;
  /** The chance that an article is stamped like the one before, and that it never arrives. */
  ties?: number;
  loss?: number;
  /** The chance that it arrives some seconds late. */
  late?: number;
  connections?: number;
  subjectLength?: number;
  domain?: string;
}

export interface Posted {
  shred: Shred;
  file: string;
  answer: Answer;
}

export const PART = 716_800;
const EPOCH = 1_710_403_200_000;

export function randomFrom(seed: number) {
  let state = (Math.imul(seed, 0x9e3779b1) >>> 1) % 2_147_483_646 || 1;
  const next = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const word = (length: number) =>
    Array.from({ length }, () => 'qZ3xK7wJ9vB2nM5cR8tY'[Math.floor(next() * 20)]).join('');
  return { next, word };
}

export function posted(posters: Poster[], seed = 1): Posted[] {
  const { next, word } = randomFrom(seed);
  const made = posters.flatMap((poster, who) => {
    const { mode = 'stamp', partSize = PART, pace = 10, ties = 0, loss = 0, late = 0, connections = 8 } = poster;
    let clock = EPOCH + (poster.start ?? 0);
    return poster.files.flatMap((size, index) => {
      const [total, name] = [Math.ceil(size / partSize), word(16)];
      return Array.from({ length: total }, (_, before) => {
        const part = before + 1;
        clock += next() < ties ? 0 : 1 + Math.floor(2 * pace * next());
        const token = word(poster.subjectLength ?? 20);
        const header = {
          subject: mode === 'stamp' ? token : `"${token}" yEnc (${mode === 'total' ? 1 : part}/${total})`,
          messageId: `${word(20)}${mode === 'counter' ? '' : `-${clock}`}@${poster.domain ?? 'nyuu'}`,
          poster: `${word(8)}@example.net`,
          time: Math.floor(clock / 1000),
          bytes: Math.round(1.032 * Math.min(partSize, size - before * partSize) + 600 + 200 * next()),
        };
        const answer = { name: mode === 'counter' ? word(16) : name, size, part, total, partSize };
        return {
          header,
          answer,
          file: `${who}/${index}`,
          arrival: clock + pace * connections * next() + (late > 0 && next() < late ? 9000 : 0),
          isLost: next() < loss,
        };
      });
    });
  });
  return made
    .filter(({ isLost }) => !isLost)
    .sort((a, b) => a.arrival - b.arrival)
    .map(({ header, answer, file }, index) => ({ shred: readShred({ ...header, number: index + 1 })!, file, answer }));
}

/** What is wrong with a walked file. Articles that are stamped alike may have each other's numbers. */
function faultOf({ parts }: WalkedFile, truth: Map<Shred, Posted>): string | null {
  const { file } = truth.get(parts[0]!.shred)!;
  for (const { part, shred } of parts) {
    if (truth.get(shred)!.file !== file) return `${file} has an article of ${truth.get(shred)!.file}`;
    const tied = shred.stamp === null ? [{ shred }] : parts.filter((other) => other.shred.stamp === shred.stamp);
    if (!tied.some((other) => truth.get(other.shred)!.answer.part === part)) return `${file} has part ${part} wrong`;
  }
  return new Set(parts.map(({ part }) => part)).size < parts.length ? `${file} has a part twice` : null;
}

/** Walks the articles, and judges the result. `whole` are the files that have all of their listed articles. */
export async function walked(articles: Posted[], answerOf = (article: Posted): Answer | null => article.answer) {
  const truth = new Map(articles.map((article) => [article.shred, article]));
  let probes = 0;
  const files = await walk([...truth.keys()], (shred) => {
    probes++;
    return Promise.resolve(answerOf(truth.get(shred)!));
  });
  const names = files.map(({ parts }) => truth.get(parts[0]!.shred)!.file);
  const faults = files.flatMap((file) => faultOf(file, truth) ?? []);
  if (new Set(names).size < names.length) faults.push('a file is in pieces');
  const whole = names.filter(
    (name, at) => files[at]!.parts.length === articles.filter(({ file }) => file === name).length,
  );
  return { probes, faults, whole: whole.sort(), files: files.length };
}

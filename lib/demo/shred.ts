import { type SampleArticle, post, type FileToPost, type PostOptions } from './posting.ts';
import { md5 } from './sample-file.ts';

/** What a mode is told of one article. `random` gives a string of its own for each length and purpose. */
interface Made {
  part: number;
  parts: number;
  /** In milliseconds. */
  at: number;
  random: (length: number, purpose: string) => string;
}

const stamped = ({ at, random }: Made): string => `${random(24, 'id')}-${at}@nyuu`;
const hashed = ({ random }: Made): string => `${md5(random(24, 'id')).toString('hex')}@${random(9, 'site')}.invalid`;

/** The ways of posting that hide an article's file, by what they leave showing. */
const MODES = {
  stamp: { messageId: stamped, subject: ({ random }) => random(20, 'subject') },
  total: {
    messageId: stamped,
    subject: ({ random, parts }) => `[${random(2, 'tag')}] - ${random(22, 'subject')} yEnc (1/${parts})`,
  },
  counter: {
    messageId: hashed,
    subject: ({ random, part, parts }) => `"${random(18, 'subject')}" yEnc (${part}/${parts})`,
  },
  nothing: { messageId: hashed, subject: ({ random }) => random(22, 'subject') },
} satisfies Record<string, Record<'messageId' | 'subject', (made: Made) => string>>;

export interface ShredOptions extends Pick<PostOptions, 'at' | 'groups' | 'articleSize'> {
  mode?: keyof typeof MODES;
  /** From one article to the next. */
  millisecondsApart?: number;
}

/** With several connections, articles arrive in about this many places' disorder. */
const CONNECTIONS = 4;

const scramble = (seed: string, length: number): string =>
  [0, 1]
    .map((half) => md5(`${seed} ${half}`).toString('base64').replace(/\W/g, ''))
    .join('')
    .slice(0, length);

/**
 * The articles of one upload, each under a random subject and poster, in the order of their arrival. Files get random
 * yEnc names unless they have a `yencName`.
 */
export function postShreds(files: FileToPost[], options: ShredOptions): SampleArticle[] {
  const { mode = 'stamp', millisecondsApart = 7, ...rest } = options;
  const start = options.at.getTime();
  const pieces = files.flatMap((file) => {
    const seed = `${start} ${file.name} ${md5(file.data.subarray(0, 64).toString('hex')).toString('hex')}`;
    const articles = post([{ yencName: scramble(seed, 20), ...file }], rest);
    return articles.map((article, index) => ({
      article,
      seed: `${seed} ${index}`,
      part: index + 1,
      parts: articles.length,
    }));
  });
  return pieces
    .map(({ article, seed, part, parts }, serial) => {
      const at = start + Math.floor(serial * millisecondsApart);
      const made: Made = { part, parts, at, random: (length, purpose) => scramble(`${seed} ${purpose}`, length) };
      const shred = {
        ...article,
        messageId: MODES[mode].messageId(made),
        subject: MODES[mode].subject(made),
        from: `${made.random(10, 'from')}@${made.random(6, 'host')}.invalid`,
        date: new Date(at).toUTCString(),
      };
      return { shred, arrival: serial + (CONNECTIONS * md5(seed)[0]!) / 256 };
    })
    .sort((a, b) => a.arrival - b.arrival)
    .map(({ shred }) => shred);
}

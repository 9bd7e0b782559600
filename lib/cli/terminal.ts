import { createRequire } from 'node:module';
import type { SingleBar } from 'cli-progress';
import { formatCount } from '../units.ts';

/** Where a verb's words go. Tests put their own in its place. */
export interface Terminal {
  /** Results. */
  out: (text: string) => void;
  /** Diagnostics. */
  err: (text: string) => void;
  progress: (label: string, done: number, total: number | null) => void;
  /** Takes any progress bar away. */
  clear: () => void;
}

/** Control characters, but for line breaks and the colour codes that chalk writes. */
const UNSAFE = /\x1b(?!\[\d{1,2}m)|[\x00-\x09\x0b-\x1a\x1c-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** The process's own streams, with a progress bar where stderr is a terminal. */
export function processTerminal(): Terminal {
  let bar: SingleBar | undefined;
  let shownLabel = '';
  const clear = (): void => {
    bar?.stop();
    bar = undefined;
  };
  const writer = (stream: NodeJS.WriteStream) => (text: string) => {
    clear();
    stream.write(`${text.replace(UNSAFE, '')}\n`);
  };
  return {
    out: writer(process.stdout),
    err: writer(process.stderr),
    clear,
    progress(label, done, total) {
      if (!process.stderr.isTTY) return;
      const text = `${formatCount(done)}${total ? ` of ${formatCount(total)}` : ''}`;
      if (label !== shownLabel) clear();
      shownLabel = label;
      if (!bar) {
        const { SingleBar, Presets } = createRequire(import.meta.url)('cli-progress') as typeof import('cli-progress');
        bar = new SingleBar(
          { format: `${total ? '{bar} ' : ''}{label} {text}`, clearOnComplete: true, barsize: 24 },
          Presets.shades_classic,
        );
        bar.start(total ?? 0, done, { label, text });
      }
      bar.update(done, { label, text });
    },
  };
}

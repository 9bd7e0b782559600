import { createRequire } from 'node:module';
import chalk from 'chalk';

const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid'
    .split(' ')
    .map((name) => [name, '']),
);

/** Columns without borders. A heading that starts with `>` is aligned to the right, with its column. */
export function table(headings: string[], rows: string[][]): string {
  const Table = createRequire(import.meta.url)('cli-table3') as typeof import('cli-table3');
  const layout = new Table({
    head: headings.map((heading) => chalk.dim(heading.replace(/^>/, ''))),
    colAligns: headings.map((heading) => (heading.startsWith('>') ? 'right' : 'left')),
    chars: { ...NO_BORDERS, middle: '  ' },
    style: { head: [], border: [], compact: true, 'padding-left': 0, 'padding-right': 0 },
  });
  layout.push(...rows);
  return layout.toString().replace(/ +$/gm, '');
}

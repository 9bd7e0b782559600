import chalk from 'chalk';
import { formatTime } from '../units.ts';

const LABEL_WIDTH = 10;

/** Words under a label, as both the terminal and the page show them. One without lines is left out. */
export type Fact = [label: string, ...lines: string[]];

export const saysSomething = (fact: Fact): boolean => fact.length > 1;

/** Lines under a label in the margin; nothing if there are none. */
export function labelled(label: string, ...lines: string[]): string[] {
  return lines.map((line, index) => `${chalk.bold((index === 0 ? label : '').padEnd(LABEL_WIDTH))}${line}`);
}

/** Rows as lines with their cells aligned. */
export function columns(rows: string[][]): string[] {
  const widthOf = (column: number): number => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join('  ')
      .trimEnd(),
  );
}

/** Those of the phrases that apply, on one line. */
export function dotted(...phrases: (string | false | null)[]): string {
  return phrases.filter(Boolean).join(' · ');
}

/** Groups of lines with a blank line between them. */
export function paragraphs(...groups: string[][]): string {
  return groups
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Such as `99.9%`. It is rounded down, so that only the whole is 100%; and only nothing is 0%. */
export function percent(part: number, whole: number): string {
  const tenths = Math.floor((1000 * part) / whole);
  return tenths === 0 && part > 0 ? 'under 0.1%' : `${tenths / 10}%`;
}

export const formatDate = (date: Date): string => formatTime(date.getTime() / 1000);

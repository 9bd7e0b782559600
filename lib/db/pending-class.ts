import { crc32 } from 'node:zlib';
import { GB, MB } from '../units.ts';

/** A size belongs to the first bucket whose limit it is below, else to the last. */
const SIZE_LIMITS = [1 * MB, 10 * MB, 50 * MB, 200 * MB, 1 * GB, 5 * GB];
const SIZE_LABELS = ['under 1 MB', '1–10 MB', '10–50 MB', '50–200 MB', '200 MB–1 GB', '1–5 GB', 'over 5 GB'];

/** A name has the first shape that it matches. JavaScript and PostgreSQL read these patterns alike. */
const SHAPES = [
  { label: 'digits', pattern: '^[0-9]+$' },
  { label: 'hex', pattern: '^([0-9a-f]+|[0-9A-F]+)$' },
  { label: 'mixed', pattern: '^(?![a-z]+$)(?![A-Z]+$)[a-zA-Z0-9]+$' },
  { label: 'dashed', pattern: '^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)+$' },
  { label: 'other', pattern: '' },
];
const SHAPE_WORDS = ['in digits', 'in hex', 'in letters and digits', 'with dashes', 'otherwise'];
const SHAPE_TESTS = SHAPES.map(({ pattern }) => new RegExp(pattern));

export const CLASS_COUNT = SIZE_LABELS.length * SHAPES.length * 2;

/** Changes whenever the definition does, which is how `pending:classes` knows an outdated class. */
export const CLASS_VERSION = crc32(JSON.stringify([SIZE_LIMITS, SHAPES])) & 0x7fff;

const bucketOf = (bytes: number): number => SIZE_LIMITS.filter((limit) => bytes >= limit).length;

/** A stretch of shreds has a class for its size alone, from 71 to 77. */
export const stretchClass = (bytes: number): number => CLASS_COUNT + 1 + bucketOf(bytes);

/** A pending release's class, from 1 to 70. */
export function pendingClass(bytes: number, name: string, partial: boolean): number {
  const shape = SHAPE_TESTS.findIndex((test) => test.test(name));
  return (bucketOf(bytes) * SHAPES.length + shape) * 2 + (partial ? 2 : 1);
}

/** The same function in SQL, for operators' queries. `migrate` installs it. */
export function classFunctionSql(): string {
  const shapes = SHAPES.map(({ pattern }, index) => `when name collate "C" ~ '${pattern}' then ${index}`);
  return `
    create or replace function pending_class(bytes bigint, name text, partial boolean) returns smallint
    language sql immutable strict parallel safe
    return (width_bucket(bytes, array[${SIZE_LIMITS.join(', ')}]::bigint[]) * ${SHAPES.length} + case ${shapes.join(' ')} end) * 2
      + case when partial then 2 else 1 end;`;
}

/** Such as `50–200 MB, named in hex, whole`. */
export function describeClass(klass: number): string {
  if (klass > CLASS_COUNT) return `${SIZE_LABELS[klass - CLASS_COUNT - 1]}, in shreds`;
  const kind = (klass - 1) >> 1;
  const [size, shape] = [SIZE_LABELS[Math.floor(kind / SHAPES.length)], SHAPE_WORDS[kind % SHAPES.length]];
  return `${size}, named ${shape}, ${klass % 2 === 0 ? 'in pieces' : 'whole'}`;
}

import { attempt, Cursor, ensure } from './bytes.ts';
import { decodeText } from './text.ts';

/** Each flag byte holds four of these two-bit steps, highest first. */
const STEP = { lowByte: 0, inCommonPage: 1, twoBytes: 2, run: 3 };
const STEP_SHIFTS = [6, 4, 2, 0];

const RUN_IS_SHIFTED = 0x80;
const SHORTEST_RUN = 2;

/**
 * A RAR 3 Unicode name is either UTF-8, or the name in a code page, a NUL, and then the UTF-16 name told as its
 * differences from the first.
 */
export function decodeUnicodeName(stored: Buffer): string {
  const nul = stored.indexOf(0);
  if (nul < 0) return decodeText(stored);
  const plain = stored.subarray(0, nul);
  return attempt(() => expand(plain, new Cursor(stored, nul + 1))) || decodeText(plain);
}

function expand(plain: Buffer, steps: Cursor): string {
  const commonPage = steps.u8() << 8;
  const units: number[] = [];

  function copyRun(): void {
    const run = steps.u8();
    const [page, shift] = run & RUN_IS_SHIFTED ? [commonPage, steps.u8()] : [0, 0];
    const end = units.length + (run & ~RUN_IS_SHIFTED) + SHORTEST_RUN;
    ensure(units.length < plain.length, 'a run within the plain name');
    for (const byte of plain.subarray(units.length, end)) units.push(page | ((byte + shift) & 0xff));
  }

  while (steps.remaining > 0) {
    const flags = steps.u8();
    for (const shift of STEP_SHIFTS) {
      if (steps.remaining === 0) break;
      const step = (flags >> shift) & 0b11;
      if (step === STEP.lowByte) units.push(steps.u8());
      if (step === STEP.inCommonPage) units.push(commonPage | steps.u8());
      if (step === STEP.twoBytes) units.push(steps.u16());
      if (step === STEP.run) copyRun();
    }
  }
  return String.fromCharCode(...units);
}

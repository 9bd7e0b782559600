import { InvalidArgumentError } from 'commander';
import { UsageError } from '../errors.ts';
import { DAY, HOUR, nowSeconds } from '../units.ts';

const AGE = /^(\d+(?:\.\d+)?)([hdwy])$/i;
const AGE_UNITS: Record<string, number> = { h: HOUR, d: DAY, w: 7 * DAY, y: 365 * DAY };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function positiveNumber(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

/** `all`, an age such as `7d`, or a date in UTC, as a post time. */
export function since(text: string): number {
  if (text.toLowerCase() === 'all') return 0;
  const [, amount, unit] = AGE.exec(text) ?? [];
  if (unit) return Math.max(0, Math.round(nowSeconds() - Number(amount) * AGE_UNITS[unit.toLowerCase()]!));
  const [, day = '', time = '00:00', zone = 'Z'] = DATE.exec(text) ?? [];
  const moment = Date.parse(`${day}T${time}${zone}`);
  if (moment > Date.now()) throw new InvalidArgumentError('That date lies in the future.');
  if (moment >= 0 && new Date(day).toISOString().startsWith(day)) return Math.floor(moment / 1000);
  throw new InvalidArgumentError('Give "all", an age such as 12h or 7d, or a date such as 2026-03-14.');
}

export function releaseId(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UsageError(`${JSON.stringify(text)} is not a release id: find one with \`indexer search\``);
}

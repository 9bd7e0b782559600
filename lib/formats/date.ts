/** A date with a comment stays well below this. */
const MAX_LENGTH = 128;
/** Unix time starts here. */
const FIRST_YEAR = 1970;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** Hours east of UTC: the names of RFC 5322 §4.3, and unambiguous ones that servers write nonetheless. */
// prettier-ignore
const ZONE_HOURS = new Map(Object.entries({
  ut: 0, utc: 0, gmt: 0, z: 0,
  est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7, akst: -9, akdt: -8, hst: -10,
  wet: 0, west: 1, bst: 1, cet: 1, cest: 2, met: 1, mest: 2, mez: 1, mesz: 2, eet: 2, eest: 3, msk: 3,
  hkt: 8, sgt: 8, awst: 8, jst: 9, kst: 9, aest: 10, aedt: 11, nzst: 12, nzdt: 13,
}));

/** RFC 5322 §3.3 and §4.3, and the dashes of RFC 850. */
const DATE_TIME = new RegExp(
  String.raw`^\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\s*(?:,\s*)?)?` +
    String.raw`(\d\d?)[\s-]+([a-z]{3})[\s-]+(\d{2,4})\s+(\d\d?):(\d\d)(?::(\d\d))?` +
    String.raw`(?:\s*(?:gmt|utc)?([+-]\d\d):?([0-5]\d))?(?:\s*([a-z]{1,4}))?\s*(?:\(.*\)\s*)?$`,
  'i',
);

/** RFC 5322 §4.3: 00 to 49 are 2000 and on; other short years count from 1900. */
function fullYear(digits: string): number {
  const year = Number(digits);
  if (digits.length === 4) return year;
  return year + (digits.length === 2 && year < 50 ? 2000 : 1900);
}

function minutesEast(hours: string | undefined, minutes: string | undefined, name: string | undefined): number | null {
  if (hours !== undefined) {
    const offset = Math.abs(Number(hours)) * 60 + Number(minutes);
    if (offset >= 24 * 60) return null;
    return hours.startsWith('-') ? -offset : offset;
  }
  // RFC 822 gave the one-letter military zones the wrong sign, so RFC 5322 reads them as UTC.
  if (name === undefined || name.length === 1) return 0;
  const zoneHours = ZONE_HOURS.get(name.toLowerCase());
  return zoneHours === undefined ? null : zoneHours * 60;
}

/** A Date header in Unix seconds, or null if it is unreadable or impossible. Without a zone it is UTC. */
export function parseDate(text: string): number | null {
  const match = text.length > MAX_LENGTH ? null : DATE_TIME.exec(text);
  if (match === null) return null;
  const [, dayText, monthName = '', yearText = '', hourText, minuteText, secondText = '0'] = match;
  const [year, month, day] = [fullYear(yearText), MONTHS.indexOf(monthName.toLowerCase()), Number(dayText)];
  const [hour, minute, second] = [Number(hourText), Number(minuteText), Number(secondText)];
  const offset = minutesEast(match[7], match[8], match[9]);
  // Second 60 is a leap second.
  if (offset === null || year < FIRST_YEAR || month < 0 || day < 1 || hour > 23 || minute > 59 || second > 60)
    return null;
  const midnight = Date.UTC(year, month, day);
  if (day > 28 && midnight >= Date.UTC(year, month + 1, 1)) return null;
  return midnight / 1000 + hour * 3600 + (minute - offset) * 60 + second;
}

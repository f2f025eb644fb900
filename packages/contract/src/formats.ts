const DATE_TIME =
  /^\d{4}-\d\d-\d\d[Tt](?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
const DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const MINUTES_A_DAY = 24 * 60;

function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

function daysIn(year: number, month: number): number {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return month === 2 && leap ? 29 : (DAYS[month - 1] ?? 0);
}

function isLastMinuteInUtc(text: string): boolean {
  const zone = text.length - 6;
  const sign = text[zone] === "+" ? 1 : text[zone] === "-" ? -1 : 0;
  const offset = sign * (twoDigits(text, zone + 1) * 60 + twoDigits(text, zone + 4));
  return (twoDigits(text, 11) * 60 + twoDigits(text, 14) - offset + 1) % MINUTES_A_DAY === 0;
}

/** Checks for strict RFC 3339. `Date.parse` will not do, since it reads 30 February as 2 March. */
export function isDateTime(text: string): boolean {
  if (!DATE_TIME.test(text)) return false;
  const day = twoDigits(text, 8);
  if (day < 1 || day > daysIn(twoDigits(text, 0) * 100 + twoDigits(text, 2), twoDigits(text, 5))) return false;
  return twoDigits(text, 17) < 60 || isLastMinuteInUtc(text);
}

/** The `format` keywords that the schemas use. */
export const formats: Record<string, (text: string) => boolean> = { "date-time": isDateTime };

// Numbers and times, in the reader's own locale and time zone.

export const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];

/** @param {Intl.NumberFormatOptions} options */
const numbers = (options) => new Intl.NumberFormat(undefined, options).format;
/** @param {Intl.DateTimeFormatOptions} options @returns {(time: Time) => string} */
const times = (options) => {
  const { format } = new Intl.DateTimeFormat(undefined, options);
  return (time) => format(new Date(time));
};
/** @type {Intl.DateTimeFormatOptions} */
const CLOCK = { hour: "numeric", minute: "2-digit" };
/** @type {Intl.DateTimeFormatOptions} */
const DAY = { day: "numeric", month: "short" };

const decimal = numbers({ maximumFractionDigits: 1 });
/** @param {number} value */
export const number = (value) => decimal(Math.abs(value) < 10 ? value : Math.round(value));
export const compact = numbers({ notation: "compact" });
export const signed = numbers({ signDisplay: "exceptZero", maximumFractionDigits: 2 });
export const percent = numbers({ style: "percent" });
/** @param {number} value @param {string} noun @param {string} [plural] */
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
/** @param {string} text */
export const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());
/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const clock = times(CLOCK);
export const date = times(DAY);
export const month = times({ month: "short", year: "numeric" });
export const fullTime = times({ dateStyle: "full", timeStyle: "long" });
/** @param {Time} time */
export const iso = (time) => new Date(time).toISOString().replace(".000", "");

const [thisYear, otherYear] = [times({ ...DAY, ...CLOCK }), times({ year: "numeric", ...DAY, ...CLOCK })];
/** @param {Time} one @param {Time} other */
const sameDay = (one, other) => new Date(one).toDateString() === new Date(other).toDateString();

// A replay has a day of its own, which the masthead gives in full.
let todayMs = Date.now();
/** @param {number} ms */
export const setToday = (ms) => (todayMs = ms);

/**
 * It leaves out the day or the year where they are today's.
 * @param {Time} time
 * @param {number} [nowMs]
 */
export function moment(time, nowMs = todayMs) {
  if (sameDay(time, nowMs)) return clock(time);
  return (new Date(time).getFullYear() === new Date(nowMs).getFullYear() ? thisYear : otherYear)(time);
}

/** @param {Time} from @param {Time} to */
export const span = (from, to) => `${moment(from)} – ${sameDay(from, to) ? clock(to) : moment(to)}`;

/** @param {number} ms */
export function duration(ms) {
  const [hours, minutes] = [Math.floor(ms / HOUR_MS), Math.floor((ms % HOUR_MS) / MINUTE_MS)];
  if (hours < 1) return `${ms > 0 ? minutes : 0} min`;
  if (hours < 3 && minutes) return `${hours} h ${minutes} min`;
  return hours < 48 ? `${Math.round(ms / HOUR_MS)} h` : `${Math.floor(ms / DAY_MS)} days`;
}

/**
 * To and from the value of a datetime-local field.
 * @param {Time | undefined} time
 */
export function toField(time) {
  const then = new Date(time ?? NaN);
  return Number.isNaN(+then) ? "" : iso(+then - then.getTimezoneOffset() * MINUTE_MS).slice(0, 16);
}
/** @param {string} value */
export const fromField = (value) => value && iso(value);

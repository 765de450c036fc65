// Numbers and times, in the reader's own locale and time zone.

const clock = { hour: "numeric", minute: "2-digit" };
const day = { day: "numeric", month: "short" };
const formatter = (options) => new Intl.DateTimeFormat(undefined, options);
const [today, thisYear, otherYear] = [clock, { ...day, ...clock }, { year: "numeric", ...day, ...clock }].map(formatter);
const dayOnly = formatter(day);
const decimal = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

export const number = (value) => decimal.format(Math.abs(value) < 10 ? value : Math.round(value));
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const date = (time) => dayOnly.format(new Date(time));

// Never "5 minutes ago", which would be wrong in a replay.
export function moment(time) {
  const [then, now] = [new Date(time), new Date()];
  if (then.toDateString() === now.toDateString()) return today.format(then);
  return (then.getFullYear() === now.getFullYear() ? thisYear : otherYear).format(then);
}

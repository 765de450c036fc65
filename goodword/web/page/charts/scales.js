// Round numbers and round local times for the axes. Pure.

import { DAY_MS, HOUR_MS, MINUTE_MS, clock, date, month } from "../core/format.js";

// A narrower scale would exaggerate noise.
const MIN_SCORE_SPAN = 120;
const MAX_SCORE = 1000;
const HEADROOM = 1.08;
const TICK_MINUTES = [5, 10, 15, 30, 60, 120, 180, 360, 720];
const TICK_DAYS = [1, 2, 3, 7, 14];

/** @param {number} min */
function roundStep(min) {
  const power = 10 ** Math.floor(Math.log10(Math.max(min, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= min) ?? 10);
}

/**
 * `y` gives the distance from the top, in percent.
 * @param {number} low
 * @param {number} high
 * @param {number} steps
 * @returns {Scale}
 */
function scale(low, high, steps) {
  const step = roundStep((high - low) / (steps + 1));
  const ticks = [];
  for (let tick = Math.ceil(low / step) * step; tick <= high; tick += step) ticks.push(tick);
  /** @param {number} value */
  const share = (value) => (high - Math.min(high, Math.max(low, value))) / (high - low);
  return { ticks, y: (value) => Math.round(1000 * share(value)) / 10 };
}

/** @param {number[]} counts @param {number} steps */
export const countScale = (counts, steps) => scale(0, HEADROOM * Math.max(1, ...counts), steps);

/** @param {number[]} scores @param {number} steps */
export function scoreScale(scores, steps) {
  const [lowest, highest] = [Math.min(...scores), Math.max(...scores)];
  const margin = Math.max(10, (MIN_SCORE_SPAN - (highest - lowest)) / 2);
  return scale(Math.max(0, lowest - margin), Math.min(MAX_SCORE, highest + margin), steps);
}

/**
 * Up to about `max` labelled times between the two. They step by the calendar, which has short days.
 * @param {number} fromMs
 * @param {number} toMs
 * @param {number} max
 */
export function timeTicks(fromMs, toMs, max) {
  const min = (toMs - fromMs) / max;
  const minutes = TICK_MINUTES.find((each) => each * MINUTE_MS >= min);
  const days = TICK_DAYS.find((each) => each * DAY_MS >= min);
  const months = Math.ceil(min / (30 * 24 * HOUR_MS));
  const first = new Date(fromMs);
  const [year, monthOfYear, day] = [first.getFullYear(), first.getMonth(), first.getDate()];
  /** @param {number} n */
  const nth = (n) => {
    if (minutes) return new Date(year, monthOfYear, day, 0, n * minutes);
    return days ? new Date(year, monthOfYear, day + n * days) : new Date(year, monthOfYear + n * months);
  };
  /** @param {Date} at */
  const text = (at) => (at.getHours() || at.getMinutes() ? clock(at) : (days ? date : month)(at));
  const ticks = [];
  for (let n = 0; +nth(n) < toMs; n++) if (+nth(n) >= fromMs) ticks.push({ ms: +nth(n), text: text(nth(n)) });
  return ticks;
}

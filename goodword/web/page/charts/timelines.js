// A brand's score and volume over time, from a timeline of the API.

import { isAdverse, kindName } from "../core/alerts.js";
import { h } from "../core/dom.js";
import { HOUR_MS, MINUTE_MS, duration, iso, moment, number } from "../core/format.js";
import { incidentUrl } from "../core/router.js";
import { countScale, scoreScale } from "./scales.js";
import { SENTIMENTS, legend, sentimentsOf } from "./shares.js";
import { timeChart } from "./time-chart.js";

/** @type {("mentions" | Sentiment)[]} */
export const COUNTS = ["mentions", ...SENTIMENTS];
const MIN_STEPS = 24;
// A chart has as many ticks as it has room for. With more bars to a tick than this, it has none for gaps.
const MAX_SPACED_BARS_A_TICK = 25;
const INTERVAL_ALLOWANCE = 0.75;

/**
 * A brand's `trend`, in the shape of a timeline. A short one is padded, or its bars would be too wide.
 * @param {Api.BrandOverview} overview
 * @returns {ChartTimeline}
 */
export function trendTimeline({ brand, trend }) {
  const missing = Math.max(0, MIN_STEPS - trend.mentions.length);
  /**
   * @template T
   * @param {T[]} values
   * @param {T} filler
   * @returns {T[]}
   */
  const padded = (values, filler) => [...Array(missing).fill(filler), ...values];
  const [mentions, negative, neutral, positive, unscored] = COUNTS.map((name) => padded(trend[name], 0));
  const start = trend.start && iso(Date.parse(trend.start) - missing * HOUR_MS);
  const [scores, low, high] = [trend.scores, trend.low, trend.high].map((values) => padded(values, null));
  const steps = { start, since: start, until: trend.until, minutes: 60 };
  return { brand, ...steps, mentions, negative, neutral, positive, unscored, scores, low, high };
}

/**
 * A period that reaches back before a brand's first mention would be mostly blank.
 * @param {Api.Timeline} timeline
 * @returns {ChartTimeline}
 */
export function fromFirstMention(timeline) {
  const first = Math.min(
    timeline.scores.findIndex((score) => score !== null),
    timeline.scores.length - MIN_STEPS,
  );
  if (first <= 0) return timeline;
  /** @type {<Fields extends object>(fields: Fields) => Fields} */
  const cut = (all) => {
    const lists = Object.entries(all).filter(([, value]) => Array.isArray(value));
    return { ...all, ...Object.fromEntries(lists.map(([name, list]) => [name, list.slice(first)])) };
  };
  const { start, minutes, incidents, expected } = timeline;
  const later = iso(Date.parse(start ?? "") + first * minutes * MINUTE_MS);
  return { ...cut(timeline), start: later, since: later, incidents, expected: cut(expected) };
}

/**
 * The indexes of each unbroken run of known values.
 * @param {Api.Series} values
 */
function runs(values) {
  /** @type {number[][]} */
  const found = [];
  values.forEach((value, index) => {
    if (value === null) return;
    const run = found.at(-1);
    if (run?.at(-1) === index - 1) run.push(index);
    else found.push([index]);
  });
  return found;
}

/**
 * The points of a run, which reach the outer edges of its first and last steps.
 * @param {number[]} run
 * @param {Api.Series} values
 * @param {Scale["y"]} y
 */
function points(run, values, y) {
  const heights = run.map((index) => y(values[index] ?? 0));
  return [
    `${run[0]} ${heights[0]}`,
    ...run.map((index, step) => `${index + 0.5} ${heights[step]}`),
    `${run[0] + run.length} ${heights.at(-1)}`,
  ];
}

/** @param {Api.Series} values @param {Scale["y"]} y */
const linePath = (values, y) =>
  runs(values)
    .map((run) => `M${points(run, values, y).join("L")}`)
    .join("");
/** @param {Api.Series} low @param {Api.Series} high @param {Scale["y"]} y */
const bandPath = (low, high, y) =>
  runs(low)
    .map((run) => `M${[...points(run, high, y), ...points(run, low, y).reverse()].join("L")}z`)
    .join("");

/** @param {ChartTimeline} timeline @param {Sentiment[]} labels @param {Scale["y"]} y @param {number} maxTicks */
function stackedBars(timeline, labels, y, maxTicks) {
  const heights = timeline.mentions.map(() => 0);
  const gap = heights.length > MAX_SPACED_BARS_A_TICK * maxTicks ? 0 : 0.1;
  /** @param {number} count @param {number} index */
  const bar = (count, index) => {
    if (!count) return "";
    const bottom = y(heights[index]);
    return `M${index + gap} ${bottom}V${y((heights[index] += count))}h${1 - 2 * gap}V${bottom}z`;
  };
  return labels.map((label) => h("path", { class: label, d: timeline[label].map(bar).join("") }));
}

/** @param {ChartTimeline} timeline @param {ChartOptions} options */
function chartFrame(
  timeline,
  { hasFlags = true, incidents = timeline.incidents?.filter(isAdverse) ?? [], ...options },
) {
  const spans = incidents.map(({ since, resolved_at: end }) => [Date.parse(since), end ? Date.parse(end) : Infinity]);
  /** @param {Api.Incident} incident */
  const flag = (incident) => ({
    ms: Date.parse(incident.since),
    sign: "!",
    text: `${kindName(incident)}, ${moment(incident.opened_at)}`,
    href: incidentUrl(incident.id),
  });
  const steps = {
    startMs: Date.parse(timeline.start ?? ""),
    sinceMs: Date.parse(timeline.since ?? ""),
    untilMs: Date.parse(timeline.until ?? ""),
    stepMs: timeline.minutes * MINUTE_MS,
    length: timeline.mentions.length,
  };
  return { steps, spans, flags: hasFlags ? incidents.map(flag) : [], ...options };
}

/** @param {ChartTimeline} timeline @param {ChartOptions} options */
export function scoreChart(timeline, { gridlines = 3, hasInterval = true, ...options }) {
  const { brand, scores, low, high } = timeline;
  const last = scores.findLastIndex((score) => score !== null);
  if (last < 0) return null;
  // A new brand's first intervals are too wide to set the scale, so the latest one's width caps them.
  const margin = hasInterval ? INTERVAL_ALLOWANCE * ((high[last] ?? 0) - (low[last] ?? 0)) : 0;
  /** @param {number | null} score @param {number} index */
  const extent = (score, index) =>
    score === null ? [] : [Math.max(low[index] ?? 0, score - margin), Math.min(high[index] ?? 0, score + margin)];
  const scale = scoreScale(scores.flatMap(extent), gridlines);
  return timeChart({
    ...chartFrame(timeline, options),
    label: "Image score",
    className: "score-chart",
    posts: { brand },
    scale,
    marks: [
      hasInterval && h("path.interval", { d: bandPath(low, high, scale.y) }),
      h("path.line", { d: linePath(scores, scale.y) }),
      // A round cap on a line of no length is a dot that the stretching leaves round.
      h("path.now.line", { d: `M${last + 1} ${scale.y(scores[last] ?? 0)}h0` }),
    ],
    tooltipRows(index) {
      /** @type {TooltipRow[]} */
      const interval = low[index] === null ? [] : [["95% interval", `${low[index]}–${high[index]}`]];
      return [["Image score", scores[index] ?? "none yet"], ...interval, ["Posts", number(timeline.mentions[index])]];
    },
  });
}

/**
 * What a volume chart's bars are, for a timeline that may not have loaded.
 * @param {ChartTimeline | undefined} timeline
 * @param {"negative"} [only]
 */
export const volumeKey = (timeline, only) => [
  timeline?.start && h("span", `A bar is ${duration(timeline.minutes * MINUTE_MS)}`),
  legend(...(only ? [only] : sentimentsOf(timeline)).map((label) => [label]), ["expected", "expected, 95% band"]),
];

/**
 * `only` is "negative", or nothing for posts of every sentiment.
 * @param {ChartTimeline} timeline
 * @param {ChartOptions & { only?: "negative" }} options
 */
export function volumeChart(timeline, { only, gridlines = 3, ...options }) {
  if (!timeline.start) return null;
  const series = only ?? "mentions";
  const labels = only ? [only] : sentimentsOf(timeline);
  const [expected, low, high] = /** @type {const} */ (["", "_low", "_high"]).map(
    (part) => timeline.expected?.[`${series}${part}`] ?? [],
  );
  const scale = countScale([...timeline[series], ...high.filter((value) => value !== null)], gridlines);
  return timeChart({
    ...chartFrame(timeline, options),
    label: "Volume",
    className: "volume-chart",
    posts: { brand: timeline.brand, label: only },
    scale,
    marks: [
      h("path.expected", { d: bandPath(low, high, scale.y) }),
      stackedBars(timeline, labels, scale.y, options.maxTicks),
      h("path.expected-edge", { d: linePath(high, scale.y) }),
      h("path.expected-line", { d: linePath(expected, scale.y) }),
    ],
    tooltipRows(index) {
      /** @type {TooltipRow[]} */
      const rows = labels.toReversed().map((label) => [label, number(timeline[label][index]), label]);
      if (!only) rows.unshift(["Posts", number(timeline.mentions[index])]);
      const forecast = expected[index] ?? null;
      if (forecast === null) return rows;
      const band = [low, high].map((bounds) => Math.round(bounds[index] ?? 0)).join("–");
      return [...rows, ["expected", `${number(forecast)} (${band})`, "expected"]];
    },
  });
}

// A brand's week: the score as a line, over bars for each hour's mentions.

import { el, svg } from "./dom.js";
import { date } from "./format.js";

const HOUR_MS = 3_600_000;
// The chart is 100 high, and y grows downward.
const [LINE_TOP, LINE_BOTTOM, BARS_HEIGHT] = [4, 66, 28];
// A narrower scale would make ordinary wobble look like news.
const LEAST_SPAN = 150;
const LEAST_HOURS = 24;

function scale(scores) {
  const [lowest, highest] = [Math.min(...scores), Math.max(...scores)];
  const margin = Math.max(0, LEAST_SPAN - (highest - lowest)) / 2;
  const low = Math.max(0, Math.floor((lowest - margin) / 50) * 50);
  const high = Math.min(1000, Math.ceil((highest + margin) / 50) * 50);
  return { low, high, y: (score) => LINE_BOTTOM - ((LINE_BOTTOM - LINE_TOP) * (score - low)) / (high - low) };
}

function bars(counts, most, className) {
  const bar = (count, hour) => (count ? `M${hour + 0.12} 100v${(-BARS_HEIGHT * count) / most}h0.76V100z` : "");
  return svg("path", { class: className, d: counts.map(bar).join("") });
}

export function trendChart({ start, scores, mentions, negative }) {
  const points = scores.flatMap((score, hour) => (score === null ? [] : [[hour + 0.5, score]]));
  if (!points.length) return el("div", "trend");
  const { low, high, y } = scale(points.map(([, score]) => score));
  const width = Math.max(scores.length, LEAST_HOURS);
  const most = Math.max(1, ...mentions);
  const steps = points.map(([x, score]) => `${x} ${y(score).toFixed(2)}`);
  const chart = svg(
    "svg",
    {
      viewBox: `0 0 ${width} 100`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `From ${points[0][1]} to ${points.at(-1)[1]} since ${date(start)}`,
    },
    svg("path", { class: "rules", d: `M0 ${LINE_TOP}H${width}M0 ${LINE_BOTTOM}H${width}` }),
    bars(mentions, most, "volume"),
    bars(negative, most, "negative-volume"),
    svg("path", { class: "line", d: `M${steps.join("L")}` }),
    // A round cap on a line of no length is a dot that the stretching leaves round.
    svg("path", { class: "line now", d: `M${steps.at(-1)}h0` }),
  );
  const end = Date.parse(start) + (width - 1) * HOUR_MS;
  return el(
    "div",
    "trend",
    el("div", "plot", chart, el("span", "axis high", high), el("span", "axis low", low)),
    el("div", "axis dates", el("span", "", date(start)), el("span", "", date(end))),
  );
}

// The frame of every chart over time: axes, marked incidents, and a cursor that opens the posts under it.
// The drawing is one unit wide for each step and 100 high, and is stretched. Labels are HTML, so they are not.

import { h } from "../core/dom.js";
import { compact, iso, span } from "../core/format.js";
import { navigate, postsUrl } from "../core/router.js";
import { cursorControls, pointedStep } from "./cursor.js";
import { timeTicks } from "./scales.js";

/**
 * @param {object} options
 * @param {string} options.label
 * @param {{ startMs: number, stepMs: number, length: number, sinceMs: number, untilMs: number }} options.steps
 * @param {Scale} options.scale
 * @param {Child} options.marks
 * @param {(index: number) => TooltipRow[]} options.tooltipRows
 * @param {Query} options.posts The search that a step narrows.
 * @param {number[][]} options.spans Each [fromMs, toMs] to shade.
 * @param {ChartFlag[]} options.flags
 * @param {number} options.maxTicks
 * @param {string | false} [options.caption]
 * @param {string} options.className
 */
export function timeChart({
  label,
  steps,
  scale,
  marks,
  tooltipRows,
  posts,
  spans,
  flags,
  maxTicks,
  caption,
  className,
}) {
  const { startMs, stepMs, length, sinceMs, untilMs } = steps;
  const endMs = startMs + length * stepMs;
  /** @param {number} ms */
  const x = (ms) => (100 * (Math.max(startMs, Math.min(endMs, ms)) - startMs)) / (endMs - startMs);
  /** @param {number} index @returns {[fromMs: number, toMs: number]} */
  const bounds = (index) => [startMs + index * stepMs, startMs + (index + 1) * stepMs];
  /**
   * The time that a step counts. The first and the last may reach outside the period.
   * @param {number} index
   * @returns {[fromMs: number, toMs: number]}
   */
  const counted = (index) => [Math.max(sinceMs, bounds(index)[0]), Math.min(untilMs, bounds(index)[1])];
  /** @param {number} fromMs @param {number} toMs */
  const across = (fromMs, toMs) => ({ left: `${x(fromMs)}%`, width: `${x(toMs) - x(fromMs)}%` });
  const chart = `${label} ${posts.brand}`;
  /** @param {number} index */
  const open = (index) => {
    const [since, until] = counted(index).map(iso);
    navigate(postsUrl({ ...posts, since, until }));
  };
  /** @param {number} index */
  const tip = (index) => [
    h("div.cursor", { style: across(...bounds(index)) }),
    h(
      "div.tip",
      {
        role: "status",
        class: index < length / 2 ? "after" : "before",
        style: { "--at": `${x(bounds(index + 0.5)[0])}%` },
      },
      h("strong", span(...counted(index))),
      tooltipRows(index).map(([text, value, tone]) =>
        h("p", h("span", { class: tone && `key ${tone}` }, text), h("b", value)),
      ),
    ),
  ];
  /** @param {ChartFlag} flag */
  const flag = ({ ms, sign, text, href, row = 0 }) =>
    h(
      href ? "a.flag" : "span.flag.pin",
      { href, title: text, "aria-label": text, style: { left: `${x(ms)}%`, "--row": row } },
      sign,
    );
  const shownSpans = spans.filter(([fromMs, toMs]) => toMs > startMs && fromMs < endMs);
  const ticks = timeTicks(startMs, endMs, maxTicks).filter(({ ms }) => x(ms) < 100 - 55 / maxTicks);
  return h(
    "figure.chart",
    { class: className },
    h(
      "div.y-axis",
      { "aria-hidden": "true" },
      scale.ticks.map((tick) => h("span", { style: { top: `${scale.y(tick)}%` } }, compact(tick))),
    ),
    h(
      "div.plot",
      {
        role: "group",
        "aria-label": `${label}. Arrow keys move through time, and Enter opens the posts.`,
        ...cursorControls(chart, length, open),
      },
      shownSpans.map(([fromMs, toMs]) => h("div.incident-span", { style: across(fromMs, toMs) })),
      h(
        "svg",
        { viewBox: `0 0 ${length} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
        h("path.rules", { d: scale.ticks.map((tick) => `M0 ${scale.y(tick)}H${length}`).join("") }),
        marks,
      ),
      caption && h("span.caption", caption),
      pointedStep(chart) < length && tip(pointedStep(chart)),
    ),
    h("div.flags", flags.map(flag)),
    h(
      "div.x-axis",
      { "aria-hidden": "true" },
      ticks.map(({ ms, text }) => h("span", { style: { left: `${x(ms)}%` } }, text)),
    ),
  );
}

// Bars that show parts of a whole. Each part is a link to its posts.

import { h } from "../core/dom.js";
import { number, percent, sum } from "../core/format.js";
import { postsUrl } from "../core/router.js";

/** @type {Api.Label[]} */
export const LABELS = ["negative", "neutral", "positive"];
/** @type {Sentiment[]} */
export const SENTIMENTS = [...LABELS, "unscored"];

/**
 * Those that a chart draws. It names unscored posts only if it has some.
 * @param {Api.Trend} [trend]
 */
export const sentimentsOf = (trend) => (trend?.unscored.some(Boolean) ? SENTIMENTS : LABELS);

/** @param {...string[]} keys */
export const legend = (...keys) =>
  h(
    "p.legend",
    keys.map(([tone, text = tone]) => h("span.key", { class: tone }, text)),
  );

/**
 * The links repeat those beside the bar, so the keyboard passes over them.
 * @param {Api.LastDay} counts
 * @param {Query} posts
 * @param {Sentiment[]} labels
 */
export function sentimentBar(counts, posts, labels) {
  /** @param {Sentiment} label */
  const part = (label) =>
    h("a", {
      class: label,
      href: postsUrl({ ...posts, label }),
      title: `${number(counts[label])} ${label}`,
      tabindex: -1,
      style: { "flex-grow": counts[label] },
    });
  return h("div.mix", { "aria-hidden": "true" }, labels.filter((label) => counts[label]).map(part));
}

/**
 * Shares are of the scored posts.
 * @param {Api.LastDay} counts
 * @param {Query} posts
 */
export function sentimentShares(counts, posts) {
  const scored = sum(LABELS.map((label) => counts[label]));
  /** @param {Api.Label} label */
  const share = (label) =>
    h(
      "a.figure",
      { class: label, href: postsUrl({ ...posts, label }) },
      h("b", percent(counts[label] / scored)),
      h("span.word", ` ${label}`),
    );
  return scored > 0 && h("div.shares", sentimentBar(counts, posts, LABELS), h("p", LABELS.map(share)));
}

/** @param {RankingRow[]} rows @param {number} [max] */
export function ranking(rows, max = Math.max(...rows.map(({ value }) => value))) {
  /** @param {RankingRow} row */
  const row = ({ text, value, shown, href, tone, bar, title }) =>
    h(
      "li",
      h("a.name", { href, title }, h("bdi", text)),
      h("div.track", h("div.fill", { class: tone, style: { width: `${(100 * value) / (max || 1)}%` } }, bar)),
      h("a.figure", { href, tabindex: -1 }, shown ?? number(value)),
    );
  return h("ol.ranking", rows.map(row));
}

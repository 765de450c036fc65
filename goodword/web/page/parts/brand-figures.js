// A brand's figures and its week, from its row of the overview, and the way to choose a brand.

import { sentimentShares } from "../charts/shares.js";
import { scoreChart, trendTimeline, volumeChart } from "../charts/timelines.js";
import { isIncident, isAdverse, kindName } from "../core/alerts.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { live } from "../core/live.js";
import { incidentUrl, postsUrl } from "../core/router.js";
import { icon } from "./icons.js";
import { change, empty, select } from "./panel.js";

/** @param {Api.BrandOverview} overview */
export const lastDayPosts = ({ brand, last_day: day }) => ({ brand, since: day.since, until: day.until });
/** @param {string} name */
export const incidentOf = (name) => live.alerts.find((alert) => alert.brand === name && isIncident(alert));

/** @param {Pick<Api.BrandOverview, "brand"> & Partial<Api.BrandOverview>} overview */
export function brandTags({ brand, competitor, learning }) {
  const incident = incidentOf(brand);
  return [
    incident &&
      h(
        "a.tag",
        { class: incident.severity, href: incidentUrl(incident.id), title: kindName(incident) },
        icon("warning"),
        h("span.word", " Incident"),
      ),
    competitor && h("span.tag.minor", "Competitor"),
    learning && h("span.tag.minor", { title: "Its baseline is still too thin to alert on a spike" }, "Learning"),
  ];
}

/** @param {Api.BrandOverview} row */
function headline(row) {
  const { brand, image_score: score, image_low: low, image_high: high, last_day: day } = row;
  const dayPosts = postsUrl(lastDayPosts(row));
  return h(
    "div.headline",
    h("a.score", { href: postsUrl({ brand }), title: "The image score, out of 1,000" }, score),
    h(
      "div.beside",
      day.score_change !== null &&
        h("a.day-change", { href: dayPosts }, change(day.score_change), h("span.word", " in 24 h")),
      h(
        "a.likely",
        { href: postsUrl({ brand }), title: "The 95% interval" },
        h("span.word", "likely "),
        `${low}–${high}`,
      ),
    ),
    h("a.day-posts", { href: dayPosts }, count(day.mentions, "post"), h("span", "in 24 h")),
  );
}

/**
 * Without `volumeGridlines` there is no volume chart.
 * @param {Api.BrandOverview} row
 * @param {CardDetail} options
 */
export function brandWeek(row, { scoreGridlines, volumeGridlines = 0, hasCaptions, ...detail }) {
  if (row.mentions === 0) return empty("No mentions yet");
  const timeline = trendTimeline(row);
  const incidents = live.alerts.filter((alert) => alert.brand === row.brand && isAdverse(alert));
  /** @param {number} gridlines @param {string} caption */
  const options = (gridlines, caption) => ({
    incidents,
    hasFlags: false,
    ...detail,
    gridlines,
    caption: hasCaptions && caption,
  });
  return [
    headline(row),
    h(
      "div.charts",
      scoreChart(timeline, options(scoreGridlines, "Image score")),
      volumeGridlines > 0 && volumeChart(timeline, options(volumeGridlines, "Posts an hour")),
    ),
    sentimentShares(row.last_day, lastDayPosts(row)) ||
      h("p.shares.quiet", row.last_day.unscored ? "No scored post in 24 h" : "No post in 24 h"),
  ];
}

/** @param {string | undefined} value @param {(brand: string) => void} onchange @param {string} [allText] */
export function brandSelect(value, onchange, allText) {
  /** @type {SelectOption[]} */
  const options = live.brands.map(({ brand }) => [brand, brand]);
  if (allText) options.unshift(["", allText]);
  return select({ "aria-label": "Brand", value, onchange: ({ target }) => onchange(target.value) }, options);
}

// Every brand at a glance, on one screen.

import { SENTIMENTS, legend, ranking, sentimentBar, sentimentsOf } from "../charts/shares.js";
import { COUNTS, trendTimeline, volumeChart } from "../charts/timelines.js";
import { h } from "../core/dom.js";
import { percent, sum } from "../core/format.js";
import { live } from "../core/live.js";
import { brandUrl, postsUrl } from "../core/router.js";
import { briefAlerts } from "../parts/alerts.js";
import { brandTags, brandWeek, incidentOf, lastDayPosts } from "../parts/brand-figures.js";
import { feed } from "../parts/feed.js";
import { useLabels, labelRanking } from "../parts/labels.js";
import { whenLoaded, empty, panel } from "../parts/panel.js";

/** @type {[maxBrands: number, columns: number][]} */
const COLUMNS = [
  [1, 1],
  [2, 2],
  [3, 3],
  [4, 2],
  [9, 3],
  [16, 4],
  [20, 5],
  [Infinity, 6],
];
/** @type {[maxBrands: number, className: string, detail: CardDetail][]} */
const DENSITIES = [
  [2, "few", { scoreGridlines: 4, volumeGridlines: 2, maxTicks: 7, hasCaptions: true }],
  [3, "few", { scoreGridlines: 4, volumeGridlines: 2, maxTicks: 4, hasCaptions: true }],
  [6, "several", { scoreGridlines: 2, volumeGridlines: 1, maxTicks: 4 }],
  [Infinity, "many", { scoreGridlines: 1, maxTicks: 1, hasInterval: false }],
];
const MAX_ALERTS = 20;
const MAX_LABELS = 6;

/** @param {Api.BrandOverview} row @param {CardDetail} detail */
const brandCard = (row, detail) =>
  h(
    "li.card.brand",
    { key: row.brand, class: incidentOf(row.brand) && "in-incident" },
    h("h2", h("a.clipped", { href: brandUrl(row.brand), title: row.brand }, h("bdi", row.brand)), brandTags(row)),
    brandWeek(row, detail),
  );

/** @param {Api.BrandOverview[]} brands */
function volumePanel(brands) {
  const timelines = brands.map(trendTimeline);
  /** @param {(typeof COUNTS)[number]} series */
  const total = (series) =>
    timelines[0].mentions.map((_, hour) => sum(timelines.map((timeline) => timeline[series][hour] ?? 0)));
  const all = {
    ...timelines[0],
    brand: undefined,
    ...Object.fromEntries(COUNTS.map((name) => [name, total(name)])),
  };
  return panel(
    { title: "Posts an hour", note: legend(...sentimentsOf(all).map((label) => [label])), className: "volume" },
    volumeChart(all, { maxTicks: 5 }) || empty("No posts yet."),
  );
}

/** @param {Api.BrandOverview[]} brands */
function voicePanel(brands) {
  const rows = brands
    .filter(({ last_day: day }) => day.mentions > 0)
    .sort((a, b) => b.last_day.mentions - a.last_day.mentions)
    .map((row) => ({
      text: row.brand,
      value: row.last_day.mentions,
      shown: percent(row.last_day.share_of_voice ?? 0),
      href: postsUrl(lastDayPosts(row)),
      bar: sentimentBar(row.last_day, lastDayPosts(row), SENTIMENTS),
    }));
  return panel(
    { title: "Share of voice", note: h("span", "24 h"), className: "voice" },
    rows.length ? h("div.scrolls", ranking(rows)) : empty("No posts yet."),
  );
}

/**
 * With one brand, its labels replace the volume and share-of-voice panels.
 * @param {Api.BrandOverview} overview
 */
function labelPanels({ brand }) {
  const posts = { brand, days: 7 };
  /** @param {string} title @param {Api.Label} sentiment */
  const labelRankings = (title, sentiment) =>
    panel(
      { title, note: h("span", "7 days") },
      whenLoaded(useLabels(posts), (labels) => labelRanking(labels, sentiment, posts, MAX_LABELS), "Nothing yet."),
    );
  return [labelRankings("Praised for", "positive"), labelRankings("Criticised for", "negative")];
}

function alertsPanel() {
  const note = h("a.link", { href: "#/incidents" }, "All");
  return panel(
    { title: "Incidents", note, className: "recent" },
    briefAlerts(live.alerts.slice(0, MAX_ALERTS)) || empty("No alerts so far."),
  );
}

export function overviewView() {
  const { brands } = live;
  if (!brands.length) return { content: empty("No brands yet. Name one with --brand, or in goodword.toml.") };
  const [[, columns]] = COLUMNS.filter(([max]) => brands.length <= max);
  const [[, density, detail]] = DENSITIES.filter(([max]) => brands.length <= max);
  return {
    content: [
      h(
        "ul.brands",
        { "aria-label": "Brands", class: density, style: { "--columns": columns } },
        brands.map((row) => brandCard(row, detail)),
      ),
      h(
        "div.summaries",
        brands.length === 1 ? labelPanels(brands[0]) : [volumePanel(brands), voicePanel(brands)],
        alertsPanel(),
      ),
      feed(),
    ],
  };
}

// One brand over a period: how it stands, and why.

import { graphLegend, graphChart } from "../charts/graph.js";
import { legend, ranking } from "../charts/shares.js";
import { fromFirstMention, scoreChart, volumeChart, volumeKey } from "../charts/timelines.js";
import { kindName } from "../core/alerts.js";
import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { capitalised, count, number, percent, signed } from "../core/format.js";
import { findBrand, live } from "../core/live.js";
import { viewUrl, currentUrlWith, brandUrl, navigate, postsUrl } from "../core/router.js";
import { briefAlerts } from "../parts/alerts.js";
import { brandSelect, brandTags } from "../parts/brand-figures.js";
import { useLabels, labelRanking } from "../parts/labels.js";
import { whenLoaded, change, choices, empty, panel, stat } from "../parts/panel.js";
import { periodOf, periodPicker, periodQuery } from "../parts/period.js";
import { aspectsPanel } from "./brand-aspects.js";
import { peoplePanels } from "./brand-people.js";

const MAX_LABELS = 8;
/** @type {Record<string, string>} */
const EMOTION_TONES = { joy: "positive", neutral: "neutral", surprise: "neutral" };

/**
 * The Brand tab returns to the one last seen.
 * @type {string | null}
 */
let lastSeen = null;

/** @param {QueryResult<Api.BrandScore[]>} scores @param {BrandFilter} posts @param {Period} period */
function stats(scores, posts, period) {
  const [row] = scores.data ?? [];
  const waiting = useQuery("complaints", { ...posts, limit: 1 }).data?.total;
  const href = postsUrl(posts);
  /** @param {string} name @param {string} link @param {() => { value: Child, note: string }} draw */
  const figure = (name, link, draw) =>
    stat({ name, href: link, ...(row?.mentions ? draw() : { value: "–", note: " " }) });
  /** @param {Api.Label} label */
  const share = (label) => () => ({
    value: row.mentions > row.unscored ? percent(row[label] / (row.mentions - row.unscored)) : "–",
    note: count(row[label], "post"),
  });
  return h(
    "div.stats",
    figure("Image score", href, () => ({
      value: [row.image_score, change(row.change)],
      note: `of 1,000, likely ${row.image_low}–${row.image_high}`,
    })),
    figure("Posts", href, () => ({
      value: number(row.mentions),
      note: [
        row.net_sentiment !== null && `Net sentiment ${signed(row.net_sentiment)}`,
        row.unscored > 0 && `${number(row.unscored)} unscored`,
      ]
        .filter(Boolean)
        .join(" · "),
    })),
    figure("Positive", postsUrl({ ...posts, label: "positive" }), share("positive")),
    figure("Negative", postsUrl({ ...posts, label: "negative" }), share("negative")),
    live.brands.length > 1 &&
      figure("Share of voice", href, () => ({
        value: percent(row.share_of_voice ?? 0),
        note: `among ${count(live.brands.length, "brand")}`,
      })),
    stat({
      name: "To answer",
      value: waiting === undefined ? "–" : number(waiting),
      note: "complaints with no reply",
      href: viewUrl(["answer"], { brand: posts.brand, ...periodQuery(period) }),
    }),
  );
}

/** @param {QueryResult<Api.Timeline>} timeline @param {"negative"} [only] */
function timelinePanels(timeline, only) {
  const kinds = choices("Posts counted", [
    ["All", currentUrlWith({ only: null }), !only],
    ["Negative", currentUrlWith({ only: "negative" }), Boolean(only)],
  ]);
  return [
    panel(
      {
        title: "Image score",
        className: "wide timeline",
        note: legend(["interval", "95% interval"], ["in-incident", "incident"]),
      },
      whenLoaded(timeline, (data) => scoreChart(fromFirstMention(data), { gridlines: 4, maxTicks: 8 })),
    ),
    panel(
      {
        title: "Volume",
        className: "wide timeline",
        note: h("div.controls", volumeKey(timeline.data, only), kinds),
      },
      whenLoaded(timeline, (data) =>
        volumeChart(fromFirstMention(data), { only, gridlines: 4, maxTicks: 8, hasFlags: false }),
      ),
    ),
  ];
}

/** @param {QueryResult<Api.BrandScore[]>} scores @param {BrandFilter} posts */
function moversPanel(scores, posts) {
  // A period that has no start, or holds the brand's first post, has no earlier score to compare with.
  const isLastDay = !(posts.days || posts.since) || scores.data?.[0]?.change === null;
  const compared = isLastDay ? { brand: posts.brand, until: posts.until, days: "1" } : posts;
  /** @param {Api.Mover} entry */
  const mover = ({ label, sentiment, points }) => ({
    text: label,
    value: Math.abs(points),
    shown: signed(points),
    tone: points < 0 ? "negative" : "positive",
    href: postsUrl({ ...compared, says: label, polarity: sentiment }),
  });
  /** @param {Api.BrandScore[]} rows */
  const draw = ([row]) =>
    row?.moved_by.length > 0 && [
      h(
        "a.lead",
        { href: postsUrl(compared) },
        change(row.change),
        isLastDay ? " points in the last day" : " points in this period",
      ),
      ranking(row.moved_by.map(mover)),
    ];
  return panel(
    { title: "What moved the score", note: h("span", "Points") },
    whenLoaded(useQuery("scores", compared), draw, "Nothing stands out."),
  );
}

/** @param {BrandFilter} posts */
function emotionsPanel(posts) {
  /** @param {Api.Emotion} entry */
  const row = ({ emotion, share }) => ({
    text: capitalised(emotion),
    value: share,
    shown: percent(share),
    tone: EMOTION_TONES[emotion] ?? "negative",
    href: postsUrl({ ...posts, emotion }),
  });
  return panel(
    { title: "Emotions", note: h("span", "Share of posts") },
    whenLoaded(useQuery("emotions", posts), (rows) => rows.length > 0 && ranking(rows.map(row))),
  );
}

/** @param {BrandFilter} posts @param {Period} period @param {"negative"} [only] */
function panels(posts, period, only) {
  const [scores, timeline] = [useQuery("scores", posts), useQuery("timeline", posts)];
  const [scorePanel, volumePanel] = timelinePanels(timeline, only);
  /** @param {string} title @param {Api.Label} sentiment */
  const labelsPanel = (title, sentiment) =>
    panel(
      { title, note: h("span", "Posts"), className: "labels-panel" },
      whenLoaded(useLabels(posts), (labels) => labelRanking(labels, sentiment, posts, MAX_LABELS)),
    );
  return [
    stats(scores, posts, period),
    h(
      "div.panels",
      scorePanel,
      moversPanel(scores, posts),
      volumePanel,
      panel(
        { title: "Incidents", className: "timeline" },
        whenLoaded(timeline, ({ incidents }) => briefAlerts(incidents.toReversed(), kindName), "None in this period."),
      ),
      labelsPanel("Praised for", "positive"),
      labelsPanel("Criticised for", "negative"),
      emotionsPanel(posts),
      aspectsPanel(posts.brand, period),
      panel(
        { title: "Around the brand", className: "half", note: graphLegend() },
        whenLoaded(useQuery("neighbourhood", posts), (graph) => graphChart(graph, posts)),
      ),
      peoplePanels(posts),
    ),
  ];
}

/** @param {Route} route */
export function brandView({ parts: [named], query }) {
  // Until the brands have loaded, the URL's brand is assumed to exist.
  const assumed = !live.status && { brand: named };
  const row = named ? (findBrand(named) ?? assumed) : (findBrand(lastSeen) ?? live.brands[0]);
  if (!row) return { title: "Brand", content: empty(named ? "There is no such brand." : "No brands yet.") };
  const { brand } = row;
  const period = periodOf(query, "7");
  lastSeen = brand;
  // So that a copied URL shows others the same brand.
  if (!named) location.replace(brandUrl(brand, query));
  const chooser = live.brands.length > 1 && brandSelect(brand, (other) => navigate(brandUrl(other, query)));
  return {
    title: brand,
    content: [
      h("header.title", h("h1", h("bdi", brand), brandTags(row)), h("div.controls", chooser, periodPicker(period))),
      panels({ brand, ...period }, period, query.only === "negative" ? "negative" : undefined),
    ],
  };
}

// A card for each brand: its score, the day's change and mix of sentiment, and its trend.

import { byId, el, showRows, withProperties } from "./dom.js";
import { count, number } from "./format.js";
import { trendChart } from "./trend.js";

const MOST_BRANDS = 60;
const LABELS = ["negative", "neutral", "positive"];
// The most brands that one column holds, then two columns, and so on.
const COLUMN_LIMITS = [3, 8, 15, 24];

function change(points) {
  if (points === null) return null;
  const [tone, arrow] = points > 0 ? ["positive", "▲"] : points < 0 ? ["negative", "▼"] : ["neutral", "±"];
  return el("span", `change ${tone}`, `${arrow} ${number(Math.abs(points))}`, el("small", "", " in 24 h"));
}

function mix(day) {
  const scored = day.negative + day.neutral + day.positive;
  if (!scored) return el("p", "shares quiet", "Quiet for 24 hours");
  const share = (label) => `${Math.round((100 * day[label]) / scored)}%`;
  const segments = LABELS.filter((label) => day[label]).map((label) => {
    const segment = withProperties(el("span", label), { title: `${share(label)} ${label}` });
    segment.style.flexGrow = day[label];
    return segment;
  });
  return [
    el("div", "mix", segments),
    el(
      "p",
      "shares",
      el("span", "negative", `${share("negative")} neg`),
      el("span", "quiet", count(day.mentions, "post")),
      el("span", "positive", `${share("positive")} pos`),
    ),
  ];
}

function card({ brand, image_score, mentions, learning, competitor, last_day, trend, inIncident }) {
  const learningNote = withProperties(el("span", "tag learning", "Learning", el("span", "more", " its baseline")), {
    title: "Goodword can't spot a spike until it knows what is usual for this brand.",
  });
  const tags = [
    inIncident && el("span", "tag incident-tag", "!", el("span", "more", " Incident")),
    learning && learningNote,
    competitor && el("span", "tag more", "Competitor"),
  ];
  // With no mention, the score is only the prior, and would look like a finding.
  const score = mentions ? el("strong", "", image_score, el("small", "", " / 1000")) : el("strong", "quiet", "–");
  const content = el(
    "div",
    "brand-content",
    el("header", "", withProperties(el("h3", "", brand), { title: brand }), tags),
    el("p", "score", score, change(last_day.score_change)),
    trendChart(trend),
    el("div", "day", mentions ? mix(last_day) : el("p", "shares quiet", "No mentions yet")),
  );
  return el("li", inIncident ? "brand card in-incident" : "brand card", content);
}

export function showBrands(brands, brandsInIncident) {
  const shown = brands.slice(0, MOST_BRANDS);
  byId("brands").style.setProperty("--columns", 1 + COLUMN_LIMITS.filter((most) => shown.length > most).length);
  byId("brands").classList.toggle("many", shown.length > COLUMN_LIMITS[1]);
  byId("brands-title").textContent =
    shown.length < brands.length ? `Brand image (${shown.length} of ${brands.length})` : "Brand image";
  const rows = shown.map((brand) => ({ ...brand, inIncident: brandsInIncident.has(brand.brand) }));
  showRows(byId("brands"), rows, card);
}

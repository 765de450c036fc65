// One brand at a time, in large type, for an unattended screen.

import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";
import { live } from "../core/live.js";
import { route } from "../core/router.js";
import { brandTags, brandWeek, incidentOf } from "../parts/brand-figures.js";
import { useLabels, labelRanking } from "../parts/labels.js";
import { whenLoaded, empty, panel } from "../parts/panel.js";
import { postList } from "../parts/posts.js";

const [DEFAULT_SECONDS, MIN_SECONDS, MAX_SECONDS] = [20, 2, 3_600];
const DETAIL = { scoreGridlines: 4, volumeGridlines: 2, maxTicks: 8, hasCaptions: true };
const MAX_LABELS = 3;
const MAX_POSTS = 6;
const MAX_NAMED_IN_FULL = 12;

/** @type {{ slide: number, isPaused: boolean, timer?: number, wakeLock: Promise<WakeLockSentinel | null> | null }} */
const rotation = { slide: 0, isPaused: false, wakeLock: null };

/** @param {number} slide @param {boolean} [isPaused] */
function showSlide(slide, isPaused = rotation.isPaused) {
  clearTimeout(rotation.timer);
  Object.assign(rotation, { slide, isPaused, timer: undefined });
  redraw();
}

// Browsers grant the lock only to a visible page on HTTPS or loopback. Without it the screen may sleep.
function keepScreenAwake() {
  rotation.wakeLock ??= navigator.wakeLock?.request("screen").then(
    (lock) => Object.assign(lock, { onrelease: () => (rotation.wakeLock = null) }),
    () => null,
  );
}

addEventListener("hashchange", () => {
  showSlide(0, false);
  if (route().view !== "kiosk") rotation.wakeLock?.then((lock) => lock?.release());
});

/** @param {Api.BrandOverview} overview */
const useBrandQueries = ({ brand }) => ({
  labels: useLabels({ brand, days: 7 }),
  posts: useQuery("mentions", { brand, limit: MAX_POSTS }),
});

/** @param {Api.BrandOverview} row */
const brandCard = (row) =>
  h("section.card.slide-main", h("h1", h("bdi.clipped", row.brand), brandTags(row)), brandWeek(row, DETAIL));

/** @param {Api.BrandOverview} row */
function sidePanels(row) {
  const { labels, posts } = useBrandQueries(row);
  /** @param {Api.CognitiveLabel[]} rows */
  const labelRankings = (rows) => {
    const rankings = ["positive", "negative"].map((sentiment) =>
      labelRanking(rows, sentiment, { brand: row.brand, days: 7 }, MAX_LABELS),
    );
    return rankings.some(Boolean) && h("div.label-rankings", rankings);
  };
  return h(
    "div.side-panels",
    panel(
      { title: "Praised and criticised for", note: h("span", "7 days") },
      whenLoaded(labels, labelRankings, "Nothing yet."),
    ),
    panel(
      { title: "Latest posts", className: "flush latest" },
      whenLoaded(posts, (rows) => postList(rows, { isBrief: true }), "No posts yet."),
    ),
  );
}

/** @param {Api.BrandOverview[]} brands @param {Api.BrandOverview} shown @param {number} seconds */
function carouselNav(brands, shown, seconds) {
  /** @param {Api.BrandOverview} row @param {number} index */
  const slideButton = (row, index) =>
    h(
      "button.slide-button",
      {
        key: row.brand,
        class: incidentOf(row.brand) && "in-incident",
        "aria-current": row === shown && "true",
        onclick: () => showSlide(index),
      },
      incidentOf(row.brand) && h("span.tag.warning", "!"),
      h("bdi.clipped", row.brand),
      row.mentions > 0 && h("b", row.image_score),
      row === shown && rotation.timer && h("span.progress", { style: { "animation-duration": `${seconds}s` } }),
    );
  /** @param {string} text @param {string} key @param {string} buttonText @param {() => void} onclick */
  const control = (text, key, buttonText, onclick) =>
    h("button.plain", { key, "aria-label": text, "aria-keyshortcuts": key, onclick }, buttonText);
  const { slide, isPaused } = rotation;
  return h(
    "nav.carousel-nav",
    { "aria-label": "Brands", class: brands.length > MAX_NAMED_IN_FULL && "crowded" },
    h("div.slide-buttons", brands.map(slideButton)),
    h(
      "div.carousel-controls",
      { class: isPaused && "paused" },
      control("The brand before", "ArrowLeft", "‹", () => showSlide(slide + brands.length - 1)),
      control(isPaused ? "Resume" : "Pause", "p", isPaused ? "Resume" : "Pause", () => showSlide(slide, !isPaused)),
      control("The next brand", "ArrowRight", "›", () => showSlide(slide + 1)),
    ),
  );
}

/** @param {Route} route */
export function kioskView({ query, parameters }) {
  const named = parameters.getAll("brand");
  const brands = live.brands.filter(({ brand }) => !named.length || named.includes(brand));
  if (!brands.length) return { title: "Kiosk", content: empty("There is no brand to show.") };
  const seconds = Math.min(MAX_SECONDS, Math.max(MIN_SECONDS, Number(query.seconds) || DEFAULT_SECONDS));
  if (!rotation.isPaused) rotation.timer ??= setTimeout(showSlide, 1000 * seconds, rotation.slide + 1);
  keepScreenAwake();
  const [shown, next] = [0, 1].map((ahead) => brands[(rotation.slide + ahead) % brands.length]);
  // Prefetch the next slide.
  useBrandQueries(next);
  return {
    title: "Kiosk",
    content: [
      h("div.slide", { key: shown.brand }, brandCard(shown), sidePanels(shown)),
      brands.length > 1 && carouselNav(brands, shown, seconds),
    ],
  };
}

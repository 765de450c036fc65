// One brand at a time, in large type, for a screen that nobody tends.

import { ask } from "../core/answers.js";
import { h } from "../core/dom.js";
import { redraw } from "../core/frames.js";
import { live } from "../core/live.js";
import { route } from "../core/router.js";
import { brandTags, brandWeek, incidentOf } from "../parts/brand-figures.js";
import { askLabels, labelRanking } from "../parts/labels.js";
import { answered, empty, panel } from "../parts/panel.js";
import { postList } from "../parts/posts.js";

const [USUAL_SECONDS, LEAST_SECONDS, MOST_SECONDS] = [20, 2, 3_600];
const DETAIL = { scoreRules: 4, volumeRules: 2, mostTicks: 8, hasCaptions: true };
const MOST_LABELS = 3;
const MOST_POSTS = 6;
const MOST_NAMED_IN_FULL = 12;

const rotation = { turn: 0, isPaused: false, timer: null, wakeLock: null };

function turnTo(turn, isPaused = rotation.isPaused) {
  clearTimeout(rotation.timer);
  Object.assign(rotation, { turn, isPaused, timer: null });
  redraw();
}

// Browsers lend the lock only to a visible page on HTTPS or loopback. Without it the screen may sleep.
function keepScreenAwake() {
  rotation.wakeLock ??= navigator.wakeLock?.request("screen").then(
    (lock) => Object.assign(lock, { onrelease: () => (rotation.wakeLock = null) }),
    () => null,
  );
}

addEventListener("hashchange", () => {
  turnTo(0, false);
  if (route().view !== "kiosk") rotation.wakeLock?.then((lock) => lock?.release());
});

const askAbout = ({ brand }) => ({
  labels: askLabels({ brand, days: 7 }),
  posts: ask("mentions", { brand, limit: MOST_POSTS }),
});

const stage = (row) =>
  h("section.card.stage", h("h1", h("bdi.clipped", row.brand), brandTags(row)), brandWeek(row, DETAIL));

function voices(row) {
  const { labels, posts } = askAbout(row);
  const sayings = (rows) => {
    const moods = ["positive", "negative"].map((mood) =>
      labelRanking(rows, mood, { brand: row.brand, days: 7 }, MOST_LABELS),
    );
    return moods.some(Boolean) && h("div.sayings", moods);
  };
  return h(
    "div.voices",
    panel(
      { title: "Praised and criticised for", note: h("span", "7 days") },
      answered(labels, sayings, "Nothing yet."),
    ),
    panel(
      { title: "Latest posts", className: "flush latest" },
      answered(posts, (rows) => postList(rows, { isBrief: true }), "No posts yet."),
    ),
  );
}

function strip(brands, shown, seconds) {
  const stop = (row, index) =>
    h(
      "button.stop",
      {
        key: row.brand,
        class: incidentOf(row.brand) && "in-incident",
        "aria-current": row === shown && "true",
        onclick: () => turnTo(index),
      },
      incidentOf(row.brand) && h("span.tag.warning", "!"),
      h("bdi.clipped", row.brand),
      row.mentions > 0 && h("b", row.image_score),
      row === shown && rotation.timer && h("span.progress", { style: { "animation-duration": `${seconds}s` } }),
    );
  const control = (words, key, shownWords, onclick) =>
    h("button.plain", { key, "aria-label": words, "aria-keyshortcuts": key, onclick }, shownWords);
  const { turn, isPaused } = rotation;
  return h(
    "nav.strip",
    { "aria-label": "Brands", class: brands.length > MOST_NAMED_IN_FULL && "crowded" },
    h("div.stops", brands.map(stop)),
    h(
      "div.turning",
      { class: isPaused && "paused" },
      control("The brand before", "ArrowLeft", "‹", () => turnTo(turn + brands.length - 1)),
      control(isPaused ? "Resume" : "Pause", "p", isPaused ? "Resume" : "Pause", () => turnTo(turn, !isPaused)),
      control("The next brand", "ArrowRight", "›", () => turnTo(turn + 1)),
    ),
  );
}

export function kioskView({ query, parameters }) {
  const named = parameters.getAll("brand");
  const brands = live.brands.filter(({ brand }) => !named.length || named.includes(brand));
  if (!brands.length) return { title: "Kiosk", content: empty("There is no brand to show.") };
  const seconds = Math.min(MOST_SECONDS, Math.max(LEAST_SECONDS, +query.seconds || USUAL_SECONDS));
  if (!rotation.isPaused) rotation.timer ??= setTimeout(turnTo, 1000 * seconds, rotation.turn + 1);
  keepScreenAwake();
  const [shown, next] = [0, 1].map((ahead) => brands[(rotation.turn + ahead) % brands.length]);
  // So that it is loaded by its turn.
  askAbout(next);
  return {
    title: "Kiosk",
    content: [
      h("div.slide", { key: shown.brand }, stage(shown), voices(shown)),
      brands.length > 1 && strip(brands, shown, seconds),
    ],
  };
}

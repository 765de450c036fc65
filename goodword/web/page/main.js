// Draws the view that the address names, inside the shell, whenever anything changes.

import { worstOfEachBrand } from "./core/alerts.js";
import { forgetUnasked, isAnyAwaited, isAnyDue } from "./core/answers.js";
import { byId, h, render } from "./core/dom.js";
import { setToday } from "./core/format.js";
import { drawWith, redraw } from "./core/frames.js";
import { followServer, live, presentMs } from "./core/live.js";
import { stopReading } from "./core/reading.js";
import { trimRevisions } from "./core/revisions.js";
import { route } from "./core/router.js";
import { onLoaded, onMove, rememberScrolling } from "./core/scrolling.js";
import { theme } from "./core/theme.js";
import { takeTokenFromLink } from "./core/token.js";
import { banners } from "./parts/banners.js";
import { advanceFeed } from "./parts/feed.js";
import { onKey } from "./parts/keys.js";
import { masthead } from "./parts/masthead.js";
import { empty, loading } from "./parts/panel.js";
import { isCutOff, notices } from "./parts/standing.js";
import { toast } from "./parts/toast.js";
import { answerView } from "./views/answer.js";
import { authorView } from "./views/author.js";
import { brandView } from "./views/brand.js";
import { correctionsView } from "./views/corrections.js";
import { incidentView } from "./views/incident.js";
import { incidentsView } from "./views/incidents.js";
import { kioskView } from "./views/kiosk.js";
import { overviewView } from "./views/overview.js";
import { searchView } from "./views/search.js";

// A feed that moved with every post could not be read.
const TICK_MS = 800;

// A view takes the route, and gives its `title` and `content`.
const VIEWS = new Map([
  ["", overviewView],
  ["kiosk", kioskView],
  ["brand", brandView],
  ["incidents", incidentsView],
  ["incident", incidentView],
  ["author", authorView],
  ["answer", answerView],
  ["search", searchView],
  ["corrections", correctionsView],
]);
const SEEN_FROM_AFAR = ["", "kiosk"];

const unknownView = () => ({
  title: "Not found",
  content: empty("There is no such view.", h("a.link", { href: "#/" }, "Go to the overview")),
});
const waitingView = () => ({ content: isCutOff() ? empty("Waiting for Goodword…") : loading() });

let drawnPath = null;

function drawShell(at) {
  document.documentElement.style.colorScheme = theme();
  document.body.classList.toggle("from-afar", SEEN_FROM_AFAR.includes(at.view));
  document.body.classList.toggle("kiosk", at.view === "kiosk");
  document.body.classList.toggle("out-of-date", isCutOff());
  render(byId("masthead"), masthead(at));
  render(byId("notices"), notices());
  render(byId("banners"), banners(at));
  render(byId("toast"), toast());
}

function draw() {
  const [at, main] = [route(), byId("view")];
  const path = JSON.stringify([at.view, at.parts]);
  setToday(presentMs());
  drawShell(at);
  // A view is made even before it can be shown, so that it asks for its own data without waiting for the shared.
  const view = live.hasSocketOpened && (VIEWS.get(at.view) ?? unknownView)(at);
  const { title, content } = live.status ? view : waitingView();
  render(main, h("div.view", { key: path, class: `${at.view || "overview"}-view`.replace(/\W/g, "-") }, content));
  if (live.status && path !== drawnPath) {
    if (drawnPath) (main.querySelector("[data-focus]") ?? main).focus({ preventScroll: true });
    drawnPath = path;
  }
  forgetUnasked();
  trimRevisions(live.feed ?? []);

  const isLoading = !live.status || isAnyAwaited();
  main.ariaBusy = String(isLoading);
  if (!isLoading) onLoaded();
  const incidents = worstOfEachBrand(live.alerts).length;
  document.title = [incidents && `(${incidents}) Incident`, title, "Goodword"].filter(Boolean).join(" · ");
}

addEventListener("hashchange", () => {
  if (takeTokenFromLink()) location.reload();
  stopReading();
  onMove();
  byId("view").ariaBusy = "true";
  redraw();
});
addEventListener("keydown", onKey);
byId("skip").onclick = () => byId("view").focus();
setInterval(() => (advanceFeed() || isAnyDue()) && redraw(), TICK_MS);
takeTokenFromLink();
rememberScrolling();
drawWith(draw);
followServer();

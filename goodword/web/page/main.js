// Draws the view that the URL names, inside the shell, whenever anything changes.

import { worstOfEachBrand } from "./core/alerts.js";
import { dropUnusedQueries, isAnyQueryPending, isAnyQueryDue } from "./core/queries.js";
import { byId, h, render } from "./core/dom.js";
import { setToday } from "./core/format.js";
import { setRenderer, redraw } from "./core/redraw.js";
import { subscribe, live, presentMs } from "./core/live.js";
import { resumeLists } from "./core/pause.js";
import { trimRevisions } from "./core/revisions.js";
import { route } from "./core/router.js";
import { onLoaded, onNavigate, rememberScrolling } from "./core/scrolling.js";
import { theme } from "./core/theme.js";
import { takeTokenFromLink } from "./core/token.js";
import { banners } from "./parts/banners.js";
import { advanceFeed } from "./parts/feed.js";
import { onKey } from "./parts/keys.js";
import { masthead } from "./parts/masthead.js";
import { empty, loading } from "./parts/panel.js";
import { isDisconnected, notices } from "./parts/status.js";
import { toast } from "./parts/toast.js";
import { complaintsView } from "./views/complaints.js";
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

/** @type {Map<string, View>} */
const VIEWS = new Map(
  Object.entries({
    "": overviewView,
    kiosk: kioskView,
    brand: brandView,
    incidents: incidentsView,
    incident: incidentView,
    author: authorView,
    answer: complaintsView,
    search: searchView,
    corrections: correctionsView,
  }),
);
const LARGE_TYPE_VIEWS = ["", "kiosk"];

const unknownView = () => ({
  title: "Not found",
  content: empty("There is no such view.", h("a.link", { href: "#/" }, "Go to the overview")),
});
/** @type {() => ReturnType<View>} */
const waitingView = () => ({ content: isDisconnected() ? empty("Waiting for Goodword…") : loading() });

/** @type {string | null} */
let drawnPath = null;

/** @param {Route} at */
function drawShell(at) {
  document.documentElement.style.colorScheme = theme();
  document.body.classList.toggle("large-type", LARGE_TYPE_VIEWS.includes(at.view));
  document.body.classList.toggle("kiosk", at.view === "kiosk");
  document.body.classList.toggle("out-of-date", isDisconnected());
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
  const { title, content } = live.status && view ? view : waitingView();
  render(main, h("div.view", { key: path, class: `${at.view || "overview"}-view`.replace(/\W/g, "-") }, content));
  if (live.status && path !== drawnPath) {
    const target = /** @type {HTMLElement | null} */ (main.querySelector("[data-focus]")) ?? main;
    if (drawnPath) target.focus({ preventScroll: true });
    drawnPath = path;
  }
  dropUnusedQueries();
  trimRevisions(live.feed ?? []);

  const isLoading = !live.status || isAnyQueryPending();
  main.ariaBusy = String(isLoading);
  if (!isLoading) onLoaded();
  const incidents = worstOfEachBrand(live.alerts).length;
  document.title = [incidents && `(${incidents}) Incident`, title, "Goodword"].filter(Boolean).join(" · ");
}

addEventListener("hashchange", () => {
  if (takeTokenFromLink()) location.reload();
  resumeLists();
  onNavigate();
  byId("view").ariaBusy = "true";
  redraw();
});
addEventListener("keydown", onKey);
byId("skip").onclick = () => byId("view").focus();
setInterval(() => (advanceFeed() || isAnyQueryDue()) && redraw(), TICK_MS);
takeTokenFromLink();
rememberScrolling();
setRenderer(draw);
subscribe();

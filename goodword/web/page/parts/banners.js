// Open incidents, above every view.

import { worstOfEachBrand } from "../core/alerts.js";
import { h } from "../core/dom.js";
import { live } from "../core/live.js";
import { incidentUrl } from "../core/router.js";
import { alertName, flagButton, summaryWithPhrases } from "./alerts.js";
import { icon } from "./icons.js";

const MAX_BANNERS = 2;
const MAX_PHRASES = 3;

/** @param {Api.Alert} alert @param {string} view */
function banner(alert, view) {
  return h(
    "div.banner",
    { key: alert.id, class: alert.acknowledged ? "acknowledged" : alert.severity },
    icon("warning"),
    h("div.banner-text", h("strong", alertName(alert)), h("span", summaryWithPhrases(alert, MAX_PHRASES))),
    h(
      "div.controls",
      alert.acknowledged && h("span", "Acknowledged"),
      view !== "kiosk" && h("a.button", { href: incidentUrl(alert.id) }, "Details"),
      // Beside another incident's own button, this one would be pressed by mistake.
      !["kiosk", "incident"].includes(view) && !alert.acknowledged && flagButton(alert, "acknowledged"),
    ),
  );
}

/** @param {Route} route */
export function banners({ view, parts }) {
  const worst = worstOfEachBrand(live.alerts).filter(({ id }) => view !== "incident" || id !== parts.join("/"));
  /** @param {Api.Alert} alert */
  const link = (alert) => h("a", { href: incidentUrl(alert.id) }, h("bdi", alert.brand));
  return [
    worst.slice(0, MAX_BANNERS).map((alert) => banner(alert, view)),
    worst.length > MAX_BANNERS && h("p.notice", "More open incidents:", worst.slice(MAX_BANNERS).map(link)),
  ];
}

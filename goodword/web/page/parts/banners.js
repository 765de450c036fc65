// Open incidents, above every view.

import { worstOfEachBrand } from "../core/alerts.js";
import { h } from "../core/dom.js";
import { live } from "../core/live.js";
import { incidentAddress } from "../core/router.js";
import { alertName, flagButton, summaryWithPhrases } from "./alerts.js";
import { icon } from "./icons.js";

const MOST_BANNERS = 2;
const MOST_PHRASES = 3;

function banner(alert, view) {
  return h(
    "div.banner",
    { key: alert.id, class: alert.acknowledged ? "acknowledged" : alert.severity },
    icon("warning"),
    h(
      "div.banner-words",
      h("strong", alertName(alert)),
      h("span", summaryWithPhrases(alert, MOST_PHRASES)),
    ),
    h(
      "div.controls",
      alert.acknowledged && h("span", "Acknowledged"),
      view !== "kiosk" && h("a.button", { href: incidentAddress(alert.id) }, "Details"),
      // Beside another incident's own button, this one would be pressed by mistake.
      !["kiosk", "incident"].includes(view) && !alert.acknowledged && flagButton(alert, "acknowledged"),
    ),
  );
}

export function banners({ view, parts }) {
  const worst = worstOfEachBrand(live.alerts).filter(({ id }) => view !== "incident" || id !== parts.join("/"));
  const link = (alert) => h("a", { href: incidentAddress(alert.id) }, h("bdi", alert.brand));
  return [
    worst.slice(0, MOST_BANNERS).map((alert) => banner(alert, view)),
    worst.length > MOST_BANNERS && h("p.notice", "More open incidents:", worst.slice(MOST_BANNERS).map(link)),
  ];
}

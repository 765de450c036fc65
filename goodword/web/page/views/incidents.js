// Every recent alert, the most urgent first.

import { isIncident, isOpen } from "../core/alerts.js";
import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { duration, moment } from "../core/format.js";
import { ALERTS_KEPT, live, presentMs } from "../core/live.js";
import { currentUrlWith, navigate } from "../core/router.js";
import { alertLink, alertTags, flagButton, summaryWithPhrases } from "../parts/alerts.js";
import { brandSelect } from "../parts/brand-figures.js";
import { whenLoaded, panel } from "../parts/panel.js";

/** @param {Api.Alert} alert */
function row(alert) {
  const endMs = isOpen(alert) ? presentMs() : Date.parse(alert.resolved_at ?? "");
  const lasted = duration(endMs - Date.parse(alert.opened_at));
  return h(
    "li",
    { key: alert.id, class: isIncident(alert) && "in-incident" },
    h(
      "p.opened",
      h("strong", moment(alert.opened_at)),
      h("span.quiet", `${isOpen(alert) ? "open for" : "lasted"} ${lasted}`),
    ),
    h("div", h("h3.chips", alertLink(alert), alertTags(alert)), h("p.quiet", summaryWithPhrases(alert))),
    h("div.controls", isOpen(alert) && [flagButton(alert, "acknowledged"), flagButton(alert, "muted")]),
  );
}

/** @param {Route} route */
export function incidentsView({ query: { brand } }) {
  const alerts = brand ? useQuery("alerts", { brand, limit: ALERTS_KEPT }) : { data: live.alerts };
  /** @param {string} title @param {(alert: Api.Alert) => boolean} isIn @param {string} emptyText */
  const group = (title, isIn, emptyText) =>
    panel(
      { title, className: "flush" },
      whenLoaded(alerts, (rows) => rows.some(isIn) && h("ul.rows", rows.filter(isIn).map(row)), emptyText),
    );
  return {
    title: "Incidents",
    content: [
      h(
        "header.title",
        h("h1", "Incidents"),
        brandSelect(brand, (chosen) => navigate(currentUrlWith({ brand: chosen })), "All brands"),
      ),
      group("Open", isOpen, "Nothing is open."),
      group("Resolved", (alert) => !isOpen(alert), "None so far."),
      (alerts.data?.length ?? 0) >= ALERTS_KEPT &&
        h("p.quiet", `These are the first ${ALERTS_KEPT}. A brand's view has those of any period.`),
    ],
  };
}

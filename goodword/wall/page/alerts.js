// Which alerts show where: the banners, the list, and the one that the address names.

import { alertBanner, alertCard, isIncident, isOpen } from "./alert-card.js";
import { byId, el, showRows } from "./dom.js";

export const ALERTS_KEPT = 100;
const MOST_BANNERS = 2;

// In order of precedence.
const URGENCIES = [
  isOpen,
  (alert) => isOpen(alert) && !alert.muted,
  isIncident,
  (alert) => isOpen(alert) && !alert.acknowledged,
  (alert) => isOpen(alert) && alert.severity === "critical",
  (alert) => isOpen(alert) && alert.kind === "negative_spike",
  (alert) => Date.parse(alert.opened_at),
];

export const byUrgency = (a, b) => URGENCIES.map((urgency) => urgency(b) - urgency(a)).find(Boolean) ?? 0;

// `alerts` are the most urgent first.
export function showAlerts(alerts) {
  showRows(byId("alerts"), alerts, (alert) => alertCard(alert, !isOpen(alert)));
  const open = alerts.filter(isOpen).length;
  byId("open-alerts").textContent = open ? `${open}${open === ALERTS_KEPT ? "+" : ""} open` : "";

  // One crisis can raise several kinds of alert. Each brand gets one banner, for the most urgent.
  const incidents = alerts.filter((alert) => isIncident(alert) && !alert.muted);
  const worst = incidents.filter((alert) => alert === incidents.find(({ brand }) => brand === alert.brand));
  const others = worst.slice(MOST_BANNERS).map(({ brand }) => brand);
  const rows = [...worst.slice(0, MOST_BANNERS), ...(others.length ? [{ others }] : [])];
  showRows(byId("incidents"), rows, (row) =>
    row.others ? el("p", "notice", `More open incidents: ${row.others.join(", ")}`) : alertBanner(row),
  );
  document.title = worst.length ? `(${worst.length}) Incident · Goodword` : "Goodword";
}

// `shown` is an alert, some words in its place, or null to close the dialog.
export function showAlertDetail(shown) {
  const dialog = byId("alert-dialog");
  const draw = (row) => (typeof row === "string" ? el("li", "alert", row) : alertCard(row));
  showRows(byId("alert-detail"), shown ? [shown] : [], draw);
  if (!shown) dialog.close();
  else if (!dialog.open) dialog.showModal();
}

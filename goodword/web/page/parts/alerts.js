// The parts of an alert that several views show, and the buttons that handle it.

import { isIncident, isOpen, kindName, summary } from "../core/alerts.js";
import { refetchQueries } from "../core/queries.js";
import { patch } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, moment } from "../core/format.js";
import { live } from "../core/live.js";
import { incidentUrl } from "../core/router.js";
import { saveWithToast } from "./toast.js";

// For each flag, the button and the toast that set it, and those that clear it.
const FLAG_TEXTS = {
  acknowledged: [
    ["Acknowledge", "Acknowledged: its escalation pages nobody."],
    ["Unacknowledge", "No longer acknowledged."],
  ],
  muted: [
    ["Mute", "Muted: it sends no more messages."],
    ["Unmute", "No longer muted."],
  ],
};

/** @param {Api.Incident} alert */
export const alertName = (alert) => [h("bdi", alert.brand), `: ${kindName(alert).toLowerCase()}`];
/** @param {Api.Incident} alert */
export const alertLink = (alert) => h("a", { href: incidentUrl(alert.id) }, alertName(alert));

/** @param {Api.Alert} alert @param {number} [maxPhrases] */
export function summaryWithPhrases(alert, maxPhrases) {
  const phrases = alert.phrases.slice(0, maxPhrases).map((phrase) => `“${phrase}”`);
  return [summary(alert), phrases.length > 0 && [" · ", h("bdi", phrases.join(" "))]];
}

/** @param {Api.Alert} alert @param {keyof typeof FLAG_TEXTS} flag */
export function flagButton(alert, flag) {
  const [text, done] = FLAG_TEXTS[flag][+alert[flag]];
  /** @param {boolean} value */
  const set = (value) => () => patch("alerts", alert.id, { [flag]: value }).then(() => refetchQueries());
  const isUrgent = flag === "acknowledged" && isOpen(alert) && !alert.acknowledged;
  const onclick = () => saveWithToast(done, set(!alert[flag]), set(alert[flag]));
  return !live.isReadOnly && h("button", { key: flag, class: isUrgent && "primary", onclick }, text);
}

/** @param {Api.Incident} alert */
const stateTag = (alert) => h("span.tag", { class: isIncident(alert) && alert.severity }, capitalised(alert.state));

/** @param {Api.Alert} alert */
export const alertTags = (alert) => [
  stateTag(alert),
  alert.severity === "critical" && h("span.tag", "Critical"),
  alert.acknowledged && h("span.tag", "Acknowledged"),
  alert.muted && h("span.tag", "Muted"),
];

/** @param {(Api.Incident | Api.Alert)[]} alerts @param {(alert: Api.Incident) => Child} [name] */
export function briefAlerts(alerts, name = alertName) {
  /** @param {Api.Incident | Api.Alert} alert */
  const row = (alert) =>
    h(
      "li",
      { key: alert.id },
      h(
        "a",
        { href: incidentUrl(alert.id), title: "observed" in alert && summary(alert) },
        h("strong.clipped", name(alert)),
        stateTag(alert),
        h("span.quiet", moment(alert.opened_at)),
      ),
    );
  return alerts.length > 0 && h("ul.brief-alerts.scrolls", alerts.map(row));
}

// One alert, as a banner or as a card with its explanation, and the buttons that handle it.

import { patch } from "./api.js";
import { el, withProperties } from "./dom.js";
import { count, moment, number } from "./format.js";
import { quote } from "./posts.js";

const KINDS = {
  negative_spike: "Negative spike",
  reputation_dip: "Reputation dip",
  volume_surge: "Volume surge",
  notable_post: "Notable post",
};

export const isOpen = (alert) => alert.state !== "resolved";
// Volume of any mood is news, but it is not trouble.
export const isIncident = (alert) => isOpen(alert) && alert.kind !== "volume_surge";

const kindName = (alert) => KINDS[alert.kind] ?? alert.kind;
const counted = (alert) => (alert.kind === "volume_surge" ? "mentions" : "negative");
const hasScores = (alert) => alert.score_before !== null && alert.score_after !== null;
const link = (alert, className, ...children) =>
  withProperties(el("a", className, ...children), { href: `#/alerts/${encodeURIComponent(alert.id)}` });

function summary(alert) {
  if (alert.kind === "notable_post") return (alert.reason ?? "one post stands out").replace(/^./, (first) => first.toUpperCase());
  const since = `since ${moment(alert.since)}`;
  if (hasScores(alert)) return `Score from ${alert.score_before} to ${alert.score_after} ${since}`;
  return `${number(alert.observed)} ${counted(alert)} against ${number(alert.expected)} expected, ${since}`;
}

function flagButton(alert, flag, doWords, undoWords) {
  const isUrgent = flag === "acknowledged" && isOpen(alert) && !alert.acknowledged;
  const button = el("button", isUrgent ? "primary" : "", alert[flag] ? undoWords : doWords);
  // The alert is redrawn when the websocket confirms the change, so the wall never shows one that was lost.
  const onclick = () =>
    patch(`alerts/${encodeURIComponent(alert.id)}`, { [flag]: !alert[flag] }).catch(() => {
      button.textContent = `${alert[flag] ? undoWords : doWords} failed: try again`;
    });
  return withProperties(button, { type: "button", name: `${flag} ${alert.id}`, onclick });
}

const acknowledgeButton = (alert) => flagButton(alert, "acknowledged", "Acknowledge", "Unacknowledge");

function comparison(alert) {
  const most = Math.max(alert.observed, alert.expected, 1);
  const row = (name, value, className) => {
    const bar = el("span", `bar ${className}`);
    bar.style.width = `${(100 * value) / most}%`;
    return [el("span", "quiet", name), bar, el("strong", "", number(value))];
  };
  const observed = alert.kind === "volume_surge" ? "Mentions" : "Negative";
  return el("div", "comparison", row(observed, alert.observed, "observed"), row("Expected", alert.expected, ""));
}

function terms(name, values) {
  const chips = values.map((value) => el("bdi", "chip", value));
  return chips.length > 0 && el("p", "terms", el("span", "quiet", name), el("span", "chips", chips));
}

function explanation(alert) {
  const quotes = alert.posts.map(quote);
  if (alert.kind === "notable_post") return [el("p", "", summary(alert)), ...quotes];
  return [
    el("p", "", `Since ${moment(alert.since)}`, alert.authors > 0 && `, from ${count(alert.authors, "author")}`),
    hasScores(alert) && el("p", "", "Image score ", el("strong", "", `${alert.score_before} → ${alert.score_after}`)),
    comparison(alert),
    terms("Phrases", alert.phrases),
    terms("Aspects", alert.aspects),
    ...quotes,
  ];
}

function heading(alert) {
  const state = isOpen(alert) ? `${alert.state} · ${alert.severity}` : "resolved";
  const period = [alert.opened_at, alert.resolved_at].filter(Boolean).map(moment);
  return el(
    "header",
    "",
    el("h3", "", link(alert, "", el("bdi", "", alert.brand), `: ${kindName(alert).toLowerCase()}`)),
    el(
      "p",
      "tags",
      el("span", isIncident(alert) ? "tag incident-tag" : "tag", state),
      alert.acknowledged && el("span", "tag", "Acknowledged"),
      alert.muted && el("span", "tag", "Muted"),
      el("span", "quiet", [...new Set(period)].join(" – ")),
    ),
  );
}

export function alertCard(alert, isBrief = false) {
  const buttons = el("p", "buttons", acknowledgeButton(alert), flagButton(alert, "muted", "Mute", "Unmute"));
  const body = isBrief ? [el("p", "quiet", summary(alert))] : [...explanation(alert), buttons];
  return el("li", isIncident(alert) ? "alert card in-incident" : "alert card", heading(alert), body);
}

export function alertBanner(alert) {
  const phrases = alert.phrases.slice(0, 3).map((phrase) => `“${phrase}”`);
  return el(
    "div",
    `incident ${alert.acknowledged ? "acknowledged" : alert.severity}`,
    withProperties(el("span", "incident-sign", "!"), { ariaHidden: "true" }),
    el(
      "div",
      "incident-words",
      el("strong", "", el("bdi", "", alert.brand), `: ${kindName(alert).toLowerCase()}`),
      el("span", "", summary(alert), phrases.length > 0 && ` · ${phrases.join(" ")}`),
    ),
    el("p", "buttons", link(alert, "button", "Details"), alert.acknowledged ? "Acknowledged" : acknowledgeButton(alert)),
  );
}

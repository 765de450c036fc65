// What alerts are called, and which matter most. Pure.

import { capitalised, moment, number, span } from "./format.js";

/** @type {Record<string, string>} */
const KINDS = {
  negative_spike: "Negative spike",
  reputation_dip: "Reputation dip",
  volume_surge: "Volume surge",
  notable_post: "Notable post",
};

/** @param {Api.Incident} incident */
export const kindName = ({ kind }) => KINDS[kind] ?? kind;
/** @param {Api.Incident} incident */
export const isOpen = ({ state }) => state !== "resolved";
/**
 * A volume surge can be of any sentiment.
 * @param {Api.Incident} incident
 */
export const isAdverse = ({ kind }) => kind !== "volume_surge";
/** @param {Api.Incident} alert */
export const isIncident = (alert) => isOpen(alert) && isAdverse(alert);
/** @param {Api.Alert} alert @returns {alert is Api.Alert & { score_before: number, score_after: number }} */
export const hasScores = (alert) => alert.score_before !== null && alert.score_after !== null;
/**
 * A resolved alert's figures exclude the quiet period that resolved it.
 * @param {Api.Alert} alert
 */
export const endOfFigures = (alert) => (isOpen(alert) ? null : (alert.until ?? alert.resolved_at));

/** @param {Api.Alert} alert */
export function summary(alert) {
  if (alert.kind === "notable_post") return capitalised(alert.reason ?? "one post stands out");
  const end = endOfFigures(alert);
  const when = end ? span(alert.since, end) : `since ${moment(alert.since)}`;
  if (hasScores(alert)) return `Score from ${alert.score_before} to ${alert.score_after}, ${when}`;
  return `${number(alert.observed)} ${isAdverse(alert) ? "negative" : "people"} against ${number(alert.expected)} expected, ${when}`;
}

/**
 * In order of precedence.
 * @type {((alert: Api.Alert) => boolean | number)[]}
 */
const URGENCIES = [
  isOpen,
  (alert) => isOpen(alert) && !alert.muted,
  isIncident,
  (alert) => isOpen(alert) && !alert.acknowledged,
  (alert) => isOpen(alert) && alert.severity === "critical",
  (alert) => isOpen(alert) && alert.kind === "negative_spike",
  (alert) => Date.parse(alert.opened_at),
];

/** @param {Api.Alert} a @param {Api.Alert} b */
export const byUrgency = (a, b) => URGENCIES.map((urgency) => +urgency(b) - +urgency(a)).find(Boolean) ?? 0;

/**
 * One crisis can raise several kinds of alert. Of `alerts`, most urgent first, this keeps each brand's first.
 * @param {Api.Alert[]} alerts
 */
export function worstOfEachBrand(alerts) {
  const incidents = alerts.filter((alert) => isIncident(alert) && !alert.muted);
  return [...Map.groupBy(incidents, ({ brand }) => brand).values()].map(([worst]) => worst);
}

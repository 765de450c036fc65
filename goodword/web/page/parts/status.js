// The status indicator and notices: connected or not, live or a replay, and which sources are down.

import { h } from "../core/dom.js";
import { HOUR_MS, count, duration, moment, sum } from "../core/format.js";
import { dismissMissed, live, serverNowMs } from "../core/live.js";
import { alertLink } from "./alerts.js";
import { icon } from "./icons.js";

/** @type {Record<string, [label: string, explanation: string]>} */
const CONNECTION_ERRORS = {
  disconnected: ["Disconnected", "The connection to Goodword is lost."],
  unavailable: ["Disconnected", "Goodword can't reach its store."],
  stale: ["Stale", "Goodword has stopped answering."],
};
// Sources count as stalled after an hour without posts, if the week's rate predicts this many.
const POSTS_OVERDUE = 30;
const MAX_MISSED_NAMED = 3;

export const isDisconnected = () => live.connection in CONNECTION_ERRORS;

/**
 * The posts that a silence lacks, at the week's rate before it. If it has lasted all week, as many as ever came.
 * @param {number} silentHours
 */
function postsDue(silentHours) {
  const week = sum(live.brands.flatMap(({ trend }) => trend.mentions));
  if (!week) return sum(live.brands.map(({ mentions }) => mentions));
  return (week * silentHours) / Math.max(1, live.brands[0].trend.mentions.length - silentHours);
}

function stalledForMs() {
  if (!live.status) return 0;
  const { replay, sources, newest_post_at: newest } = live.status;
  // Posts that come through the API have no source to list.
  const arePostsDue = !sources.length || sources.some(({ state }) => state === "reading");
  if (replay || !newest || !arePostsDue) return 0;
  const silenceMs = serverNowMs() - Date.parse(newest);
  return silenceMs > HOUR_MS && postsDue(silenceMs / HOUR_MS) > POSTS_OVERDUE ? silenceMs : 0;
}

/** @returns {[icon: import("./icons.js").IconName | null, text: string]} */
function mode() {
  if (isDisconnected()) return ["warning", CONNECTION_ERRORS[live.connection][0]];
  if (!live.status) return [null, "Connecting…"];
  const states = live.status.sources.map(({ state }) => state);
  const hasEnded = states.length > 0 && states.every((state) => state === "ended");
  if (live.status.replay) return ["replay", hasEnded ? "Replay ended" : "Replay"];
  if (hasEnded) return [null, "Sources ended"];
  if (states.includes("down") && !states.includes("reading")) return ["warning", "No source"];
  return stalledForMs() ? ["warning", "Stale"] : ["live", "Live"];
}

export function statusIndicator() {
  const [sign, text] = mode();
  const newest = live.status?.newest_post_at;
  return h(
    "div.status-indicator",
    newest && h("span.newest.quiet", h("span.word", "Newest post "), moment(newest, Date.now())),
    h("span.pill", { id: "mode", role: "status", class: sign === "warning" && "degraded" }, sign && icon(sign), text),
  );
}

function missedAlerts() {
  return [
    `${count(live.missed.length, "alert")} came while this page was cut off.`,
    live.missed.slice(0, MAX_MISSED_NAMED).map(alertLink),
    live.missed.length > MAX_MISSED_NAMED && h("a", { href: "#/incidents" }, "See all"),
    h("button.plain", { onclick: dismissMissed, "aria-label": "Dismiss" }, icon("close")),
  ];
}

function warnings() {
  if (isDisconnected())
    return [`${CONNECTION_ERRORS[live.connection][1]} What you see may be out of date. Trying again…`];
  if (!live.status) return [];
  const outages = live.status.sources
    .filter(({ state }) => state === "down")
    .map(
      ({ name, since, reason }) =>
        `${name} has been down since ${moment(since, Date.now())}${reason ? `: ${reason}` : ""}.`,
    );
  const silenceMs = stalledForMs();
  return [
    outages.length > 0 && `${outages.join(" ")} Posts are missing here.`,
    silenceMs > 0 && `No post has come for ${duration(silenceMs)}, which is unusual. A source may have stalled.`,
    live.missed.length > 0 && missedAlerts(),
  ];
}

export const notices = () =>
  warnings()
    .filter(Boolean)
    .map((text) => h("p.notice", text));

// What every view shares, kept current by the websocket.

import { byUrgency } from "./alerts.js";
import { refetchQueries, markQueriesStale } from "./queries.js";
import { get } from "./api.js";
import { stayConnected } from "./connection.js";
import { MINUTE_MS } from "./format.js";
import { redraw } from "./redraw.js";
import { resumeLists } from "./pause.js";
import { clearRevisions, revise } from "./revisions.js";

export const ALERTS_KEPT = 200;
const FEED_LENGTH = 30;
// The notice of missed alerts expires, since nobody dismisses it on a kiosk.
const MISSED_SHOWN_MS = 15 * MINUTE_MS;

export const live = {
  connection: "connecting",
  isReadOnly: true,
  // Data fetched before this could change without a message.
  hasSocketOpened: false,
  // null until all of these have loaded, which must not look like nothing to report.
  status: /** @type {Api.Status | null} */ (null),
  brands: /** @type {Api.BrandOverview[]} */ ([]),
  // The most urgent first.
  alerts: /** @type {Api.Alert[]} */ ([]),
  // The newest first.
  feed: /** @type {Api.Mention[] | null} */ (null),
  // Alerts that were raised while the page was disconnected.
  missed: /** @type {Api.Alert[]} */ ([]),
  clockSkewMs: 0,
};
/** @type {number | undefined} */
let missedTimer;

/** @param {Partial<typeof live>} changes */
function update(changes) {
  Object.assign(live, changes);
  redraw();
}

export const dismissMissed = () => update({ missed: [] });
/** @param {string | null} name */
export const findBrand = (name) => live.brands.find(({ brand }) => brand === name);
export const serverNowMs = () => Date.now() - live.clockSkewMs;
// Ages are measured from here, so that a replay looks as the live run did.
export const presentMs = () => (live.status?.replay && Date.parse(live.status.newest_post_at ?? "")) || serverNowMs();

const fetchFeed = () => get(`mentions?limit=${FEED_LENGTH}`);

// The server does not say which posts were erased, so everything is refetched.
async function reloadAfterErasure() {
  resumeLists();
  refetchQueries({ evenPaused: true });
  update({ feed: await fetchFeed().catch(() => []) });
}

/** @type {{ [Type in keyof Api.Payloads]: (payload: Api.Payloads[Type]) => void }} */
const MESSAGE_HANDLERS = {
  heartbeat: (time) => update({ clockSkewMs: Date.now() - Date.parse(time) }),
  status(status) {
    if (status.erased_at !== live.status?.erased_at) reloadAfterErasure();
    update({ status });
  },
  brands(brands) {
    markQueriesStale();
    update({ brands });
  },
  // No redraw: the feed moves at its own pace.
  mentions(mentions) {
    const arrived = new Map(mentions.slice(-FEED_LENGTH).map((mention) => [mention.key, mention]));
    const older = (live.feed ?? []).filter(({ key }) => !arrived.has(key));
    live.feed = [...[...arrived.values()].reverse(), ...older].slice(0, FEED_LENGTH);
  },
  changed(mentions) {
    mentions.forEach((mention) => revise(mention.key, mention));
    markQueriesStale();
    redraw();
  },
  removed(keys) {
    keys.forEach((key) => revise(key, null));
    markQueriesStale();
    redraw();
  },
  alert(alert) {
    const others = live.alerts.filter(({ id }) => id !== alert.id);
    markQueriesStale();
    update({ alerts: [alert, ...others].sort(byUrgency).slice(0, ALERTS_KEPT) });
  },
};

/** @param {Api.Alert[]} alerts */
function noteMissed(alerts) {
  const seen = new Set(live.alerts.map(({ id }) => id));
  const missed = alerts.filter(({ id }) => !seen.has(id));
  if (!missed.length) return;
  live.missed = [...missed, ...live.missed].slice(0, ALERTS_KEPT);
  clearTimeout(missedTimer);
  missedTimer = setTimeout(dismissMissed, MISSED_SHOWN_MS);
}

async function resync() {
  update({ hasSocketOpened: true });
  const [brands, alerts, feed, status, access] = await Promise.all([
    get("brands"),
    get(`alerts?limit=${ALERTS_KEPT}`),
    fetchFeed(),
    get("status"),
    get("access"),
  ]);
  alerts.sort(byUrgency);
  if (live.status) {
    noteMissed(alerts);
    resumeLists();
    clearRevisions();
    refetchQueries({ evenPaused: true });
  }
  update({ alerts, feed, brands, status, isReadOnly: access.read_only });
}

/**
 * @template {keyof Api.Payloads} Type
 * @param {Type} type
 * @param {Api.Payloads} message
 */
const dispatch = (type, message) => MESSAGE_HANDLERS[type]?.(message[type]);

export const subscribe = () =>
  stayConnected({
    resync,
    onMessage: (message) => dispatch(message.type, message),
    onState: (connection) => update({ connection }),
  });

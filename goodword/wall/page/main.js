// Holds what the wall knows, keeps it current, and draws it.

import { ADVOCATES_SHOWN, showAdvocates } from "./advocates.js";
import { isIncident } from "./alert-card.js";
import { ALERTS_KEPT, byUrgency, showAlertDetail, showAlerts } from "./alerts.js";
import { get, takeTokenFromLink } from "./api.js";
import { showBrands } from "./brands.js";
import { stayConnected } from "./connection.js";
import { byId } from "./dom.js";
import { FEED_LENGTH, pauseFeedWhileRead, showFeed } from "./posts.js";
import { showStatus } from "./status.js";
import { followTheme } from "./theme.js";

// A feed that moved with every post could not be read.
const FEED_DRAW_MS = 700;
const DRAW_MS = 50;
const ADVOCATES_MS = 5_000;

// null stands for what has not loaded yet, which must not look like nothing to report.
const known = { connection: "connecting", status: null, brands: null, mentions: null, alerts: null, detail: null };
let isDrawDue = false;
let areAdvocatesStale = false;

function draw() {
  isDrawDue = false;
  showStatus(known.connection, known.status);
  if (known.alerts) showAlerts(known.alerts);
  if (known.brands) showBrands(known.brands, new Set(known.alerts?.filter(isIncident).map(({ brand }) => brand)));
  showAlertDetail(known.detail);
}

function update(changes) {
  Object.assign(known, changes);
  if (!isDrawDue) setTimeout(draw, DRAW_MS);
  isDrawDue = true;
}

function linkedAlertId() {
  const encoded = location.hash.match(/^#\/alerts\/(.+)/)?.[1];
  try {
    return encoded && decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

// It is fetched by itself, since a link may name an alert too old for the list.
async function loadDetail() {
  const id = linkedAlertId();
  if (!id) return update({ detail: null });
  const detail = await get(`alerts/${encodeURIComponent(id)}`).catch((error) =>
    error.status === 404 ? "There is no such alert." : "This alert can't be loaded right now.",
  );
  if (id === linkedAlertId()) update({ detail });
}

async function keepAdvocatesCurrent() {
  if (areAdvocatesStale) {
    areAdvocatesStale = false;
    await get(`advocates?limit=${ADVOCATES_SHOWN}`).then(showAdvocates, () => (areAdvocatesStale = true));
    setTimeout(keepAdvocatesCurrent, ADVOCATES_MS);
  } else {
    setTimeout(keepAdvocatesCurrent, FEED_DRAW_MS);
  }
}

const RECEIVERS = {
  status: (status) => update({ status }),
  brands(brands) {
    areAdvocatesStale = true;
    update({ brands });
  },
  mentions(batch) {
    batch.forEach(RECEIVERS.mention);
  },
  mention(mention) {
    const others = (known.mentions ?? []).filter(({ key }) => key !== mention.key);
    known.mentions = [mention, ...others].slice(0, FEED_LENGTH);
  },
  alert(alert) {
    const others = (known.alerts ?? []).filter(({ id }) => id !== alert.id);
    update({ alerts: [alert, ...others].sort(byUrgency).slice(0, ALERTS_KEPT) });
    if (alert.id === linkedAlertId()) update({ detail: alert });
  },
};

async function catchUp() {
  const [alerts, mentions] = await Promise.all([
    get(`alerts?limit=${ALERTS_KEPT}`),
    get(`mentions?limit=${FEED_LENGTH}`),
    loadDetail(),
  ]);
  update({ alerts: alerts.sort(byUrgency), mentions });
}

takeTokenFromLink();
followTheme();
pauseFeedWhileRead();
addEventListener("hashchange", () => (takeTokenFromLink() ? location.reload() : loadDetail()));
byId("alert-dialog").onclose = () => {
  update({ detail: null });
  if (linkedAlertId()) history.pushState(null, "", location.pathname);
};
setInterval(() => known.mentions && showFeed(known.mentions), FEED_DRAW_MS);
keepAdvocatesCurrent();
stayConnected({
  catchUp,
  onMessage: (message) => RECEIVERS[message.type]?.(message[message.type]),
  onState: (connection) => update({ connection }),
});

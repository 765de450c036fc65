// Says how far the wall can be trusted: connected or not, live or a replay, and which sources are down.

import { byId, el, showRows } from "./dom.js";
import { moment } from "./format.js";

const TROUBLES = {
  disconnected: "Disconnected. What you see may be out of date. Trying again…",
  unavailable: "Goodword can't reach its store. What you see may be out of date. Trying again…",
};

function mode(connection, status) {
  if (connection in TROUBLES) return ["trouble", "Disconnected"];
  if (connection === "connecting" || !status) return ["", "Connecting…"];
  const states = status.sources.map((source) => source.state);
  const hasEnded = states.length > 0 && states.every((state) => state === "ended");
  if (status.replay) return ["replay", hasEnded ? "Replay ended" : "Replay"];
  if (hasEnded) return ["", "Sources ended"];
  return states.includes("down") && !states.includes("reading") ? ["trouble", "No source"] : ["live", "Live"];
}

export function showStatus(connection, status) {
  const [tone, words] = mode(connection, status);
  byId("mode").className = `pill ${tone}`;
  // Screen readers announce every write.
  if (byId("mode").textContent !== words) byId("mode").textContent = words;
  byId("newest").textContent = status?.newest_post_at ? `Newest post ${moment(status.newest_post_at)}` : "";
  document.body.classList.toggle("stale", connection in TROUBLES);

  const outages = (status?.sources ?? [])
    .filter((source) => source.state === "down")
    .map(({ name, since, reason }) => `${name} has been down since ${moment(since)}${reason ? `: ${reason}` : ""}.`);
  const notices = outages.length ? [`${outages.join(" ")} Posts are missing here.`] : [];
  if (connection in TROUBLES) notices[0] = TROUBLES[connection];
  showRows(byId("notices"), notices, (notice) => el("p", "notice", notice));
}

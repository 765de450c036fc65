// Keeps the websocket open, and resyncs after each reconnection.

import { get, openSocket } from "./api.js";
import { token } from "./token.js";

// The server sends a heartbeat every 10 seconds.
const HEARTBEAT_TIMEOUT_MS = 25_000;
const FIRST_RETRY_MS = 500;
const MAX_RETRY_MS = 5_000;

/** @typedef {{ resync: () => Promise<void>, onMessage: (message: Api.Message) => void }} Listeners */

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Ends only by throwing, when the connection is lost.
 * @param {Listeners & { onConnected: () => void }} listeners
 */
async function connect({ resync, onMessage, onConnected }) {
  const [socket, sentToken] = [openSocket(), token()];
  const [opened, lost] = [Promise.withResolvers(), Promise.withResolvers()];
  /** @type {Api.Message[] | null} */
  let buffered = [];
  /** @type {number | undefined} */
  let timeout;
  const resetTimeout = () => {
    clearTimeout(timeout);
    timeout = setTimeout(lost.reject, HEARTBEAT_TIMEOUT_MS, { isTimeout: true });
  };
  socket.onopen = opened.resolve;
  socket.onclose = lost.reject;
  socket.onmessage = ({ data }) => {
    resetTimeout();
    const message = JSON.parse(data);
    if (buffered) buffered.push(message);
    else onMessage(message);
  };
  resetTimeout();
  try {
    await Promise.race([opened.promise, lost.promise]).catch(async (error) => {
      // A refused websocket gives no reason, so this call is the one that asks for the token.
      await get("access");
      throw token() === sentToken ? error : { hasNewToken: true };
    });
    // Awaited even if the socket closes meanwhile, since a failed request says why and a socket does not.
    await resync();
    // What came meanwhile may be newer than what was fetched, so it goes on top.
    buffered.forEach(onMessage);
    buffered = null;
    if (socket.readyState === WebSocket.OPEN) onConnected();
    await lost.promise;
  } finally {
    socket.onmessage = null;
    clearTimeout(timeout);
    socket.close();
  }
}

/** @param {{ isTimeout?: boolean, status?: number }} error */
function failureState({ isTimeout, status = 0 }) {
  if (isTimeout) return "stale";
  return status >= 500 ? "unavailable" : "disconnected";
}

/** @param {Listeners & { onState: (state: string) => void }} listeners */
export async function stayConnected({ resync, onMessage, onState }) {
  let retryMs = FIRST_RETRY_MS;
  const onConnected = () => {
    retryMs = FIRST_RETRY_MS;
    onState("connected");
  };
  for (;;) {
    const error = await connect({ resync, onMessage, onConnected }).catch((thrown) => thrown);
    if (error.hasNewToken) continue;
    onState(failureState(error));
    // Jitter keeps many screens from reconnecting at once.
    await sleep(retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
  }
}

// Keeps the websocket open, and catches up on whatever happened while it was not.

import { get, openSocket } from "./api.js";
import { token } from "./token.js";

// The server sends a heartbeat every 10 seconds.
const LONGEST_SILENCE_MS = 25_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5_000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Ends only by throwing, when the connection is lost.
async function follow({ catchUp, onMessage, onConnected }) {
  const [socket, offered] = [openSocket(), token()];
  const [opened, lost] = [Promise.withResolvers(), Promise.withResolvers()];
  let held = [];
  let silence;
  const expectMore = () => {
    clearTimeout(silence);
    silence = setTimeout(lost.reject, LONGEST_SILENCE_MS, { isSilent: true });
  };
  socket.onopen = opened.resolve;
  socket.onclose = lost.reject;
  socket.onmessage = ({ data }) => {
    expectMore();
    const message = JSON.parse(data);
    if (held) held.push(message);
    else onMessage(message);
  };
  expectMore();
  try {
    await Promise.race([opened.promise, lost.promise]).catch(async (error) => {
      // A refused websocket gives no reason, so this call is the one that asks for the token.
      await get("access");
      throw token() === offered ? error : { hasNewToken: true };
    });
    // Awaited even if the socket closes meanwhile, since a failed request says why and a socket does not.
    await catchUp();
    // What came meanwhile may be newer than what was fetched, so it goes on top.
    held.forEach(onMessage);
    held = null;
    if (socket.readyState === WebSocket.OPEN) onConnected();
    await lost.promise;
  } finally {
    socket.onmessage = null;
    clearTimeout(silence);
    socket.close();
  }
}

function trouble({ isSilent, status }) {
  if (isSilent) return "stale";
  return status >= 500 ? "unavailable" : "disconnected";
}

export async function stayConnected({ catchUp, onMessage, onState }) {
  let retryMs = FIRST_RETRY_MS;
  const onConnected = () => {
    retryMs = FIRST_RETRY_MS;
    onState("connected");
  };
  for (;;) {
    const error = await follow({ catchUp, onMessage, onConnected }).catch((thrown) => thrown);
    if (error.hasNewToken) continue;
    onState(trouble(error));
    // Jitter keeps a building full of screens from returning in one instant.
    await sleep(retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
  }
}

// Keeps the websocket open, and catches up on whatever happened while it was not.

import { get, openSocket } from "./api.js";

// Catching up now and then also finds a connection that died silently, and clears erased posts away.
const CATCH_UP_MS = 30_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5_000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Ends only by throwing, when the connection is lost.
async function follow({ catchUp, onMessage, onConnected }) {
  // A refused websocket gives no reason, so this call is the one that asks for the token.
  await get("status");
  const socket = openSocket();
  let isLost = false;
  let wake;
  let held = [];
  const until = (ms) => new Promise((resolve) => setTimeout((wake = resolve), ms));
  socket.onopen = () => wake();
  socket.onclose = () => {
    isLost = true;
    wake();
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    onMessage(message);
    held?.push(message);
  };
  try {
    await until(CATCH_UP_MS);
    while (socket.readyState === WebSocket.OPEN) {
      held ??= [];
      await catchUp();
      // What came meanwhile may be newer than what was fetched, so it goes on top.
      held.forEach(onMessage);
      held = null;
      if (isLost) break;
      onConnected();
      await until(CATCH_UP_MS);
    }
    throw new Error("the websocket closed");
  } finally {
    socket.close();
  }
}

export async function stayConnected({ catchUp, onMessage, onState }) {
  let retryMs = FIRST_RETRY_MS;
  const onConnected = () => {
    retryMs = FIRST_RETRY_MS;
    onState("connected");
  };
  for (;;) {
    await follow({ catchUp, onMessage, onConnected }).catch((error) =>
      onState(error.status >= 500 ? "unavailable" : "disconnected"),
    );
    // Jitter keeps a building full of screens from returning in one instant.
    await sleep(retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
  }
}

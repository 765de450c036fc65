// Calls to the server, and the token that they carry. Addresses are relative, for a proxy that adds a prefix.

import { byId } from "./dom.js";

const TOKEN_KEY = "goodword-token";
const TIMEOUT_MS = 30_000;
let tokenEntered = null;

// A link may carry the token in its fragment, which browsers send to no server.
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token === null) return false;
  if (/^[ -~]+$/.test(token)) localStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, "", location.pathname);
  return true;
}

function askForToken() {
  tokenEntered ??= new Promise((resolve) => {
    byId("token-refused").hidden = !localStorage.getItem(TOKEN_KEY);
    byId("token-dialog").onclose = () => {
      if (byId("token-form").checkValidity()) localStorage.setItem(TOKEN_KEY, byId("token").value.trim());
      byId("token-form").reset();
      tokenEntered = null;
      resolve();
    };
    byId("token-dialog").showModal();
  });
  return tokenEntered;
}

async function request(path, options = {}) {
  for (;;) {
    const token = localStorage.getItem(TOKEN_KEY);
    const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(`api/${path}`, { ...options, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.ok) return response;
    if (response.status !== 401) throw Object.assign(new Error(response.statusText), { status: response.status });
    await askForToken();
  }
}

export const get = async (path) => (await request(path)).json();

export const patch = (path, body) =>
  request(path, { method: "PATCH", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export function openSocket() {
  const token = localStorage.getItem(TOKEN_KEY);
  const protocols = ["goodword"];
  if (token) protocols.push(`bearer.${btoa(token).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`);
  return new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"), protocols);
}

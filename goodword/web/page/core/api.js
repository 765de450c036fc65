// Calls to the server, which carry the token. Addresses are relative, for a proxy that adds a prefix.

import { promptForToken, token } from "./token.js";

const TIMEOUT_MS = 30_000;

/**
 * Whether the request itself is at fault, so that retrying can't help.
 * @param {RequestError} error
 */
export const isRejected = ({ status }) => status !== undefined && status < 500;

/** @param {Response} response */
async function httpError(response) {
  const { detail } = await response.json().catch(() => ({}));
  const problems = Array.isArray(detail) && detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}`).join("; ");
  return Object.assign(new Error(problems || detail || response.statusText), { status: response.status });
}

/** @param {string} path @param {RequestInit & { timeoutMs?: number }} [options] */
async function request(path, { headers, timeoutMs, signal, ...options } = {}) {
  for (;;) {
    const sentToken = token();
    const response = await fetch(`api/${path}`, {
      ...options,
      headers: { ...headers, ...(sentToken && { Authorization: `Bearer ${sentToken}` }) },
      signal: AbortSignal.any([signal ?? [], timeoutMs ? AbortSignal.timeout(timeoutMs) : []].flat()),
    });
    if (response.ok) return response;
    if (response.status !== 401) throw await httpError(response);
    if (token() === sentToken) await promptForToken({ wasRefused: Boolean(sentToken) });
  }
}

/**
 * @template {string} Path
 * @param {Path} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.Response<Path>>}
 */
export const get = async (path, signal) => (await request(path, { signal, timeoutMs: TIMEOUT_MS })).json();

/** @param {string} route @param {string} id @param {object} body */
export const patch = (route, id, body) =>
  request(`${route}/${encodeURIComponent(id)}`, {
    method: "PATCH",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    timeoutMs: TIMEOUT_MS,
  });

/**
 * A plain link could not carry the token.
 * @param {string} path
 * @param {string} name
 */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, TIMEOUT_MS, href);
}

export function openSocket() {
  const protocols = ["goodword"];
  const secret = token();
  if (secret) protocols.push(`bearer.${btoa(secret).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`);
  return new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"), protocols);
}

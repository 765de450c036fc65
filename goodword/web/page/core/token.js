// The token: typed when the server asks for one, or brought by a link, and then kept in the browser.

import { byId } from "./dom.js";

const TOKEN_KEY = "goodword-token";
const TOKEN_IN_URL = /(?<=^#|[?&])token=([^&]*)&?/;
/** @type {Promise<void> | null} */
let entered = null;

export const token = () => localStorage.getItem(TOKEN_KEY);

// A link carries it in the fragment, which browsers send to no server.
export function takeTokenFromLink() {
  const [pair] = location.hash.match(TOKEN_IN_URL) ?? [];
  if (!pair) return false;
  const linked = new URLSearchParams(pair.replaceAll("+", "%2B")).get("token") ?? "";
  if (/^[ -~]+$/.test(linked)) localStorage.setItem(TOKEN_KEY, linked);
  history.replaceState(null, "", location.pathname + location.hash.replace(TOKEN_IN_URL, "").replace(/[#?&]$/, ""));
  return true;
}

/** @param {{ wasRefused: boolean }} options */
export function promptForToken({ wasRefused }) {
  entered ??= new Promise((resolve) => {
    const [dialog, form] = [byId("token-dialog"), byId("token-form")];
    byId("token-refused").hidden = !wasRefused;
    dialog.onclose = () => {
      if (form.checkValidity()) localStorage.setItem(TOKEN_KEY, byId("token").value.trim());
      form.reset();
      entered = null;
      resolve();
    };
    dialog.showModal();
  });
  return entered;
}

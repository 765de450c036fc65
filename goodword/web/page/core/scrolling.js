// Scroll restoration. The browser's own fails, since views load after the navigation.

import { route } from "./router.js";

const SAVE_MS = 150;
let lastKey = scrollKey();
/** @type {number | null} */
let pendingY = null;
/** @type {number | undefined} */
let timer;

export function rememberScrolling() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    if (pendingY === null) timer = setTimeout(() => history.replaceState({ scrollY }, ""), SAVE_MS);
  });
}

// Another period or filter keeps the position, and another view or page of results does not.
function scrollKey() {
  const { view, parts, query } = route();
  return JSON.stringify([view, parts, query.after, query.offset]);
}

export function onNavigate() {
  clearTimeout(timer);
  const isSameKey = lastKey === scrollKey();
  lastKey = scrollKey();
  pendingY = history.state?.scrollY ?? (isSameKey ? scrollY : null);
  if (!isSameKey) scrollTo(0, 0);
}

export function onLoaded() {
  if (pendingY !== null) scrollTo(0, pendingY);
  pendingY = null;
}

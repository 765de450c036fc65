// Where the page is scrolled to after a move. The browser can't restore that, since views load afterwards.

import { route } from "./router.js";

const SAVE_MS = 150;
let lastPlace = place();
let dueY = null;
let timer;

export function rememberScrolling() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    if (dueY === null) timer = setTimeout(() => history.replaceState({ scrollY }, ""), SAVE_MS);
  });
}

// Another period or filter keeps the place, and another view or page of results does not.
function place() {
  const { view, parts, query } = route();
  return JSON.stringify([view, parts, query.after, query.offset]);
}

export function onMove() {
  clearTimeout(timer);
  const isSamePlace = lastPlace === place();
  lastPlace = place();
  dueY = history.state?.scrollY ?? (isSamePlace ? scrollY : null);
  if (!isSamePlace) scrollTo(0, 0);
}

export function onLoaded() {
  if (dueY !== null) scrollTo(0, dueY);
  dueY = null;
}

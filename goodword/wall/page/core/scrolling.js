// Where the page is scrolled to after a move. The browser can't restore that, since views load afterwards.

const SAVE_MS = 150;
let dueY = null;
let timer;

export function rememberScrolling() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    if (dueY === null) timer = setTimeout(() => history.replaceState({ scrollY }, ""), SAVE_MS);
  });
}

export function onMove() {
  clearTimeout(timer);
  dueY = history.state?.scrollY ?? null;
  scrollTo(0, 0);
}

export function onLoaded() {
  if (dueY !== null) scrollTo(0, dueY);
  dueY = null;
}

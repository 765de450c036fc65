// What a view reads from the API. Asking while drawing starts the request, and its answer causes a redraw.
// An answer is kept only while each drawing asks for it, so the page holds no more than it shows.

import { get } from "./api.js";
import { redraw } from "./frames.js";
import { withQuery } from "./router.js";

const REFRESH_MS = 3_000;
// After a slow answer, rest this many times as long as it took, so that many screens can't swamp a store.
const REST_FACTOR = 10;

// An answer waits this long for the others, so that a view of many is not drawn once for each.
const GATHERING_MS = 200;

const answers = new Map();
let drawings = 0;

const redrawUnlessDrawn = (drawingsBefore) => drawings === drawingsBefore && redraw();

async function load(path, answer) {
  const startedMs = performance.now();
  Object.assign(answer, { isLoading: true, isOutdated: false, isWrong: false });
  try {
    Object.assign(answer, { data: await get(path, answer.asking.signal), error: null, isFailing: false });
  } catch (error) {
    // What was shown stays through an outage, which the masthead tells of.
    const isRefusal = error.status < 500;
    Object.assign(answer, { error, isFailing: !isRefusal }, isRefusal && { data: undefined });
  }
  answer.isLoading = false;
  answer.restsUntilMs = performance.now() + Math.max(REFRESH_MS, REST_FACTOR * (performance.now() - startedMs));
  const isLast = ![...answers.values()].some(({ isLoading }) => isLoading);
  if (isLast) redraw();
  else setTimeout(redrawUnlessDrawn, GATHERING_MS, drawings);
}

// Gives `data`, or `error`, or neither while it loads. While `isHeld()`, new posts don't change it.
export function ask(route, query, { isHeld = () => false } = {}) {
  const path = withQuery(route, query);
  if (!answers.has(path)) answers.set(path, { asking: new AbortController(), isWrong: true });
  const answer = Object.assign(answers.get(path), { isAsked: true, isHeld });
  if (isDue(answer)) load(path, answer);
  return answer;
}

function isDue({ isLoading, isWrong, isOutdated, isFailing, isHeld, restsUntilMs }) {
  const hasRested = performance.now() > restsUntilMs && !document.hidden;
  return !isLoading && (isWrong || (hasRested && (isFailing || (isOutdated && !isHeld()))));
}

export const isAnyDue = () => [...answers.values()].some(isDue);
export const isAnyAwaited = () => [...answers.values()].some(({ data, error }) => data === undefined && !error);

// Call it after each drawing.
export function forgetUnasked() {
  drawings += 1;
  for (const [path, answer] of answers) {
    if (!answer.isAsked) {
      answer.asking.abort();
      answers.delete(path);
    }
    answer.isAsked = false;
  }
}

// New posts came: ask again in a while.
export const markOutdated = () => answers.forEach((answer) => (answer.isOutdated = true));

// Someone changed something, or the page was cut off: ask again now.
export function askAgain({ evenHeld = false } = {}) {
  answers.forEach((answer) => (answer.isWrong ||= evenHeld || !answer.isHeld()));
  redraw();
}

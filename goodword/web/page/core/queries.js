// A cache of API queries. `useQuery` during a render starts the request, and the response causes a redraw.
// An entry is dropped by the first render that does not use it.

import { get, isRejected } from "./api.js";
import { redraw } from "./redraw.js";
import { withQuery } from "./router.js";

const REFRESH_MS = 3_000;
// Wait this many times a request's duration before refetching, so that many screens can't overload the store.
const BACKOFF_FACTOR = 10;

// Responses within this time share one redraw.
const BATCH_MS = 200;

/**
 * @typedef {object} CacheEntry
 * @property {unknown} [data]
 * @property {RequestError | null} [error]
 * @property {AbortController} controller
 * @property {() => boolean} isPaused
 * @property {number} nextFetchMs
 * @property {boolean} isInvalid Refetch now.
 * @property {boolean} [isStale] Refetch at `nextFetchMs`, unless paused.
 * @property {boolean} [isFailing] Refetch at `nextFetchMs`.
 * @property {boolean} [isLoading]
 * @property {boolean} [isUsed] The current render has used it.
 */

/** @type {Map<string, CacheEntry>} */
const cache = new Map();
let renders = 0;

/** @param {number} rendersBefore */
const redrawUnlessDrawn = (rendersBefore) => renders === rendersBefore && redraw();

/** @param {string} path @param {CacheEntry} entry */
async function load(path, entry) {
  const startedMs = performance.now();
  Object.assign(entry, { isLoading: true, isStale: false, isInvalid: false });
  try {
    Object.assign(entry, { data: await get(path, entry.controller.signal), error: null, isFailing: false });
  } catch (error) {
    // Old data stays through an outage, which the masthead reports.
    const isClientError = isRejected(/** @type {RequestError} */ (error));
    Object.assign(entry, { error, isFailing: !isClientError }, isClientError && { data: undefined });
  }
  entry.isLoading = false;
  entry.nextFetchMs = performance.now() + Math.max(REFRESH_MS, BACKOFF_FACTOR * (performance.now() - startedMs));
  const isLast = ![...cache.values()].some(({ isLoading }) => isLoading);
  if (isLast) redraw();
  else setTimeout(redrawUnlessDrawn, BATCH_MS, renders);
}

/**
 * Gives `data`, or `error`, or neither while it loads. While `isPaused()`, new posts don't change it.
 * @template {string} Path
 * @param {Path} route
 * @param {Query} [query]
 * @param {{ isPaused?: () => boolean }} [options]
 * @returns {QueryResult<Api.Response<Path>>}
 */
export function useQuery(route, query, { isPaused = () => false } = {}) {
  const path = withQuery(route, query);
  const entry = cache.get(path) ?? { controller: new AbortController(), isInvalid: true, isPaused, nextFetchMs: 0 };
  cache.set(path, Object.assign(entry, { isUsed: true, isPaused }));
  if (isDue(entry)) load(path, entry);
  return /** @type {QueryResult<Api.Response<Path>>} */ (entry);
}

/** @param {CacheEntry} entry */
function isDue({ isLoading, isInvalid, isStale, isFailing, isPaused, nextFetchMs }) {
  const canRefetch = performance.now() > nextFetchMs && !document.hidden;
  return !isLoading && (isInvalid || (canRefetch && (isFailing || (isStale && !isPaused()))));
}

export const isAnyQueryDue = () => [...cache.values()].some(isDue);
export const isAnyQueryPending = () => [...cache.values()].some(({ data, error }) => data === undefined && !error);

// Call it after each drawing.
export function dropUnusedQueries() {
  renders += 1;
  for (const [path, entry] of cache) {
    if (!entry.isUsed) {
      entry.controller.abort();
      cache.delete(path);
    }
    entry.isUsed = false;
  }
}

// For new posts: refetch after the backoff.
export const markQueriesStale = () => cache.forEach((entry) => (entry.isStale = true));

// For an edit or a reconnection: refetch now.
export function refetchQueries({ evenPaused = false } = {}) {
  cache.forEach((entry) => (entry.isInvalid ||= evenPaused || !entry.isPaused()));
  redraw();
}

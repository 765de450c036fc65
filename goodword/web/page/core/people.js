// What networks and people are called. A person is an author on one network. Pure.

/** @type {Record<string, string>} */
const SOURCES = { x: "X", bluesky: "Bluesky", mastodon: "Mastodon", reddit: "Reddit", other: "Other" };

/** @param {string} source */
export const sourceName = (source) => (Object.hasOwn(SOURCES, source) ? SOURCES[source] : source);

/**
 * A person's handle, with their network if someone among `shown` has that handle on another.
 * @param {{ handle: string, source: string }} person
 * @param {{ handle: string, source: string }[]} shown
 */
export function distinctName({ handle, source }, shown) {
  const isShared = shown.some((each) => each.source !== source && each.handle.toLowerCase() === handle.toLowerCase());
  return isShared ? `${handle} (${sourceName(source)})` : handle;
}

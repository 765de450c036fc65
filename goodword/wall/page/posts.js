// Posts, as the feed and the alerts show them.

import { byId, el, postLink, showRows, withProperties } from "./dom.js";
import { moment } from "./format.js";

export const FEED_LENGTH = 40;
const PAUSE_MS = 15_000;
const LONGEST_TEXT = 600;
// Shape as well as colour tells the labels apart.
const SIGNS = { negative: "−", neutral: "○", positive: "+", unscored: "?" };

// bdi and dir keep right-to-left text from rearranging what stands beside it.
// On Bluesky the author is a DID, which means nothing to a reader, and the name is their handle.
export const authorName = (author, name) => el("bdi", "author", (author?.startsWith("did:") && name) || (author ?? "Unknown author"));

function postText(text) {
  const shown = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return withProperties(el("p", "text", shown), { dir: "auto" });
}

const byline = (post) => el("p", "byline", authorName(post.author, post.author_name), postLink(post.url, moment(post.created_at)));

export const quote = (post) => el("blockquote", "", postText(post.text), byline(post));

function feedItem(mention) {
  const label = mention.label ?? "unscored";
  const sign = withProperties(el("span", `sign ${label}`, SIGNS[label]), { role: "img", ariaLabel: label, title: label });
  return el("li", "post", sign, el("bdi", "about", mention.brand), postText(mention.text), byline(mention));
}

let pausedUntil = 0;

// The pause runs out, so that a pointer left lying on the feed can't freeze an unattended wall.
export function pauseFeedWhileRead() {
  const pause = () => (pausedUntil = performance.now() + PAUSE_MS);
  for (const event of ["pointermove", "wheel", "keyup", "touchmove"]) {
    byId("feed").addEventListener(event, pause, { passive: true });
  }
  byId("feed").onmouseleave = () => (pausedUntil = 0);
}

// `mentions` are newest first.
export function showFeed(mentions) {
  const feed = byId("feed");
  const isBeingRead = feed.children.length > 0 && performance.now() < pausedUntil;
  byId("feed-paused").hidden = !isBeingRead;
  if (!isBeingRead) showRows(feed, mentions, feedItem);
}

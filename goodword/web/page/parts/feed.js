// The live feed. It shows the newest mentions a step at a time, and pauses while it is read.

import { h } from "../core/dom.js";
import { live } from "../core/live.js";
import { PAUSE_ON_INTERACTION, isListPaused } from "../core/pause.js";
import { empty, panel } from "./panel.js";
import { postList } from "./posts.js";

/** @type {Api.Mention[] | null} */
let shown = null;
let wasPaused = false;

// Gives whether there is anything new to draw.
export function advanceFeed() {
  const isPaused = Boolean(shown?.length) && isListPaused();
  const hasChanged = isPaused !== wasPaused || (!isPaused && shown !== live.feed);
  if (!isPaused) shown = live.feed;
  wasPaused = isPaused;
  return hasChanged;
}

export function feed() {
  shown ??= live.feed;
  return panel(
    { title: "Live feed", note: wasPaused && h("span", "Paused while you read"), className: "feed flush" },
    h(
      "div.scrolls",
      PAUSE_ON_INTERACTION,
      postList(shown ?? [], { isBrief: true }) || empty("No posts yet. They appear here as they arrive."),
    ),
  );
}

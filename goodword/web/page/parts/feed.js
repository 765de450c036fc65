// The live feed. It shows the newest mentions a step at a time, and holds still while it is read.

import { h } from "../core/dom.js";
import { live } from "../core/live.js";
import { HOLDS_STILL, isBeingRead } from "../core/reading.js";
import { empty, panel } from "./panel.js";
import { postList } from "./posts.js";

let shown = null;
let wasHeld = false;

// Gives whether there is anything new to draw.
export function advanceFeed() {
  const isHeld = shown?.length > 0 && isBeingRead();
  const hasChanged = isHeld !== wasHeld || (!isHeld && shown !== live.feed);
  if (!isHeld) shown = live.feed;
  wasHeld = isHeld;
  return hasChanged;
}

export function feed() {
  shown ??= live.feed;
  return panel(
    { title: "Live feed", note: wasHeld && h("span", "Paused while you read"), className: "feed flush" },
    h(
      "div.scrolls",
      HOLDS_STILL,
      postList(shown, { isBrief: true }) || empty("No posts yet. They appear here as they arrive."),
    ),
  );
}

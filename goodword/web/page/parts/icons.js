// Line drawings on a grid of 24, since the glyphs of fonts differ from screen to screen.

import { h } from "../core/dom.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const PATHS = {
  negative: "M6 12h12",
  neutral: "M12 7.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
  positive: "M6 12h12M12 6v12",
  unscored: "M9 9a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4M12 18v.1",
  unrelated: `${RING}M6 18 18 6`,
  warning: "M12 3.5 2.5 20h19zM12 10v4.5M12 17.2v.1",
  live: "M12 11a1 1 0 1 0 0 2 1 1 0 0 0 0-2zM8 8a5.6 5.6 0 0 0 0 8M16 8a5.6 5.6 0 0 1 0 8M5 5a10 10 0 0 0 0 14M19 5a10 10 0 0 1 0 14",
  replay: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5",
  light:
    "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5",
  dark: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  kiosk: "M3 5h18v11H3zM9 20h6",
  keys: "M2.5 6h19v12h-19zM7 10v.1M12 10v.1M17 10v.1M8 14.5h8",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  outside: "M8 16 17 7M9 7h8v8",
  done: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));

// The navigation tabs, the status indicator and the toolbar.

import { isOpen } from "../core/alerts.js";
import { byId, h } from "../core/dom.js";
import { live } from "../core/live.js";
import { otherTheme, switchTheme } from "../core/theme.js";
import { promptForToken } from "../core/token.js";
import { icon } from "./icons.js";
import { statusIndicator } from "./status.js";

const LOGO = import.meta.resolve("../icon.svg");
// The label, the key, the view that the tab opens, and others that count as under it.
const TABS = [
  ["Overview", "o", ""],
  ["Brand", "b", "brand", "author"],
  ["Incidents", "i", "incidents", "incident"],
  ["To answer", "a", "answer"],
  ["Search", "/", "search", "corrections"],
];

/** @param {string} shown */
function tabs(shown) {
  const open = live.alerts.filter(isOpen).length;
  /** @param {string[]} entry */
  const tab = ([text, key, ...views]) =>
    h(
      "a",
      { href: `#/${views[0]}`, "aria-current": views.includes(shown) && "page", "aria-keyshortcuts": key },
      text,
      views[0] === "incidents" && open > 0 && h("span.tag.warning", { title: `${open} open` }, open),
    );
  return h("nav", { "aria-label": "Views" }, TABS.map(tab));
}

/**
 * @param {string} selector
 * @param {import("./icons.js").IconName} name
 * @param {string} text
 * @param {string | null} key
 * @param {Props} props
 */
const tool = (selector, name, text, key, props) =>
  h(
    selector,
    { ...props, key: text.split(" ").at(-1), title: text, "aria-label": text, "aria-keyshortcuts": key },
    icon(name),
  );

const changeToken = () => promptForToken({ wasRefused: false }).then(() => location.reload());

/** @param {Route} route */
export function masthead({ view }) {
  const logo = h(
    "a.logo",
    { href: "#/" },
    h("img", { src: LOGO, alt: "Goodword" }),
    h("span", { "aria-hidden": "true" }, "Goodword"),
  );
  const themeTool = tool("button.plain", otherTheme(), `Use the ${otherTheme()} theme`, "t", { onclick: switchTheme });
  if (view === "kiosk") {
    return [
      logo,
      statusIndicator(),
      h("div.tools", themeTool, tool("a.button.plain", "close", "Leave the kiosk", "Escape", { href: "#/" })),
    ];
  }
  return [
    logo,
    tabs(view),
    statusIndicator(),
    h(
      "div.tools",
      live.status &&
        live.isReadOnly &&
        h("button.plain.wide-only", { onclick: changeToken, title: "Enter another token" }, "Read-only"),
      tool("a.button.plain.wide-only", "kiosk", "Start the kiosk", "f", { href: "#/kiosk" }),
      tool("button.plain.wide-only", "keys", "Show the keys", null, { onclick: () => byId("keys-dialog").showModal() }),
      themeTool,
    ),
  ];
}

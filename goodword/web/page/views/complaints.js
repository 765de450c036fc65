// The complaints that wait for a reply.

import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { compact, count, duration } from "../core/format.js";
import { presentMs } from "../core/live.js";
import { PAUSE_ON_INTERACTION, isListPaused } from "../core/pause.js";
import { withRevisions } from "../core/revisions.js";
import { currentUrlWith, navigate } from "../core/router.js";
import { brandSelect } from "../parts/brand-figures.js";
import { handledButton } from "../parts/corrections.js";
import { whenLoaded, choices, pager, panel } from "../parts/panel.js";
import { periodOf, periodPicker } from "../parts/period.js";
import { post } from "../parts/posts.js";

const PAGE_LENGTH = 30;
const ORDERS = [
  ["Most reach", "reach"],
  ["Oldest", "oldest"],
  ["Newest", "newest"],
];

/** @param {Api.Mention} mention @param {boolean} isReachKnown @param {Period} period */
function complaint(mention, isReachKnown, period) {
  /** @param {string} value @param {string} text */
  const measure = (value, text) => h("p.measure", h("strong", value), h("span", text));
  const before = h(
    "div.measures",
    isReachKnown && measure(mention.followers === null ? "–" : compact(mention.followers), "reach"),
    measure(duration(presentMs() - Date.parse(mention.created_at)), "old"),
  );
  return post(mention, { before, period, action: handledButton(mention) });
}

/** @param {Route} route */
export function complaintsView({ query }) {
  const { brand, order = "reach" } = query;
  const [period, handled, offset] = [
    periodOf(query, "7"),
    query.handled === "true",
    Math.max(0, parseInt(query.offset ?? "") || 0),
  ];
  const found = useQuery(
    "complaints",
    { brand, ...period, order, handled, offset, limit: PAGE_LENGTH },
    { isPaused: isListPaused },
  );
  const { total = 0, mentions = [] } = found.data ?? {};
  // While the list is paused, a handled complaint stays in view, but the server has it on no page.
  const shown = withRevisions(mentions);
  const isReachKnown = shown.some(({ followers }) => followers !== null);
  const items = shown.map((mention) => complaint(mention, isReachKnown, period));
  const left = shown.filter((mention) => mention.handled === handled && (handled || !mention.replied)).length;
  /** @param {Query} changes */
  const changed = (changes) => currentUrlWith({ ...changes, offset: null });
  const title = found.data
    ? `${count(total - mentions.length + left, "complaint")} ${handled ? "handled" : "with no reply"}`
    : "Complaints";
  return {
    title: "To answer",
    content: [
      h(
        "header.title",
        h("h1", "To answer"),
        h(
          "div.controls",
          choices("List", [
            ["Waiting", changed({ handled: null }), !handled],
            ["Handled", changed({ handled: true }), handled],
          ]),
          brandSelect(brand, (chosen) => navigate(changed({ brand: chosen })), "All brands"),
          periodPicker(period),
        ),
      ),
      panel(
        {
          key: "complaints",
          title,
          className: "flush",
          note: choices(
            "Order",
            ORDERS.map(([text, each]) => [text, changed({ order: each }), each === order]),
          ),
        },
        whenLoaded(
          found,
          () => shown.length > 0 && h("ul.posts.complaints", PAUSE_ON_INTERACTION, items),
          handled ? "None is marked as handled." : "Nothing waits for an answer.",
        ),
      ),
      pager(offset > 0 && changed({}), offset + mentions.length < total && currentUrlWith({ offset: offset + left })),
    ],
  };
}

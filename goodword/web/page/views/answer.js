// The complaints that wait for a reply.

import { ask } from "../core/answers.js";
import { h } from "../core/dom.js";
import { compact, count, duration } from "../core/format.js";
import { presentMs } from "../core/live.js";
import { HOLDS_STILL, isBeingRead } from "../core/reading.js";
import { current } from "../core/revisions.js";
import { amended, go } from "../core/router.js";
import { brandSelect } from "../parts/brand-figures.js";
import { handledButton } from "../parts/corrections.js";
import { answered, choices, pager, panel } from "../parts/panel.js";
import { periodOf, periodPicker } from "../parts/period.js";
import { post } from "../parts/posts.js";

const PAGE_LENGTH = 30;
const ORDERS = [
  ["Most reach", "reach"],
  ["Oldest", "oldest"],
  ["Newest", "newest"],
];

function complaint(mention, _, listed) {
  const isReachKnown = listed.some(({ followers }) => followers !== null);
  const measure = (value, words) => h("p.measure", h("strong", value), h("span", words));
  const before = h(
    "div.measures",
    isReachKnown && measure(mention.followers === null ? "–" : compact(mention.followers), "reach"),
    measure(duration(presentMs() - Date.parse(mention.created_at)), "old"),
  );
  return post(mention, { before, action: handledButton(mention) });
}

export function answerView({ query }) {
  const { brand, order = "reach" } = query;
  const [period, handled, offset] = [
    periodOf(query, "7"),
    query.handled === "true",
    Math.max(0, parseInt(query.offset) || 0),
  ];
  const found = ask(
    "complaints",
    { brand, ...period, order, handled, offset, limit: PAGE_LENGTH },
    { isHeld: isBeingRead },
  );
  const { total = 0, mentions = [] } = found.data ?? {};
  // While the list holds still, what was settled stays in view, but the server has it on no page.
  const shown = current(mentions);
  const left = shown.filter((mention) => mention.handled === handled && (handled || !mention.replied)).length;
  const changed = (changes) => amended({ ...changes, offset: null });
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
          brandSelect(brand, (chosen) => go(changed({ brand: chosen })), "All brands"),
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
            ORDERS.map(([words, each]) => [words, changed({ order: each }), each === order]),
          ),
        },
        answered(
          found,
          () => shown.length > 0 && h("ul.posts.complaints", HOLDS_STILL, shown.map(complaint)),
          handled ? "None is marked as handled." : "Nothing waits for an answer.",
        ),
      ),
      pager(offset > 0 && changed({}), offset + mentions.length < total && amended({ offset: offset + left })),
    ],
  };
}

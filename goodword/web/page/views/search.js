// Posts by text, brand, sentiment, source and time. Every figure elsewhere leads here.

import { LABELS } from "../charts/shares.js";
import { ask, askAgain } from "../core/answers.js";
import { download } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, count } from "../core/format.js";
import { current } from "../core/revisions.js";
import { amended, go, withQuery } from "../core/router.js";
import { brandSelect } from "../parts/brand-figures.js";
import { icon } from "../parts/icons.js";
import { answered, pager, panel, select } from "../parts/panel.js";
import { periodOf, periodPicker } from "../parts/period.js";
import { STANCES, postList, sourceName } from "../parts/posts.js";
import { attempt } from "../parts/toast.js";

const PAGE_LENGTH = 50;
const IN_FORM = ["q", "brand", "label", "source"];
// The filters that only a link can set, and their words.
const LINKED = {
  author: "Author",
  stance: "Stance",
  says: "Says",
  aspect: "Aspect",
  emotion: "Emotion",
  entity: "Names",
};

const narrowed = (changes) => amended({ ...changes, after: null });

// Some of those found may have gone since.
const standing = ({ total, mentions }) => total - mentions.length + current(mentions).length;

function form(filters, period) {
  const search = (changes) => {
    const href = narrowed({ q: document.forms.search.elements.q.value.trim(), ...changes });
    // The results hold still, so searching again is how to see newer posts.
    if (href === location.hash) askAgain({ evenHeld: true });
    go(href);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    search();
  };
  const chooser = (name, words, options) =>
    select({ "aria-label": words, value: filters[name], onchange: ({ target }) => search({ [name]: target.value }) }, [
      ["", `Any ${words.toLowerCase()}`],
      ...options,
    ]);
  const sources = ask("sources").data ?? [];
  const words = {
    type: "search",
    name: "q",
    value: filters.q ?? "",
    placeholder: "Words in the post",
    "aria-label": "Words",
    "aria-keyshortcuts": "/",
  };
  return h(
    "div.card.filters",
    h(
      "form.controls",
      { name: "search", role: "search", onsubmit },
      h("input", { ...words, "data-focus": !location.hash.includes("?") }),
      h("button.primary", "Search"),
    ),
    h(
      "div.controls",
      brandSelect(filters.brand, (brand) => search({ brand }), "Any brand"),
      chooser(
        "label",
        "Sentiment",
        [...LABELS, "unscored"].map((label) => [label, capitalised(label)]),
      ),
      chooser(
        "source",
        "Source",
        sources.map(({ source }) => [source, sourceName(source)]),
      ),
      h("div.controls.period", periodPicker(period)),
    ),
    linkedFilters(filters),
  );
}

function linkedFilters(filters) {
  const chip = ([name, words]) => {
    const value = (name === "stance" && STANCES[filters.stance]?.[1]) || filters[name];
    return h(
      "a.chip",
      { href: narrowed({ [name]: null }), title: "Remove this filter" },
      h("span.quiet", `${words} `),
      h("bdi", value),
      " ",
      icon("close"),
    );
  };
  const set = Object.entries(LINKED).filter(([name]) => filters[name]);
  return set.length > 0 && h("p.chips", set.map(chip));
}

export function searchView({ query }) {
  const period = periodOf(query, "all");
  const filters = {
    ...Object.fromEntries([...IN_FORM, ...Object.keys(LINKED)].map((name) => [name, query[name]])),
    ...period,
  };
  const found = ask("search", { ...filters, after: query.after, limit: PAGE_LENGTH }, { isHeld: () => true });
  const onclick = () =>
    attempt("Preparing the CSV…", "Not downloaded", () =>
      download(withQuery("mentions.csv", filters), "goodword-mentions.csv"),
    );
  const note = found.data?.total > 0 && h("button", { onclick }, icon("download"), "Download CSV");
  return {
    title: query.q ? `Search: ${query.q}` : "Search",
    content: [
      h("header.title", h("h1", "Search"), h("a.link", { href: "#/corrections" }, "Corrections made")),
      form(filters, period),
      panel(
        { key: "results", title: found.data ? count(standing(found.data), "post") : "Posts", note, className: "flush" },
        answered(found, ({ mentions }) => postList(mentions, { sought: query.q }), "No post matches."),
      ),
      pager(Boolean(query.after) && narrowed({}), found.data?.next && amended({ after: found.data.next })),
    ],
  };
}

// Posts by text, brand, sentiment, source and time. Every figure elsewhere leads here.

import { SENTIMENTS } from "../charts/shares.js";
import { useQuery, refetchQueries } from "../core/queries.js";
import { download } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, count } from "../core/format.js";
import { sourceName } from "../core/people.js";
import { withRevisions } from "../core/revisions.js";
import { currentUrlWith, navigate, withQuery } from "../core/router.js";
import { brandSelect } from "../parts/brand-figures.js";
import { icon } from "../parts/icons.js";
import { whenLoaded, pager, panel, select } from "../parts/panel.js";
import { periodOf, periodPicker } from "../parts/period.js";
import { STANCES, postList } from "../parts/posts.js";
import { runWithToast } from "../parts/toast.js";

const PAGE_LENGTH = 50;
const IN_FORM = ["q", "brand", "label", "source"];
// The filters that only a link can set, and their labels.
const LINKED = {
  author: "Author",
  stance: "Stance",
  says: "Says",
  polarity: "Meant as",
  aspect: "Aspect",
  category: "Category",
  term: "Term",
  emotion: "Emotion",
  entity: "Names",
};

/** @param {Query} changes */
const narrowed = (changes) => currentUrlWith({ ...changes, after: null });

/**
 * Some of those found may have gone since.
 * @param {Api.SearchPage} page
 */
const remainingTotal = ({ total, mentions }) => total - mentions.length + withRevisions(mentions).length;

/** @param {UrlQuery} filters @param {Period} period */
function form(filters, period) {
  /** @param {Query} [changes] */
  const search = (changes) => {
    const href = narrowed({ q: document.forms.namedItem("search")?.q.value.trim(), ...changes });
    // The results are paused, so searching again is how to see newer posts.
    if (href === location.hash) refetchQueries({ evenPaused: true });
    navigate(href);
  };
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    search();
  };
  /** @param {string} name @param {string} text @param {SelectOption[]} options */
  const chooser = (name, text, options) =>
    select({ "aria-label": text, value: filters[name], onchange: ({ target }) => search({ [name]: target.value }) }, [
      ["", `Any ${text.toLowerCase()}`],
      ...options,
    ]);
  const sources = useQuery("sources").data ?? [];
  const inputProps = {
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
      h("input", { ...inputProps, "data-focus": !location.hash.includes("?") }),
      h("button.primary", "Search"),
    ),
    h(
      "div.controls",
      brandSelect(filters.brand, (brand) => search({ brand }), "Any brand"),
      chooser(
        "label",
        "Sentiment",
        SENTIMENTS.map((label) => [label, capitalised(label)]),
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

/** @param {UrlQuery} filters */
function linkedFilters(filters) {
  /** @param {[string, string]} filter */
  const chip = ([name, text]) => {
    const value = (name === "stance" && STANCES[filters.stance ?? ""]?.[1]) || filters[name];
    return h(
      "a.chip",
      { href: narrowed({ [name]: null, ...(name === "says" && { polarity: null }) }), title: "Remove this filter" },
      h("span.quiet", `${text} `),
      h("bdi", value),
      " ",
      icon("close"),
    );
  };
  const set = Object.entries(LINKED).filter(([name]) => filters[name]);
  return set.length > 0 && h("p.chips", set.map(chip));
}

/** @param {Route} route */
export function searchView({ query }) {
  const period = periodOf(query, "all");
  const filters = {
    ...Object.fromEntries([...IN_FORM, ...Object.keys(LINKED)].map((name) => [name, query[name]])),
    ...period,
  };
  const found = useQuery("search", { ...filters, after: query.after, limit: PAGE_LENGTH }, { isPaused: () => true });
  const onclick = () =>
    runWithToast("Preparing the CSV…", "Not downloaded", () =>
      download(withQuery("mentions.csv", filters), "goodword-mentions.csv"),
    );
  const note = !!found.data?.total && h("button", { onclick }, icon("download"), "Download CSV");
  return {
    title: query.q ? `Search: ${query.q}` : "Search",
    content: [
      h("header.title", h("h1", "Search"), h("a.link", { href: "#/corrections" }, "Corrections made")),
      form(filters, period),
      panel(
        {
          key: "results",
          title: found.data ? count(remainingTotal(found.data), "post") : "Posts",
          note,
          className: "flush",
        },
        whenLoaded(found, ({ mentions }) => postList(mentions, { highlight: query.q, period }), "No post matches."),
      ),
      pager(Boolean(query.after) && narrowed({}), found.data?.next && currentUrlWith({ after: found.data.next })),
    ],
  };
}

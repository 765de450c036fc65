// A brand's aspects beside its competitors', as a table whose colours repeat its figures.

import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { capitalised, compact, count, percent } from "../core/format.js";
import { live } from "../core/live.js";
import { brandUrl, postsUrl } from "../core/router.js";
import { whenLoaded, panel } from "../parts/panel.js";
import { periodQuery } from "../parts/period.js";

const MAX_COMPETITORS = 5;
const MAX_TERMS = 12;
// Fewer posts than this get no colour.
const MIN_POSTS = 5;

/**
 * Those marked as competitors first, and then the most talked of.
 * @param {string} name
 */
const competitorsOf = (name) =>
  live.brands
    .filter(({ brand }) => brand !== name)
    .sort((a, b) => +b.competitor - +a.competitor || b.mentions - a.mentions)
    .slice(0, MAX_COMPETITORS)
    .map(({ brand }) => brand);

/** @param {Api.Aspect} row */
const toneOf = ({ posts, positive_share: share }) =>
  posts < MIN_POSTS ? "thin" : share < 0.5 ? "negative" : "positive";
/** @param {Api.Aspect} row */
const strength = ({ positive_share: share }) => ({ "--strength": `${Math.abs(share - 0.5) * 110}%` });
/** @param {Api.Aspect} row @param {Period} period */
const postsOf = ({ brand, kind, aspect }, period) => postsUrl({ brand, ...period, [kind]: aspect });

/** @param {Api.Aspect[]} rows @param {string[]} brands @param {Period} period */
function table(rows, brands, period) {
  /** @param {Api.Aspect | undefined} row */
  const cell = (row) => {
    if (!row) return h("td.quiet", "–");
    const title = `${row.brand}, ${row.aspect}: ${count(row.posts, "post")}`;
    return h(
      "td",
      h(
        "a",
        { class: toneOf(row), style: strength(row), href: postsOf(row, period), title },
        h("b", percent(row.positive_share)),
        h("small", compact(row.posts)),
      ),
    );
  };
  /** @param {Api.Aspect} row */
  const line = ({ aspect }) =>
    h(
      "tr",
      h("th", { scope: "row" }, capitalised(aspect)),
      brands.map((brand) => cell(rows.find((row) => row.brand === brand && row.aspect === aspect))),
    );
  /** @param {string} brand */
  const heading = (brand) =>
    h("th", { scope: "col" }, h("a", { href: brandUrl(brand, periodQuery(period)) }, h("bdi", brand)));
  const own = rows.filter(({ brand, aspect }) => brand === brands[0] && aspect !== "other");
  return (
    own.length > 0 &&
    h(
      "div.scrolls-x",
      h(
        "table.aspects",
        { style: { "--brands": brands.length } },
        h("thead", h("tr", h("td"), brands.map(heading))),
        h("tbody", own.map(line)),
      ),
    )
  );
}

/** @param {string} brand @param {Period} period */
export function aspectsPanel(brand, period) {
  const brands = [brand, ...competitorsOf(brand)];
  const terms = useQuery("aspects", { brand, ...period, kind: "term", limit: MAX_TERMS }).data ?? [];
  /** @param {Api.Aspect} row */
  const term = (row) =>
    h(
      "a.chip",
      { class: toneOf(row), style: strength(row), href: postsOf(row, period) },
      h("bdi", row.aspect),
      " ",
      h("b", percent(row.positive_share)),
    );
  return panel(
    {
      title: brands.length > 1 ? "Aspects against competitors" : "Aspects",
      className: "half",
      note: h("span", "Share of opinions in favour, and posts"),
    },
    whenLoaded(useQuery("aspects", { brand: brands.toSorted(), ...period, kind: "category" }), (rows) =>
      table(rows, brands, period),
    ),
    terms.length > 0 && [h("h3", "Most discussed"), h("p.chips.terms", terms.map(term))],
  );
}

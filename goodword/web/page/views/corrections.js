// The corrections that people made, where any can be undone, even of a post that no other list shows.

import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { live } from "../core/live.js";
import { currentUrlWith, navigate } from "../core/router.js";
import { brandSelect } from "../parts/brand-figures.js";
import { uncorrect } from "../parts/corrections.js";
import { whenLoaded, panel } from "../parts/panel.js";
import { quote } from "../parts/posts.js";

const MAX_SHOWN = 200;

/** @param {Api.Correction} correction */
function row(correction) {
  const { brand, label, was } = correction;
  /** @param {Api.Verdict | null} each */
  const tag = (each) =>
    h("span.tag", { class: each }, each === "irrelevant" ? "not about the brand" : (each ?? "unscored"));
  return h(
    "li",
    { key: correction.key },
    h("p.opened", h("strong", h("bdi", brand)), h("span.quiet", moment(correction.corrected_at, Date.now()))),
    quote(correction, brand, tag(was), "→", tag(label)),
    h(
      "div.controls",
      !live.isReadOnly && h("button", { onclick: () => uncorrect({ ...correction, corrected: true }) }, "Undo"),
    ),
  );
}

/** @param {Route} route */
export function correctionsView({ query: { brand } }) {
  /** @param {Api.Correction[]} rows */
  const draw = (rows) => rows.length > 0 && h("ul.rows", rows.map(row));
  return {
    title: "Corrections",
    content: [
      h(
        "header.title",
        h("h1", "Corrections"),
        brandSelect(brand, (chosen) => navigate(currentUrlWith({ brand: chosen })), "All brands"),
      ),
      panel(
        {
          title: "The latest first",
          className: "flush",
          note: h("span", "goodword export corrections gives them all, to train on"),
        },
        whenLoaded(
          useQuery("corrections", { brand, limit: MAX_SHOWN }),
          draw,
          "None yet. Each post has buttons that correct it.",
        ),
      ),
    ],
  };
}

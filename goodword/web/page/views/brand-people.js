// A brand's advocates, detractors and former advocates.

import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { compact, count } from "../core/format.js";
import { authorUrl, postsUrl } from "../core/router.js";
import { whenLoaded, panel } from "../parts/panel.js";

const MAX_PEOPLE = 6;
/** @type {[standing: string, tone: string, title: string, note: string, emptyText: string][]} */
const GROUPS = [
  ["advocate", "positive", "Advocates", "70 or more, of 100", "Nobody has spoken up for it on two days yet."],
  ["detractor", "negative", "Detractors", "30 or less", "Nobody keeps speaking against it."],
  ["turning", "neutral", "Turning", "Advocates gone sour", "No advocate has turned."],
];

/** @param {Query} posts */
export function peoplePanels(posts) {
  /** @param {Api.Advocate} advocate @param {string} tone */
  const person = ({ brand, author, handle, score, reach, posts: written }, tone) =>
    h(
      "li",
      { key: author },
      h("a.badge", { class: tone, href: authorUrl(brand, author), tabindex: -1 }, score),
      h("a.clipped", { href: authorUrl(brand, author) }, h("bdi", handle)),
      h(
        "span.quiet",
        reach !== null && `${compact(reach)} followers · `,
        h("a", { href: postsUrl({ ...posts, author }) }, count(written, "post")),
      ),
    );
  return GROUPS.map(([standing, tone, title, note, emptyText]) => {
    const result = useQuery("advocates", { ...posts, standing, limit: MAX_PEOPLE });
    /** @param {Api.Advocate[]} rows */
    const draw = (rows) =>
      rows.length > 0 &&
      h(
        "ol.people",
        rows.map((row) => person(row, tone)),
      );
    return panel({ title, note: h("span", note) }, whenLoaded(result, draw, emptyText));
  });
}

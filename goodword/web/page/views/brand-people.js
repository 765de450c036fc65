// A brand's advocates, detractors and former advocates.

import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { compact, count } from "../core/format.js";
import { distinctName } from "../core/people.js";
import { authorUrl, postsUrl } from "../core/router.js";
import { whenLoaded, panel } from "../parts/panel.js";

const MAX_PEOPLE = 6;
/** @type {[standing: string, tone: string, title: string, note: string, emptyText: string][]} */
const GROUPS = [
  ["advocate", "positive", "Advocates", "70 or more, of 100", "Nobody has spoken up for it on two days yet."],
  ["detractor", "negative", "Detractors", "30 or less", "Nobody keeps speaking against it."],
  ["turning", "neutral", "Turning", "Advocates gone sour", "No advocate has turned."],
];

/** @param {BrandFilter} posts */
export function peoplePanels(posts) {
  const results = GROUPS.map(([standing]) => useQuery("advocates", { ...posts, standing, limit: MAX_PEOPLE }));
  const everyone = results.flatMap(({ data }) => data ?? []);
  /** @param {Api.Advocate} row @param {string} tone */
  const person = (row, tone) => {
    const { author, source, reach } = row;
    const href = authorUrl(row, posts);
    return h(
      "li",
      { key: href },
      h("a.badge", { class: tone, href, tabindex: -1 }, row.score),
      h("a.clipped", { href }, h("bdi", distinctName(row, everyone))),
      h(
        "span.quiet",
        reach !== null && `${compact(reach)} followers · `,
        h("a", { href: postsUrl({ ...posts, author, source }) }, count(row.posts, "post")),
      ),
    );
  };
  return GROUPS.map(([, tone, title, note, emptyText], index) => {
    /** @param {Api.Advocate[]} rows */
    const draw = (rows) =>
      rows.length > 0 &&
      h(
        "ol.people",
        rows.map((row) => person(row, tone)),
      );
    return panel({ title, note: h("span", note) }, whenLoaded(results[index], draw, emptyText));
  });
}

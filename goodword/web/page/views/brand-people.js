// Who speaks for a brand, who against it, and who has turned.

import { ask } from "../core/answers.js";
import { h } from "../core/dom.js";
import { compact, count } from "../core/format.js";
import { authorAddress, postsAddress } from "../core/router.js";
import { answered, panel } from "../parts/panel.js";

const MOST_PEOPLE = 6;
// The standing, its tone, the title, the note, and the words for none.
const GROUPS = [
  ["advocate", "positive", "Advocates", "70 or more, of 100", "Nobody has spoken up for it on two days yet."],
  ["detractor", "negative", "Detractors", "30 or less", "Nobody keeps speaking against it."],
  ["turning", "neutral", "Turning", "Advocates gone sour", "No advocate has turned."],
];

export function peoplePanels(posts) {
  const person = ({ brand, author, handle, score, reach, posts: written }, tone) =>
    h(
      "li",
      { key: author },
      h("a.badge", { class: tone, href: authorAddress(brand, author), tabindex: -1 }, score),
      h("a.clipped", { href: authorAddress(brand, author) }, h("bdi", handle)),
      h(
        "span.quiet",
        reach !== null && `${compact(reach)} followers · `,
        h("a", { href: postsAddress({ ...posts, author }) }, count(written, "post")),
      ),
    );
  return GROUPS.map(([standing, tone, title, note, emptyWords]) => {
    const answer = ask("advocates", { ...posts, standing, limit: MOST_PEOPLE });
    const draw = (rows) =>
      rows.length > 0 &&
      h(
        "ol.people",
        rows.map((row) => person(row, tone)),
      );
    return panel({ title, note: h("span", note) }, answered(answer, draw, emptyWords));
  });
}

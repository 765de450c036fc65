// The authors who speak best of the brands.

import { byId, el, showRows } from "./dom.js";
import { count } from "./format.js";
import { authorName } from "./posts.js";

export const ADVOCATES_SHOWN = 4;
const INDIFFERENT_SCORE = 50;

const advocate = ({ author, name, brand, score, posts }) =>
  el("li", "advocate card", el("strong", "", score), authorName(author, name), el("span", "quiet", `${brand} · ${count(posts, "post")}`));

export function showAdvocates(advocates) {
  showRows(byId("advocates"), advocates.filter(({ score }) => score > INDIFFERENT_SCORE), advocate);
}

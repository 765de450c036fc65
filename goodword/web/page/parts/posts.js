// Posts, wherever they are shown.

import { h } from "../core/dom.js";
import { compact, fullTime, moment } from "../core/format.js";
import { current } from "../core/revisions.js";
import { authorAddress, brandAddress } from "../core/router.js";
import { correctedTag, correctionButtons } from "./corrections.js";
import { icon } from "./icons.js";

const LONGEST_TEXT = 1_500;
// Exports from X have these where the author typed the character.
const X_ESCAPES = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const SOURCES = { x: "X", bluesky: "Bluesky", mastodon: "Mastodon", reddit: "Reddit", other: "Other" };
export const STANCES = {
  entailment: ["positive", "Agrees"],
  neutral: ["neutral", "Takes no side"],
  contradiction: ["negative", "Disagrees"],
};

export const sourceName = (source) => (Object.hasOwn(SOURCES, source) ? SOURCES[source] : source);

// `dir` here, and bdi elsewhere, keep right-to-left text from rearranging what stands beside it.
function text(post, sought = "") {
  const whole = post.source === "x" ? post.text.replace(/&(amp|lt|gt);/g, (escape) => X_ESCAPES[escape]) : post.text;
  const shown = whole.length > LONGEST_TEXT ? `${whole.slice(0, LONGEST_TEXT)}…` : whole;
  const words = sought.match(/[\p{L}\p{N}]+/gu);
  const pieces = words
    ? shown.split(new RegExp(`(?<![\\p{L}\\p{N}])(${words.join("|")})(?![\\p{L}\\p{N}])`, "iu"))
    : [shown];
  return h(
    "p.text",
    { dir: "auto" },
    pieces.map((piece, index) => (index % 2 ? h("mark", piece) : piece)),
  );
}

// A post's own address is a link only if it leads to the web.
function time({ created_at: at, url }) {
  const shown = h("time", { datetime: at, title: fullTime(at) }, moment(at));
  if (!/^https?:\/\//i.test(url ?? "")) return h("span.when", shown);
  return h("a.when", { href: url, target: "_blank", rel: "noopener noreferrer" }, shown, icon("outside"));
}

function author(post, brand) {
  const name = h("bdi", post.handle ?? "Unknown author");
  return post.author && brand
    ? h("a.author", { href: authorAddress(brand, post.author), title: post.author_name }, name)
    : h("span.author", name);
}

// With `brand`, the author's name leads to their page.
export const quote = (post, brand, ...tags) =>
  h("blockquote", h("p.byline", author(post, brand), time(post), tags), text(post));

function stanceTag({ stance }) {
  const [tone, words] = STANCES[stance?.label] ?? [];
  return tone && h("span.tag", { class: tone }, words);
}

// `isBrief` leaves out what a narrow column has no room for. `sought` is words to mark.
export function post(mention, { isBrief, sought, before, action, tag = "li" } = {}) {
  const { brand, followers, source } = mention;
  const label = mention.label ?? "unscored";
  return h(
    `${tag}.post`,
    { key: mention.key, tabindex: -1, class: [isBrief && "brief", (mention.handled || mention.replied) && "settled"] },
    before,
    // Shape as well as colour tells the labels apart.
    h("span.sign", { class: label, role: "img", "aria-label": label, title: label }, icon(label)),
    h(
      "div.body",
      h(
        "p.byline",
        h("a.about", { href: brandAddress(brand) }, h("bdi", brand)),
        author(mention, brand),
        !isBrief && [
          followers !== null && h("span", `${compact(followers)} followers`),
          source !== "other" && h("bdi", sourceName(source)),
        ],
        time(mention),
        !isBrief && [
          stanceTag(mention),
          mention.replied && h("span.tag", "Replied to"),
          mention.handled && h("span.tag", "Handled"),
        ],
        correctedTag(mention),
      ),
      text(mention, sought),
    ),
    h("div.actions", correctionButtons(mention), action),
  );
}

export function postList(mentions, options) {
  const shown = current(mentions);
  return (
    shown.length > 0 &&
    h(
      "ul.posts",
      shown.map((mention) => post(mention, options)),
    )
  );
}

// Posts, wherever they are shown.

import { h } from "../core/dom.js";
import { compact, fullTime, moment } from "../core/format.js";
import { sourceName } from "../core/people.js";
import { withRevisions } from "../core/revisions.js";
import { authorUrl, brandUrl } from "../core/router.js";
import { correctedTag, correctionButtons } from "./corrections.js";
import { icon } from "./icons.js";

const MAX_TEXT_LENGTH = 1_500;
/**
 * Exports from X have these where the author typed the character.
 * @type {Record<string, string>}
 */
const X_ESCAPES = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
/** @type {Record<string, [tone: string, text: string] | undefined>} */
export const STANCES = {
  entailment: ["positive", "Agrees"],
  neutral: ["neutral", "Takes no side"],
  contradiction: ["negative", "Disagrees"],
};

/**
 * `dir` here, and bdi elsewhere, keep right-to-left text from rearranging what stands beside it.
 * @param {Api.Quote} quoted
 * @param {string} [highlight]
 */
function postText(quoted, highlight = "") {
  const { source, text } = quoted;
  const whole = source === "x" ? text.replace(/&(amp|lt|gt);/g, (escape) => X_ESCAPES[escape]) : text;
  const shown = whole.length > MAX_TEXT_LENGTH ? `${whole.slice(0, MAX_TEXT_LENGTH)}…` : whole;
  const terms = highlight.match(/[\p{L}\p{N}]+/gu);
  const pieces = terms
    ? shown.split(new RegExp(`(?<![\\p{L}\\p{N}])(${terms.join("|")})(?![\\p{L}\\p{N}])`, "iu"))
    : [shown];
  return h(
    "p.text",
    { dir: "auto" },
    pieces.map((piece, index) => (index % 2 ? h("mark", piece) : piece)),
  );
}

/**
 * A post's own URL is a link only if it leads to the web.
 * @param {Api.Quote} quoted
 */
function time({ created_at: at, url }) {
  const shown = h("time", { datetime: at, title: fullTime(at) }, moment(at));
  if (!/^https?:\/\//i.test(url ?? "")) return h("span.when", shown);
  return h("a.when", { href: url, target: "_blank", rel: "noopener noreferrer" }, shown, icon("outside"));
}

/** @param {Api.Quote} quoted @param {string | null} brand @param {Period} [period] */
function authorLink({ author, source, handle, author_name: title }, brand, period) {
  const name = h("bdi", handle ?? "Unknown author");
  return author && brand
    ? h("a.author", { href: authorUrl({ author, source }, { brand, ...period }), title }, name)
    : h("span.author", name);
}

/**
 * With `brand`, the author's name leads to their page.
 * @param {Api.Quote} quoted
 * @param {string | null} brand
 * @param {...Child} tags
 */
export const quote = (quoted, brand, ...tags) =>
  h("blockquote", h("p.byline", authorLink(quoted, brand), time(quoted), tags), postText(quoted));

/** @param {Api.Mention} mention */
function stanceTag({ stance }) {
  const [tone, terms] = (stance && STANCES[stance.label]) ?? [];
  return tone && h("span.tag", { class: tone }, terms);
}

/**
 * `isBrief` leaves out what a narrow column has no room for. `highlight` is words to mark.
 * The link to its author keeps `period`.
 * @param {Api.Mention} mention
 * @param {PostOptions} [options]
 */
export function post(mention, { isBrief, highlight, before, action, period, tag = "li" } = {}) {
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
        h("a.about", { href: brandUrl(brand) }, h("bdi", brand)),
        authorLink(mention, brand, period),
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
      postText(mention, highlight),
    ),
    h("div.actions", correctionButtons(mention), action),
  );
}

/** @param {Api.Mention[]} mentions @param {PostOptions} [options] */
export function postList(mentions, options) {
  const shown = withRevisions(mentions);
  return (
    shown.length > 0 &&
    h(
      "ul.posts",
      shown.map((mention) => post(mention, options)),
    )
  );
}

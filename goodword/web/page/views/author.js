// One person and one brand: the parts of their advocate score, and their conversations.

import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { capitalised, compact, count, moment, number, percent, signed } from "../core/format.js";
import { PAUSE_ON_INTERACTION, isListPaused } from "../core/pause.js";
import { sourceName } from "../core/people.js";
import { withRevision } from "../core/revisions.js";
import { authorUrl, brandUrl, postsUrl } from "../core/router.js";
import { whenLoaded, choices, empty, panel, stat } from "../parts/panel.js";
import { periodOf, periodPicker, periodQuery } from "../parts/period.js";
import { post, quote } from "../parts/posts.js";

const MAX_CONVERSATIONS = 50;
/** @type {Record<string, string>} */
const STANDING_TONES = { advocate: "positive", detractor: "negative", turning: "warning" };
/**
 * @typedef {"sentiment" | "agreement" | "recommending" | "regularity"} ScoreField
 * @typedef {[field: ScoreField, text: string, min: number, note: string, filter: (value: number) => Query]} ScorePart
 */

/** @type {ScorePart[]} */
const PARTS = [
  ["sentiment", "Sentiment", -1, "Toward the brand, over their posts in the period", () => ({})],
  [
    "agreement",
    "Agreement",
    -1,
    "With the brand's posts that they answered",
    (value) => ({ stance: value < 0 ? "contradiction" : value > 0 ? "entailment" : "neutral" }),
  ],
  ["recommending", "Recommending", 0, "How often they tell others to try it", () => ({ label: "positive" })],
  ["regularity", "Regularity", 0, "Posts on many days count for more than one burst", () => ({})],
];

/** @param {Api.Advocate} row @param {Query} posts @param {ScorePart} scorePart */
function part(row, posts, [name, text, min, meaning, filter]) {
  const value = row[name];
  /** @param {number} each */
  const across = (each) => (100 * (each - min)) / (1 - min);
  const size = value ?? 0;
  const bar = { left: `${across(Math.min(0, size))}%`, width: `${across(Math.abs(size)) - across(0)}%` };
  const tone = name === "regularity" ? "neutral" : size < 0 ? "negative" : "positive";
  return h(
    "li",
    h("strong", text),
    value === null
      ? h("span.quiet", "No replies")
      : h("a.figure", { href: postsUrl({ ...posts, ...filter(value) }) }, (min ? signed : percent)(value)),
    h("div.meter", { class: min < 0 && "two-sided" }, value !== null && h("div.fill", { class: tone, style: bar })),
    h("span.quiet", meaning),
  );
}

/** @param {Api.Conversation} thread @param {Period} period */
function conversation({ parent, mention, reply }, period) {
  const shown = withRevision(mention);
  return (
    shown &&
    h(
      "li.conversation",
      { key: mention.key },
      parent && quote(parent, null, h("span.tag", "The brand's post")),
      post(shown, { tag: "div", period }),
      reply && h("div.reply", quote(reply, null, h("span.tag", "The brand's reply"))),
    )
  );
}

/** @param {Query} posts @param {Period} period @param {number} total */
function conversationsPanel(posts, period, total) {
  const result = useQuery("author", { ...posts, limit: MAX_CONVERSATIONS }, { isPaused: isListPaused });
  const note =
    total > MAX_CONVERSATIONS
      ? h("a.link", { href: postsUrl(posts) }, `All ${count(total, "post")}`)
      : h("span", "Newest first");
  return panel(
    { title: "Conversations", note, className: "flush" },
    whenLoaded(result, ({ conversations }) =>
      h(
        "ul.posts",
        PAUSE_ON_INTERACTION,
        conversations.map((each) => conversation(each, period)),
      ),
    ),
  );
}

/** @param {Api.Advocate} row @param {Period} period */
function figures(row, period) {
  const posts = { brand: row.brand, author: row.author, source: row.source, ...period };
  const href = postsUrl(posts);
  return [
    h(
      "div.stats",
      stat({ name: "Advocate score", value: row.score, note: "of 100, where 50 is indifferent", href }),
      stat({ name: "Posts", value: number(row.posts), note: `the latest at ${moment(row.last_post_at)}`, href }),
      stat({ name: "Days active", value: number(row.days), note: "days with a post about it", href }),
      stat({
        name: "Reach",
        value: row.reach === null ? "–" : compact(row.reach),
        note: "followers, which are not scored",
      }),
    ),
    h(
      "div.columns",
      panel(
        { title: "The parts of the score" },
        h(
          "ul.parts",
          PARTS.map((each) => part(row, posts, each)),
        ),
      ),
      conversationsPanel(posts, period, row.posts),
    ),
  ];
}

/** @param {Route} route */
export function authorView({ parts: [brand, author], query }) {
  if (!author) return { title: "Author", content: empty("This address names no author.") };
  const period = periodOf(query, "all");
  const result = useQuery("author", { author, source: query.source, ...period, limit: 1 });
  const { handle = author, name, source = query.source, scores = [] } = result.data ?? {};
  const row = scores.find((each) => each.brand === brand);
  /** @type {Choice[]} */
  const brands = scores.map((each) => [
    [h("bdi", each.brand), ` ${each.score}`],
    authorUrl(each, { brand: each.brand, ...period }),
    each === row,
  ]);
  const header = h(
    "header.title",
    h(
      "h1",
      h("bdi", handle),
      name && name !== handle && h("bdi.quiet.aside", name),
      source && source !== "other" && h("bdi.tag", sourceName(source)),
      h("span.quiet.aside", "on ", h("a", { href: brandUrl(brand, periodQuery(period)) }, h("bdi", brand))),
      row && h("span.tag", { class: STANDING_TONES[row.standing] }, capitalised(row.standing)),
    ),
    h("div.controls", scores.some((each) => each !== row) && choices("Brands", brands), periodPicker(period)),
  );
  // The API has no row for someone with no post in the period.
  const found = result.error?.status === 404 ? { data: null } : result;
  const none = "No post by that author about this brand in this period.";
  return { title: handle, content: [header, whenLoaded(found, () => row && figures(row, period), none)] };
}

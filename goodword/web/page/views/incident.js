// One alert: what happened, how it went, and the posts behind it.

import { scoreChart, volumeChart, volumeKey } from "../charts/timelines.js";
import { endOfFigures, hasScores, isIncident, isOpen, isAdverse, summary } from "../core/alerts.js";
import { useQuery } from "../core/queries.js";
import { h } from "../core/dom.js";
import { MINUTE_MS, count, duration, iso, moment, number } from "../core/format.js";
import { presentMs } from "../core/live.js";
import { PAUSE_ON_INTERACTION, isListPaused } from "../core/pause.js";
import { brandUrl, postsUrl } from "../core/router.js";
import { alertName, alertTags, flagButton } from "../parts/alerts.js";
import { whenLoaded, change, empty, panel, stat } from "../parts/panel.js";
import { postList } from "../parts/posts.js";

const MAX_POSTS = 20;
/** @type {Record<string, string>} */
const MEANINGS = {
  negative_spike: "Far more people were negative than the hour, the weekday and the volume explain.",
  reputation_dip: "The negative share stood above that of recent weeks, with no single spike.",
  volume_surge: "Unusually many people posted, with any sentiment.",
};

/** @param {Api.Alert} alert */
const isOnePost = ({ kind }) => kind === "notable_post";

/** @param {Api.Alert} alert */
function postsOf(alert) {
  const { brand, since } = alert;
  if (isOnePost(alert)) {
    const [post] = alert.posts;
    const at = Date.parse(post?.created_at ?? since);
    return { brand, author: post?.author, source: post?.source, since: iso(at), until: iso(at + MINUTE_MS) };
  }
  return { brand, since, until: endOfFigures(alert), label: isAdverse(alert) ? "negative" : null };
}

/** @param {Api.Alert} alert @param {string} href */
function stats(alert, href) {
  const endMs = isOpen(alert) ? presentMs() : Date.parse(alert.resolved_at ?? "");
  const times = alert.expected > 0 && `${number(alert.observed / alert.expected)} times as many came`;
  return h(
    "div.stats",
    stat({
      name: isAdverse(alert) ? "Negative voices" : "Voices",
      value: number(alert.observed),
      note: "an author counts once an hour",
      href,
    }),
    stat({ name: "Expected", value: number(alert.expected), note: times, href }),
    stat({ name: "Authors", value: number(alert.authors), note: "different people", href }),
    hasScores(alert) &&
      stat({
        name: "Image score",
        value: [alert.score_after, change(alert.score_after - alert.score_before)],
        note: `from ${alert.score_before}`,
        href,
      }),
    stat({
      name: isOpen(alert) ? "Going on for" : "Lasted",
      value: duration(endMs - Date.parse(alert.since)),
      note: `from ${moment(alert.since)}`,
      href,
    }),
  );
}

/** @param {Api.Alert} alert @param {Query} posts */
function explanation(alert, posts) {
  /** @param {string} title @param {string[]} values @param {string} filter */
  const terms = (title, values, filter) =>
    values.length > 0 && [
      h("h3", title),
      h(
        "p.chips",
        values.map((value) => h("a.chip", { href: postsUrl({ ...posts, [filter]: value }) }, h("bdi", value))),
      ),
    ];
  return panel(
    { title: "Explanation", className: "explanation" },
    h("p.lead", MEANINGS[alert.kind] ?? `${summary(alert)}.`),
    terms("Phrases that are new", alert.phrases, "q"),
    terms("Aspects", alert.aspects, "q"),
    alert.posts.length > 0 && [
      h("h3", isOnePost(alert) ? "The post" : "Typical posts"),
      postList(alert.posts, { isBrief: true }),
    ],
  );
}

/** @param {Api.Alert} alert @param {`alerts/${string}`} path */
function timelinePanel(alert, path) {
  const timeline = useQuery(`${path}/timeline`);
  const only = isAdverse(alert) ? "negative" : undefined;
  const flags = Object.entries({
    Began: !isOnePost(alert) && alert.since,
    "Alert raised": alert.opened_at,
    Escalated: alert.escalated_at,
    Resolved: alert.resolved_at,
  })
    .flatMap(([text, at]) => (at ? { text, ms: Date.parse(at) } : []))
    .map((flag, row) => ({ ...flag, row, sign: row + 1 }));
  const options = { incidents: [alert], gridlines: 4, maxTicks: 8 };
  return panel(
    {
      title: "Timeline",
      className: "incident-timeline",
      note: h("div.controls", volumeKey(timeline.data, only)),
    },
    whenLoaded(
      timeline,
      (data) =>
        data.start && [
          hasScores(alert) && scoreChart(data, { ...options, hasFlags: false, caption: "Image score" }),
          volumeChart(data, { ...options, only, flags }),
        ],
    ),
    h(
      "ol.events",
      flags.map(({ sign, text, ms }) => h("li", h("span.pin", sign), h("strong", text), h("span.quiet", moment(ms)))),
    ),
  );
}

/** @param {Query} posts */
function postsPanel(posts) {
  const found = useQuery("search", { ...posts, limit: MAX_POSTS }, { isPaused: isListPaused });
  const note =
    !!found.data?.total && h("a.link", { href: postsUrl(posts) }, `Search the ${count(found.data.total, "post")}`);
  return panel(
    { title: "Posts", note, className: "flush" },
    h(
      "div",
      PAUSE_ON_INTERACTION,
      whenLoaded(found, ({ mentions }) => postList(mentions), "Its posts are no longer stored."),
    ),
  );
}

/** @param {Route} route */
export function incidentView({ parts }) {
  /** @type {`alerts/${string}`} */
  const path = `alerts/${encodeURIComponent(parts.join("/"))}`;
  /** @param {Api.Alert} alert */
  const draw = (alert) => {
    const posts = postsOf(alert);
    return [
      h(
        "header.title",
        { class: isIncident(alert) && `in-incident ${alert.severity}` },
        h("h1", h("span", alertName(alert)), alertTags(alert)),
        h(
          "div.controls",
          h("a.button", { href: brandUrl(alert.brand) }, "See the brand"),
          flagButton(alert, "muted"),
          flagButton(alert, "acknowledged"),
        ),
      ),
      !isOnePost(alert) && stats(alert, postsUrl(posts)),
      h("div.columns", explanation(alert, posts), h("div.stack", timelinePanel(alert, path), postsPanel(posts))),
    ];
  };
  return {
    title: "Incident",
    content: parts[0] ? whenLoaded(useQuery(path), draw) : empty("There is no such alert."),
  };
}

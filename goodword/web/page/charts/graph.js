// The graph around a brand. Its neighbours stand in rows on two arcs, so that no two names can overlap.

import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { distinctName } from "../core/people.js";
import { authorUrl, postsUrl } from "../core/router.js";

/** @type {Record<string, string>} */
const SHAPES = { advocate: "person", detractor: "person", aspect: "aspect" };
const KIND_ORDER = [
  "advocate",
  "detractor",
  "brand",
  "product",
  "organization",
  "person",
  "location",
  "other",
  "aspect",
];
const MIN_TONE = 0.2;
const MIN_ROWS = 8;

/** @param {Api.GraphNode} node */
const toneOf = ({ tone }) => (tone > MIN_TONE ? "positive" : tone < -MIN_TONE ? "negative" : "neutral");
/** @param {Api.GraphNode} node */
const shapeOf = ({ kind }) => SHAPES[kind] ?? "name";
/** @param {Api.GraphNode} node */
const isPerson = (node) => shapeOf(node) === "person";

/**
 * In percent of the picture.
 * @param {Api.GraphNode[]} nodes
 * @param {number} side
 */
function placed(nodes, side) {
  const rows = Math.max(nodes.length, MIN_ROWS);
  return nodes.map((node, row) => {
    const down = (row - (nodes.length - 1) / 2) / rows;
    return { ...node, side, x: 50 + side * 27 * Math.sqrt(1 - 2.6 * down ** 2), y: 50 + 100 * down };
  });
}

/** @param {Api.Neighbourhood} neighbourhood @param {BrandFilter} posts */
export function graphChart({ nodes: [centre, ...others], edges }, posts) {
  if (!others.length) return null;
  const sorted = others.toSorted((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) || b.tone - a.tone);
  const half = Math.ceil(sorted.length / 2);
  const around = [...placed(sorted.slice(0, half), -1), ...placed(sorted.slice(half), 1)];
  const at = new Map([{ ...centre, x: 50, y: 50 }, ...around].map((node) => [node.id, node]));
  const max = Math.max(...others.map((node) => node.posts));
  /** @param {{ posts: number }} each */
  const weight = (each) => Math.sqrt(Math.min(1, each.posts / max));

  /** @param {Api.GraphEdge} edge */
  const line = (edge) => {
    const [from, to] = [edge.source, edge.target]
      .flatMap((id) => at.get(id) ?? [])
      .sort((a, b) => Math.abs(a.x - 50) - Math.abs(b.x - 50));
    const bend = from.id === centre.id ? (from.x + to.x) / 2 : 50;
    const d = `M${from.x} ${from.y}C${bend} ${from.y} ${bend} ${to.y} ${to.x} ${to.y}`;
    return h("path", { class: toneOf(to), d, "stroke-width": 1 + 5 * weight(edge) });
  };
  /** @param {Api.GraphNode} node */
  const personOf = ({ name, filter }) => ({ handle: name, author: filter.author, source: filter.source });
  const people = others.filter(isPerson).map(personOf);
  /** @param {(typeof around)[number]} node */
  const link = (node) =>
    h(
      "a.node",
      {
        key: node.id,
        class: [toneOf(node), node.side < 0 ? "left" : "right"],
        href: isPerson(node) ? authorUrl(personOf(node), posts) : postsUrl({ ...posts, ...node.filter }),
        title: `${node.name}: ${node.kind}, ${count(node.posts, "post")}, mostly ${toneOf(node)}`,
        style: { "--x": `${node.x}%`, top: `${node.y}%`, "--weight": weight(node) },
      },
      h("span.shape", { class: shapeOf(node) }),
      h("bdi.clipped", isPerson(node) ? distinctName(personOf(node), people) : node.name),
    );
  return h(
    "div.graph",
    { style: { "--rows": Math.max(half, MIN_ROWS) } },
    h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, edges.map(line)),
    h("a.centre.clipped", { href: postsUrl(posts) }, h("bdi", centre.name)),
    around.map(link),
  );
}

export const graphLegend = () =>
  h(
    "p.legend.neutral",
    [
      ["person", "people"],
      ["name", "names"],
      ["aspect", "aspects"],
    ].map(([shape, text]) => h("span", h("span.shape", { class: shape }), ` ${text}`)),
  );

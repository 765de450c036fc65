// A titled card, its loading, empty and error states, and small controls.

import { isRejected } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, number } from "../core/format.js";

/** @param {{ title: string, key?: string, note?: Child, className?: string }} options @param {...Child} children */
export const panel = ({ title, key = title, note, className }, ...children) =>
  h("section.card.panel", { key, class: className, "aria-label": title }, h("header", h("h2", title), note), children);

/** @param {...Child} text */
export const empty = (...text) => h("div.state", text);
export const loading = () => h("div.state.loading", "Loading…");

/** @param {RequestError} error */
function failure(error) {
  return empty(isRejected(error) ? `${capitalised(error.message)}.` : "This can't be loaded right now. Trying again…");
}

/**
 * `draw` gets the data, and gives nothing if there is nothing to show.
 * @template Data
 * @param {QueryResult<Data>} result
 * @param {(data: Data) => Child} draw
 * @param {string} [emptyText]
 */
export function whenLoaded({ data, error }, draw, emptyText = "Nothing in this period.") {
  if (data === undefined) return error ? failure(error) : loading();
  return draw(data) || empty(emptyText);
}

/** @param {{ name: string, value: Child, note?: Child, href?: string }} options */
export const stat = ({ name, value, note, href }) =>
  h(href ? "a.card.stat" : "div.card.stat", { href }, h("span", name), h("strong", value), note && h("span", note));

/**
 * The arrow says what the colour says.
 * @param {number | null} points
 */
export function change(points) {
  if (points === null) return null;
  const [tone, arrow] = points > 0 ? ["positive", "▲ "] : points < 0 ? ["negative", "▼ "] : ["neutral", "±"];
  return h("span.change", { class: tone }, arrow, number(Math.abs(points)));
}

/** @param {string} label @param {Choice[]} options */
export const choices = (label, options) =>
  h(
    "nav.choices",
    { "aria-label": label },
    options.map(([text, href, isChosen]) => h("a", { href, "aria-current": isChosen && "true" }, text)),
  );

/** @param {string} text @param {VNode} control */
export const field = (text, control) => h("label.field", h("span", text), control);

/**
 * A URL can name a value that is not among the options.
 * @param {Props & { value?: string, onchange: (event: { target: HTMLSelectElement }) => void }} props
 * @param {SelectOption[]} options
 */
export function select(props, options) {
  const value = props.value ?? "";
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return h(
    "select",
    { ...props, value },
    all.map(([each, text]) => h("option", { key: each, value: each }, text)),
  );
}

/**
 * Each is a URL, or false for none.
 * @param {string | false} first
 * @param {string | false | null | undefined} next
 */
export const pager = (first, next) =>
  (first || next) &&
  h(
    "nav.controls.pager",
    { "aria-label": "Pages" },
    first && h("a.button", { href: first }, "First page"),
    next && h("a.button", { href: next }, "Next page"),
  );

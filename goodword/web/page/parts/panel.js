// A titled card, and the words that stand in for what is loading, empty or failed.

import { h } from "../core/dom.js";
import { capitalised, number } from "../core/format.js";

export const panel = ({ title, key = title, note, className }, ...children) =>
  h("section.card.panel", { key, class: className, "aria-label": title }, h("header", h("h2", title), note), children);

export const empty = (...words) => h("div.state", words);
export const loading = () => h("div.state.loading", "Loading…");

function failure({ status, message }) {
  return empty(status < 500 ? `${capitalised(message)}.` : "This can't be loaded right now. Trying again…");
}

// `draw` gets the data, and gives nothing if there is nothing to show.
export function answered({ data, error }, draw, emptyWords = "Nothing in this period.") {
  if (data === undefined) return error ? failure(error) : loading();
  return draw(data) || empty(emptyWords);
}

export const stat = ({ name, value, note, href }) =>
  h(href ? "a.card.stat" : "div.card.stat", { href }, h("span", name), h("strong", value), note && h("span", note));

// The arrow says what the colour says.
export function change(points) {
  if (points === null) return null;
  const [tone, arrow] = points > 0 ? ["positive", "▲ "] : points < 0 ? ["negative", "▼ "] : ["neutral", "±"];
  return h("span.change", { class: tone }, arrow, number(Math.abs(points)));
}

// Each option is [words, address, whether it is the one chosen].
export const choices = (label, options) =>
  h(
    "nav.choices",
    { "aria-label": label },
    options.map(([words, href, isChosen]) => h("a", { href, "aria-current": isChosen && "true" }, words)),
  );

export const field = (words, control) => h("label.field", h("span", words), control);

// Each option is [value, words]. An address can name a value that is not among them.
export function select(props, options) {
  const value = props.value ?? "";
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return h(
    "select",
    { ...props, value },
    all.map(([each, words]) => h("option", { key: each, value: each }, words)),
  );
}

// Each is an address, or false for none.
export const pager = (first, next) =>
  (first || next) &&
  h(
    "nav.controls.pager",
    { "aria-label": "Pages" },
    first && h("a.button", { href: first }, "First page"),
    next && h("a.button", { href: next }, "Next page"),
  );

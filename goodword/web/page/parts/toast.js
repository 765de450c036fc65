// Says what a click did, and offers to undo it.

import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";
import { icon } from "./icons.js";

/** @typedef {() => Promise<unknown>} Action */
/** @typedef {{ text: string, undo?: Action }} Toast */

const SHOWN_MS = 30_000;
/** @type {Toast | null} */
let shown = null;
/** @type {number | undefined} */
let timer;

/** @param {Toast | null} next */
function show(next) {
  shown = next;
  clearTimeout(timer);
  if (next) timer = setTimeout(show, SHOWN_MS, null);
  redraw();
}

/** @param {string} text @param {RequestError} error */
const showFailure = (text, error) =>
  show({ text: `${text}: ${error.status ? error.message : "Goodword can't be reached"}.` });

/**
 * `save` and `undo` send a change to the server. The page shows a change only once the server has it.
 * @param {string} text
 * @param {Action} save
 * @param {Action} [undo]
 */
export const saveWithToast = (text, save, undo) =>
  save().then(
    () => show({ text, undo }),
    (error) => showFailure("Not saved", error),
  );

/**
 * For slow work that changes nothing.
 * @param {string} text
 * @param {string} failureText
 * @param {Action} work
 */
export function runWithToast(text, failureText, work) {
  show({ text });
  work().then(
    () => show(null),
    (error) => showFailure(failureText, error),
  );
}

export function undoLast() {
  const undo = shown?.undo;
  if (!undo) return;
  show(null);
  saveWithToast("Undone.", undo);
}

export const toast = () =>
  shown &&
  h(
    "div.toast",
    h("span", shown.text),
    shown.undo && h("button", { onclick: undoLast }, "Undo"),
    h("button.plain", { onclick: () => show(null), "aria-label": "Dismiss" }, icon("close")),
  );

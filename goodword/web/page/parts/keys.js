// The keyboard. A key presses the control whose aria-keyshortcuts names it, so a hidden control has no key.

import { byId } from "../core/dom.js";
import { undoLast } from "./toast.js";

/** @type {{ post: HTMLElement | null, index: number, hash: string | null }} */
let last = { post: null, index: 0, hash: null };

/** @param {number} step */
function focusPost(step) {
  const posts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".post")]);
  const focused = document.activeElement?.closest(".post");
  // A post that was just corrected away took the focus with it, and the next has moved into its place.
  const wasRemoved = !focused && last.hash === location.hash && !last.post?.isConnected;
  const from = wasRemoved ? last.index - Number(step > 0) : posts.findIndex((post) => post === focused);
  const index = Math.max(0, Math.min(posts.length - 1, from + step));
  last = { post: posts[index], index, hash: location.hash };
  last.post?.focus();
}

/** @param {HTMLElement} control */
function press(control) {
  if (control instanceof HTMLInputElement) {
    control.focus();
    control.select();
  } else {
    control.click();
  }
}

/** @type {Record<string, (() => void) | undefined>} */
const ACTIONS = {
  j: () => focusPost(1),
  k: () => focusPost(-1),
  u: undoLast,
  "?": () => byId("keys-dialog").showModal(),
};

/** @param {string} key @returns {HTMLElement | null} */
function controlFor(key) {
  const named = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  /** @type {HTMLElement | null | undefined} */
  const ofPost = document.activeElement?.closest(".post")?.querySelector(named);
  return ofPost ?? document.querySelector(`main ${named}:not(.post *)`) ?? document.querySelector(`#masthead ${named}`);
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  if (isTaken || isTyping || document.querySelector("dialog[open]")) return;
  const control = controlFor(event.key);
  const action = control ? () => press(control) : ACTIONS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// The keyboard. A key presses the control whose aria-keyshortcuts names it, so a hidden control has no key.

import { byId } from "../core/dom.js";
import { undoLast } from "./toast.js";

let last = { post: null, index: 0, hash: null };

function focusPost(step) {
  const posts = [...document.querySelectorAll(".post")];
  const focused = document.activeElement.closest(".post");
  // A post that was just corrected away took the focus with it, and the next has moved into its place.
  const wasRemoved = !focused && last.hash === location.hash && !last.post?.isConnected;
  const from = wasRemoved ? last.index - (step > 0) : posts.indexOf(focused);
  const index = Math.max(0, Math.min(posts.length - 1, from + step));
  last = { post: posts[index], index, hash: location.hash };
  last.post?.focus();
}

function press(control) {
  if (!control.matches("input")) return control.click();
  control.focus();
  control.select();
}

const ACTIONS = {
  j: () => focusPost(1),
  k: () => focusPost(-1),
  u: undoLast,
  "?": () => byId("keys-dialog").showModal(),
};

function controlFor(key) {
  const named = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  const ofPost = document.activeElement.closest(".post")?.querySelector(named);
  return ofPost ?? document.querySelector(`main ${named}:not(.post *)`) ?? document.querySelector(`#masthead ${named}`);
}

export function onKey(event) {
  const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  if (isTaken || event.target.matches("input, select") || document.querySelector("dialog[open]")) return;
  const control = controlFor(event.key);
  const action = control ? () => press(control) : ACTIONS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// The keyboard. A key presses the control whose aria-keyshortcuts names it, so a hidden control has no key.

import { byId } from "../core/dom.js";
import { undoLast } from "./toast.js";

function focusPost(step) {
  const posts = [...document.querySelectorAll(".post")];
  const next = posts[Math.max(0, posts.indexOf(document.activeElement.closest(".post")) + step)];
  next?.focus();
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
  const action = control ? () => (control.matches("input") ? control.select() : control.click()) : ACTIONS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// Light or dark: the system's choice, until someone makes their own.

import { byId } from "./dom.js";

const THEME_KEY = "goodword-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const current = () => localStorage.getItem(THEME_KEY) ?? (systemIsDark.matches ? "dark" : "light");
const other = () => (current() === "dark" ? "light" : "dark");

function apply() {
  document.documentElement.style.colorScheme = current();
  byId("theme").textContent = other() === "dark" ? "Dark" : "Light";
}

export function followTheme() {
  systemIsDark.onchange = apply;
  byId("theme").onclick = () => {
    localStorage.setItem(THEME_KEY, other());
    apply();
  };
  apply();
}

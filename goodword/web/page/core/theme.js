// Light or dark: the system's choice, until someone makes their own.

import { redraw } from "./redraw.js";

const THEME_KEY = "goodword-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
systemIsDark.onchange = redraw;

export const theme = () => localStorage.getItem(THEME_KEY) ?? (systemIsDark.matches ? "dark" : "light");
export const otherTheme = () => (theme() === "dark" ? "light" : "dark");

export function switchTheme() {
  localStorage.setItem(THEME_KEY, otherTheme());
  redraw();
}

// The buttons that change a mention: its sentiment, whether it is about the brand, and whether it is handled.

import { LABELS } from "../charts/shares.js";
import { refetchQueries } from "../core/queries.js";
import { patch } from "../core/api.js";
import { h } from "../core/dom.js";
import { live } from "../core/live.js";
import { icon } from "./icons.js";
import { saveWithToast } from "./toast.js";

/** @typedef {{ key: string, corrected: boolean, label: Api.Verdict | null }} Correctable */

/** @param {{ key: string }} mention @param {{ correction?: Api.Verdict | null, handled?: boolean }} change */
const saving =
  ({ key }, change) =>
  () =>
    patch("mentions", key, change).then(() => refetchQueries());

/** @param {Correctable} mention @param {Api.Verdict | null} correction @param {string} text */
function correct(mention, correction, text) {
  const before = mention.corrected ? mention.label : null;
  saveWithToast(text, saving(mention, { correction }), saving(mention, { correction: before }));
}

/** @param {Correctable} mention */
export const uncorrect = (mention) => correct(mention, null, "The correction is undone.");

/** @param {Api.Mention} mention */
export function correctionButtons(mention) {
  /** @param {Api.Label} label @param {number} index */
  const labelButton = (label, index) =>
    h(
      "button.plain",
      {
        key: label,
        class: label,
        title: `Correct to ${label}`,
        "aria-label": `Correct to ${label}`,
        "aria-pressed": String(mention.label === label),
        "aria-keyshortcuts": index + 1,
        onclick: () => mention.label !== label && correct(mention, label, `Corrected to ${label}.`),
      },
      icon(label),
    );
  const unrelated = `Not about ${mention.brand}`;
  const onclick = () => correct(mention, "irrelevant", `Marked as not about ${mention.brand}.`);
  return (
    !live.isReadOnly &&
    h(
      "div.corrections",
      LABELS.map(labelButton),
      h(
        "button.plain",
        { title: unrelated, "aria-label": unrelated, "aria-keyshortcuts": "x", onclick },
        icon("unrelated"),
      ),
    )
  );
}

/** @param {Api.Mention} mention */
export const correctedTag = (mention) =>
  mention.corrected &&
  h(
    "span.tag.corrected",
    "Corrected",
    !live.isReadOnly && h("button.plain", { onclick: () => uncorrect(mention) }, "Undo"),
  );

/** @param {Api.Mention} mention */
export function handledButton(mention) {
  const [text, done] = mention.handled
    ? ["Put back", "Back on the list to answer."]
    : ["Mark handled", "Marked as handled."];
  const onclick = () =>
    saveWithToast(done, saving(mention, { handled: !mention.handled }), saving(mention, { handled: mention.handled }));
  return !live.isReadOnly && h("button", { onclick, "aria-keyshortcuts": "h" }, !mention.handled && icon("done"), text);
}

// The period that a view covers: the last so many days, all that is stored, or between two times.

import { h } from "../core/dom.js";
import { count, fromField, moment, toField } from "../core/format.js";
import { live } from "../core/live.js";
import { currentUrlWith, navigate } from "../core/router.js";
import { choices, field } from "./panel.js";

const PRESETS = [
  ["24 h", "1"],
  ["7 days", "7"],
  ["30 days", "30"],
  ["All", "all"],
];
// Another period starts from the first page.
const CLEARED = { days: null, since: null, until: null, after: null, offset: null };

/**
 * The API's parameters for it.
 * @param {UrlQuery} query
 * @param {string} defaultDays
 * @returns {Period}
 */
export function periodOf({ days, since, until }, defaultDays) {
  if (since || (until && !days)) return { since, until };
  if (until) return { days, until };
  return (days ?? defaultDays) === "all" ? {} : { days: days ?? defaultDays };
}

/**
 * The query of a URL that shows it.
 * @param {Period} period
 */
export const periodQuery = (period) => (period.days || period.since || period.until ? period : { days: "all" });

/** @param {Period} period */
function rangeText({ since, until, days }) {
  const end = until || live.status?.period_end;
  if (days) return count(+days, "day") + (end && toField(end) ? ` before ${moment(end)}` : "");
  const [from, to] = [since, until].map((time) => (time && toField(time) ? moment(time) : ""));
  return from && to ? `${from} – ${to}` : from ? `Since ${from}` : `Before ${to}`;
}

/** @param {Period} period @param {boolean} isChosen */
function rangePicker(period, isChosen) {
  /** @param {SubmitEvent & { target: HTMLFormElement }} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const { since, until } = event.target;
    event.target.closest("details")?.removeAttribute("open");
    navigate(currentUrlWith({ ...CLEARED, since: fromField(since.value), until: fromField(until.value) }));
  };
  /** @param {"since" | "until"} name */
  const input = (name) =>
    h("input", { type: "datetime-local", name, max: "9999-01-01T00:00", value: toField(period[name]) });
  return h(
    "details.range",
    h(
      "summary.button",
      { class: isChosen && "primary", title: period.days && rangeText(period) },
      isChosen ? rangeText(period) : "Dates",
    ),
    h(
      "form.card",
      { onsubmit },
      field("From", input("since")),
      field("Until", input("until")),
      h("button.primary", "Apply"),
    ),
  );
}

/** @param {Period} period */
export function periodPicker(period) {
  const chosen = !period.until && periodQuery(period).days;
  return [
    choices(
      "Period",
      PRESETS.map(([text, days]) => [text, currentUrlWith({ ...CLEARED, days }), days === chosen]),
    ),
    rangePicker(period, !PRESETS.some(([, days]) => days === chosen)),
  ];
}

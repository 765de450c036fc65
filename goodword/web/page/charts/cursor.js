// Which step of which chart is pointed at, by mouse, finger or keyboard.

import { redraw } from "../core/redraw.js";

/** @type {{ chart: string | null, index: number }} */
let cursor = { chart: null, index: 0 };

/** @param {string | null} chart @param {number} index */
function point(chart, index) {
  if (cursor.chart !== chart || cursor.index !== index) redraw();
  cursor = { chart, index };
}

/**
 * The props of a plot of `length` steps. `open` takes the index of one.
 * @param {string} chart
 * @param {number} length
 * @param {(index: number) => void} open
 */
export function cursorControls(chart, length, open) {
  /** @param {number} index */
  const within = (index) => Math.max(0, Math.min(length - 1, index));
  /** @param {PointerEvent & { currentTarget: Element }} event */
  const under = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return within(Math.floor((length * (clientX - left)) / width));
  };
  /** @param {number} index */
  const isAt = (index) => cursor.chart === chart && cursor.index === index;
  /** @param {number} index */
  const leaveFor = (index) => {
    point(null, 0);
    open(index);
  };
  return {
    tabindex: 0,
    /** @param {PointerEvent & { currentTarget: Element }} event */
    onpointermove: (event) => event.pointerType === "mouse" && point(chart, under(event)),
    /** @param {PointerEvent & { currentTarget: Element }} event */
    onpointerleave: (event) => event.pointerType === "mouse" && point(null, 0),
    onblur: () => point(null, 0),
    /**
     * A finger can't hover, so its first tap shows the values and its second opens the posts.
     * @param {PointerEvent & { currentTarget: Element }} event
     */
    onclick: (event) => (isAt(under(event)) ? leaveFor(under(event)) : point(chart, under(event))),
    /** @param {KeyboardEvent} event */
    onkeydown(event) {
      const index = cursor.chart === chart ? cursor.index : length;
      const moved = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: length }[event.key];
      if (event.key === "Enter") leaveFor(within(index));
      if (moved === undefined) return;
      event.preventDefault();
      point(chart, within(moved));
    },
  };
}

/** @param {string} chart */
export const pointedStep = (chart) => (cursor.chart === chart ? cursor.index : Infinity);

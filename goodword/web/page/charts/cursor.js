// Which step of which chart is pointed at, by mouse, finger or keyboard.

import { redraw } from "../core/redraw.js";

let cursor = { chart: null, index: 0 };

function point(chart, index) {
  if (cursor.chart !== chart || cursor.index !== index) redraw();
  cursor = { chart, index };
}

// The props of a plot of `length` steps. `open` takes the index of one.
export function cursorControls(chart, length, open) {
  const within = (index) => Math.max(0, Math.min(length - 1, index));
  const under = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return within(Math.floor((length * (clientX - left)) / width));
  };
  const isAt = (index) => cursor.chart === chart && cursor.index === index;
  const leaveFor = (index) => {
    point(null, 0);
    open(index);
  };
  return {
    tabindex: 0,
    onpointermove: (event) => event.pointerType === "mouse" && point(chart, under(event)),
    onpointerleave: (event) => event.pointerType === "mouse" && point(null, 0),
    onblur: () => point(null, 0),
    // A finger can't hover, so its first tap shows the values and its second opens the posts.
    onclick: (event) => (isAt(under(event)) ? leaveFor(under(event)) : point(chart, under(event))),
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

export const pointedStep = (chart) => (cursor.chart === chart ? cursor.index : Infinity);

// Any change asks for a redraw, and a burst of changes gets one.

let draw = () => {};
let isDue = false;

/** @param {() => void} drawing */
export function setRenderer(drawing) {
  draw = drawing;
  redraw();
}

export function redraw() {
  if (isDue) return;
  isDue = true;
  // A hidden tab gets no animation frames, but its title must still tell of an incident.
  (document.hidden ? setTimeout : requestAnimationFrame)(drawNow);
}

function drawNow() {
  isDue = false;
  draw();
}

document.addEventListener("visibilitychange", drawNow);

// Whether someone is reading a list, which then holds still under their pointer.

// The pause runs out, so that a pointer left lying on a list can't freeze an unattended wall.
const PAUSE_MS = 15_000;
let pausedUntilMs = 0;

const pause = () => void (pausedUntilMs = performance.now() + PAUSE_MS);
export const stopReading = () => void (pausedUntilMs = 0);

export const isBeingRead = () => performance.now() < pausedUntilMs;

// The props of such a list.
export const HOLDS_STILL = {
  onpointermove: pause,
  onpointerdown: pause,
  onwheel: pause,
  onkeyup: pause,
  onmouseleave: stopReading,
};

// Pauses a list's updates while someone interacts with it.

// The pause runs out, so that a pointer left lying on a list can't freeze an unattended wall.
const PAUSE_MS = 15_000;
let pausedUntilMs = 0;

const pause = () => void (pausedUntilMs = performance.now() + PAUSE_MS);
export const resumeLists = () => void (pausedUntilMs = 0);

export const isListPaused = () => performance.now() < pausedUntilMs;

// The props of such a list.
export const PAUSE_ON_INTERACTION = {
  onpointermove: pause,
  onpointerdown: pause,
  onwheel: pause,
  onkeyup: pause,
  onmouseleave: resumeLists,
};

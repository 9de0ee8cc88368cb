// Carries out commands one at a time, in the order given, so that keys typed ahead keep their meaning.

const DOUBLE_TAP_MILLISECONDS = 350;
const FINGER_PIXELS = 30;

const waiting = []; // key names, and functions from clicks
const chores = [];
let busy = false;
let lastClick = {};
let dialog = null; // takes the keys while it is open
let commandOf = () => null;
let onFailure = () => {};

export function listen(lookUp, failed) {
  commandOf = lookUp;
  onFailure = failed;
  document.addEventListener("keydown", pressed);
  document.addEventListener("click", clicked, true);
}

/**
 * The second half of a double click or tap would act on what the first half brought up, which nobody has seen. So
 * it counts only on the same button again, and not on one marked `data-once`.
 */
function clicked(event) {
  if (!event.detail) return; // from the keyboard
  const button = event.target.closest("button");
  const near = Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y) < FINGER_PIXELS;
  // Not every browser counts taps.
  const again = event.detail > 1 || (lastClick.touch && near && event.timeStamp - lastClick.at < DOUBLE_TAP_MILLISECONDS);
  if (again && button && (button !== lastClick.button || "once" in button.dataset)) {
    event.preventDefault();
    event.stopPropagation();
  }
  const touch = event.pointerType === "touch" || matchMedia("(hover: none)").matches;
  lastClick = { button: again ? lastClick.button : button, x: event.clientX, y: event.clientY, at: event.timeStamp, touch };
}

export function handOver(to) {
  dialog = to;
  drain();
}

/** Run this after whatever has been asked for already. */
export function enqueue(work) {
  waiting.push(work);
  drain();
}

/** Run this between commands. Unlike a key, it outlives a dialog and a failure. */
export function whenIdle(chore) {
  chores.push(chore);
  drain();
}

function pressed(event) {
  const key = event.key === " " ? "Space" : event.key;
  const { target } = event;
  if (key === "Enter" && target.closest("[data-accepts]")) return event.preventDefault();
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.closest("input:not([type=range]), textarea, select")) return;
  if (target.closest("button, a") && ["Enter", "Space"].includes(key)) return;
  if (dialog) {
    if (!event.repeat && dialog.typed(key)) event.preventDefault();
    return;
  }
  const command = commandOf(key);
  // While busy, any letter may turn out to be meant for a dialog that is about to open.
  if (!command && !(busy && key.length === 1)) return;
  event.preventDefault();
  if (!event.repeat || (command?.repeats && !busy)) enqueue(key);
}

function drain() {
  while (waiting.length && (dialog || !busy)) {
    const next = waiting.shift();
    if (dialog) {
      if (typeof next === "string") dialog.typed(next);
    } else {
      const work = typeof next === "string" ? commandOf(next)?.run : next;
      if (work) carryOut(work);
    }
  }
  if (!busy && chores.length) carryOut(chores.shift());
}

async function carryOut(work) {
  busy = true;
  document.body.dataset.busy = "";
  try {
    await work();
  } catch (error) {
    waiting.length = 0; // they were typed for a screen that did not come about
    await onFailure(error);
  } finally {
    busy = false;
    delete document.body.dataset.busy;
    drain();
  }
}

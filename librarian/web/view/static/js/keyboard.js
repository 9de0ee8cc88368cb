// Carries out commands one at a time, in the order given, so that keys typed ahead keep their meaning.

const waiting = []; // key names, and functions from clicks
const chores = [];
let busy = false;
let dialog = null; // takes the keys while it is open
let commandOf = () => null;
let onFailure = () => {};

export function listen(lookUp, failed) {
  commandOf = lookUp;
  onFailure = failed;
  document.addEventListener("keydown", pressed);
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

// The one registry of what a key does. It feeds the keyboard, the buttons and the help.

import { h } from "./dom.js";
import { capital } from "./words.js";

export const ANYWHERE = "anywhere";
export const TABS = ["queue", "history", "memories", "health", "graph", "runs", "live"];

// Keys, the method that they call, the button's label (if it has a button), and the help.
const ROWS = {
  queue: [
    ["a", "accept", "Accept", "Accept. A contested pair asks which to keep, or both"],
    ["r", "reject", "Reject", "Reject: it does not return unless a text changes"],
    ["s", "skip", "Skip", "Skip: it stays in the queue"],
    ["z", "snooze", "Snooze", "Snooze for a week, or wake a snoozed one"],
    ["o", "other", "Keep other", "Keep the other one. In a chain, pick the survivor"],
    ["e", "edit", "Edit", "Edit a wrong line or one of its memories, or reword a proposed one"],
    ["d", "remove", "Remove line", "Remove a line that the repository disproves"],
    ["x", "leave_out", "Leave out", "Leave a member out of a chain, or put it back"],
    ["A", "accept_group", "Accept group", "Accept every proposal with the same substitution"],
    ["R", "reject_group", "Reject group", "Reject every proposal with the same substitution"],
    ["f", "filter", "Filter", "Filter by action or scope, or show maybe or snoozed"],
    ["/", "search", "Search", "Filter by text"],
    ["m", "more", "", "Show the rest of the queue"],
    ["*", "accept_all", "Accept all", "Accept all that is listed, after a confirmation"],
    ["l", "relist", "", "List what still waits, skipped ones included"],
    ["Escape", "clear", "", "Clear the filter"],
  ],
  history: [
    ["r", "rollBack", "Roll back", "Roll back this change"],
    ["R", "rollBackDream", "Roll back dream", "Roll back the whole dream that made it"],
    ["f", "filter", "One dream", "Show one dream's changes"],
    ["Escape", "clear", "", "Show every change"],
  ],
  memories: [
    ["/", "search", "Search", "Search by words, in any order, or by id"],
    ["f", "filter", "Filter", "Filter by state, pin, scope or type"],
    ["e", "edit", "Edit", "Edit"],
    ["p", "pin", "Pin or unpin", "Pin, so that it never fades, or unpin"],
    ["x", "archive", "Archive or bring back", "Archive, or bring back"],
    ["Escape", "clear", "", "Clear the filter"],
  ],
  health: [
    ["f", "filter", "One scope", "Chart the strength of one scope"],
    ["l", "measure", "Measure again", "Measure the health again"],
  ],
  graph: [
    ["/", "search", "Find a memory", "Find a memory, or all that is said about a file or symbol"],
    ["Enter", "centre", "Centre on it", "Centre the graph on the selected memory"],
    ["f", "filter", "One scope", "Show the overview of one scope"],
    ["+ =", "zoomIn", "Zoom in", "Zoom in"],
    ["-", "zoomOut", "Zoom out", "Zoom out"],
    ["0", "fit", "Fit", "Fit the graph to the window"],
    ["Escape", "clear", "Overview", "Back to the overview"],
  ],
  runs: [
    ["Space", "play", "", "Play, or pause"],
    ["ArrowRight", "stepOn", "", "A step on"],
    ["ArrowLeft", "stepBack", "", "A step back"],
    ["+ =", "faster", "", "Faster"],
    ["-", "slower", "", "Slower"],
    ["0", "rewind", "", "Back to the start"],
  ],
  live: [
    ["p", "hold", "Pause or resume", "Hold the list still, or let it run"],
    ["Escape", "clear", "Clear", "Empty the list"],
  ],
  [ANYWHERE]: [
    ["u", "undo", "Undo", "Undo the last step; again for the one before"],
    ["ArrowDown j", "down", "", "Next row"],
    ["ArrowUp k", "up", "", "Previous row"],
    ["PageDown", "pageDown", "", "A page down the list"],
    ["PageUp", "pageUp", "", "A page up the list"],
    ["Home g", "first", "", "First row"],
    ["End G", "last", "", "Last row"],
    ["Enter", "zoom", "", "Read in full, or go back. It never accepts"],
    ["Space J", "readOn", "", "Scroll the detail down"],
    ["K", "readBack", "", "Scroll the detail up"],
    ...TABS.map((tab, index) => [`${index + 1}`, tab, "", `${capital(tab)} tab`]),
    ["t", "theme", "", "Switch between dark and light"],
    ["?", "help", "", "This help"],
    ["q", "quit", "", "Sign out. Every decision is already saved"],
  ],
};
const CAPS = {
  ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", PageDown: "pgdn", PageUp: "pgup",
};

export const COMMANDS = Object.entries(ROWS).flatMap(([tab, rows]) =>
  rows.map(([keys, name, label, help]) => ({ tab, keys: keys.split(" "), name, label, help })),
);

/** A tab's own commands come first, so they may take a key from the common ones. */
export const commandsFor = (tab) => COMMANDS.filter((command) => [tab, ANYWHERE].includes(command.tab));

export const keyCap = (key) =>
  h("kbd", CAPS[key] ?? (key.length > 1 ? key.toLowerCase().replace("escape", "esc") : key));

/** Our own words, never a memory's: `<undo>` becomes its key, and backticks mark a command line. */
export function guide(sentence) {
  return sentence.split(/(<\w+>|`[^`]+`)/).map((part, index) => {
    if (index % 2 === 0) return part;
    const inner = part.slice(1, -1);
    return part[0] === "`" ? h("code", inner) : keyCap(COMMANDS.find(({ name }) => name === inner).keys[0]);
  });
}

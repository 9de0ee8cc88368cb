// Gives as many memories as possible a label that covers no other label and no memory.

import { visible } from "../dom.js";
import { clipped } from "../words.js";

const CHARACTERS = 24; // in a line
export const LINE_PIXELS = 14;
const ruler = document.createElement("canvas").getContext("2d");

/** The start of a text on two lines, and their size. */
export function labelOf(text) {
  const characters = [...clipped(visible(text.slice(0, 400)), 2 * CHARACTERS)];
  const space = characters.lastIndexOf(" ", CHARACTERS);
  const cut = characters.length <= CHARACTERS || space < CHARACTERS / 3 ? CHARACTERS : space;
  const lines = [characters.slice(0, cut), characters.slice(cut)].map((part) => clipped(part.join(""), CHARACTERS)).filter(Boolean);
  ruler.font = `11.5px ${getComputedStyle(document.body).fontFamily}`;
  return { lines, width: Math.max(...lines.map((line) => ruler.measureText(line).width)), height: lines.length * LINE_PIXELS };
}

const overlap = (a, b) => a.x < b.x + b.width + 6 && b.x < a.x + a.width + 6 && a.y < b.y + b.height + 3 && b.y < a.y + a.height + 3;

/** Specks along a line, to tell whether a label would cross it. */
const along = ([from, to]) =>
  [0.2, 0.35, 0.5, 0.65, 0.8].map((share) => ({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y), width: 1, height: 1 }));

/**
 * Nodes are `{x, y, radius, label}`, the most important first. Gives each a box, or undefined.
 * A label keeps off the `lines`, which are pairs of nodes, where it can.
 */
export function placeLabels(nodes, lines, frame) {
  const specks = lines.flatMap(along);
  const taken = nodes.map(({ x, y, radius }) => ({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }));
  const inside = (box) => box.x >= 4 && box.y >= 4 && box.x + box.width <= frame.width - 4 && box.y + box.height <= frame.height - 4;
  return nodes.map(({ x, y, radius, label: { width, height } }) => {
    const gap = radius + 6;
    const free = [
      { x: x - width / 2, y: y + gap, anchor: "middle" },
      { x: x - width / 2, y: y - gap - height, anchor: "middle" },
      { x: x + gap + 1, y: y - height / 2, anchor: "start" },
      { x: x - gap - 1 - width, y: y - height / 2, anchor: "end" },
      { x: x - radius, y: y + gap, anchor: "start" },
      { x: x + radius - width, y: y + gap, anchor: "end" },
      { x: x - radius, y: y - gap - height, anchor: "start" },
      { x: x + radius - width, y: y - gap - height, anchor: "end" },
    ]
      .map((place) => ({ ...place, width, height }))
      .filter((place) => inside(place) && !taken.some((other) => overlap(place, other)));
    const box = free.find((place) => !specks.some((speck) => overlap(place, speck))) ?? free[0];
    if (box) taken.push(box);
    return box;
  });
}

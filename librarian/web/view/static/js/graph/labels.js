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
  const cut = characters.length <= CHARACTERS || space < CHARACTERS / 2 ? CHARACTERS : space;
  const lines = [characters.slice(0, cut), characters.slice(cut)].map((part) => part.join("").trim()).filter(Boolean);
  ruler.font = `11.5px ${getComputedStyle(document.body).fontFamily}`;
  return { lines, width: Math.max(...lines.map((line) => ruler.measureText(line).width)), height: lines.length * LINE_PIXELS };
}

const overlap = (a, b) => a.x < b.x + b.width + 4 && b.x < a.x + a.width + 4 && a.y < b.y + b.height && b.y < a.y + a.height;

/** Nodes are `{x, y, radius, label}`, the most important first. Gives each a box, or undefined. */
export function placeLabels(nodes, frame) {
  const taken = nodes.map(({ x, y, radius }) => ({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }));
  const inside = (box) => box.x >= 4 && box.y >= 4 && box.x + box.width <= frame.width - 4 && box.y + box.height <= frame.height - 4;
  return nodes.map(({ x, y, radius, label: { width, height } }) => {
    const gap = radius + 5;
    const box = [
      { x: x - width / 2, y: y + gap, anchor: "middle" },
      { x: x - width / 2, y: y - gap - height, anchor: "middle" },
      { x: x + gap + 2, y: y - height / 2, anchor: "start" },
      { x: x - gap - 2 - width, y: y - height / 2, anchor: "end" },
    ]
      .map((place) => ({ ...place, width, height }))
      .find((place) => inside(place) && !taken.some((other) => overlap(place, other)));
    if (box) taken.push(box);
    return box;
  });
}

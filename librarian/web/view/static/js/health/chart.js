// A chart's frame: axes, a grid, and a readout that follows the pointer or the arrow keys.

import { fill, h, svg } from "../dom.js";

const HEIGHT = 250;
const MARGIN = { top: 14, right: 18, bottom: 44, left: 54 };

/** Round numbers from 0 to at least `most`. */
export function ticksUpTo(most) {
  const rough = Math.max(1, most / 4);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((times) => times * unit).find((each) => each >= rough);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

export const linePath = (points) => points.map(([x, y], index) => `${index ? "L" : "M"}${x},${y}`).join("");

const scale = ([low, high], from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);

/**
 * Each axis is `{title, range, ticks, format}`. `marks(x, y)` draws the data with the two scales.
 * `stops` are where the readout rests: `{at, title, rows: [{name, value, y?, tone}]}`.
 */
export function chart({ label, across, up, marks, stops }) {
  const readout = h("div.readout", { role: "status" });
  const pointer = svg("g.pointer");
  const picture = svg("svg", { height: HEIGHT, "aria-hidden": "true" });
  const frame = h("div.chart", { role: "group", "aria-label": `${label}. The arrow keys read its values.`, tabindex: 0 }, picture, readout);
  const floor = HEIGHT - MARGIN.bottom;
  const y = scale(up.range, floor, MARGIN.top);
  let x;
  let current = -1;

  function draw(width) {
    const right = width - MARGIN.right;
    x = scale(across.range, MARGIN.left, right);
    const every = Math.ceil(across.ticks.length / Math.max(2, Math.floor((right - MARGIN.left) / 46)));
    fill(
      picture,
      up.ticks.map((tick) => [
        svg("line.grid", { x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
        svg("text.tick.up", { x: MARGIN.left - 8, y: y(tick) + 4 }, up.format(tick)),
      ]),
      across.ticks.map((tick, index) => index % every === 0 && svg("text.tick", { x: x(tick), y: floor + 18 }, across.format(tick))),
      svg("text.title", { x: (MARGIN.left + right) / 2, y: HEIGHT - 5 }, across.title),
      svg("text.title", { transform: `translate(11 ${(MARGIN.top + floor) / 2}) rotate(-90)` }, up.title),
      marks(x, y),
      svg("line.axis", { x1: MARGIN.left, x2: right, y1: floor, y2: floor }),
      pointer,
    );
  }

  function point(index) {
    current = index;
    const stop = stops[index];
    fill(pointer, stop && [
      svg("line", { x1: x(stop.at), x2: x(stop.at), y1: MARGIN.top, y2: floor }),
      stop.rows.map((row) => row.y != null && svg(`circle.dot.tone-${row.tone}`, { cx: x(stop.at), cy: y(row.y), r: 4 })),
    ]);
    fill(readout, stop && [
      h("b", stop.title),
      stop.rows.map(({ name, value, tone }) => h(`div.tone-${tone}`, h("span.key", name), h("b", value))),
    ]);
    if (!stop) return;
    const before = x(stop.at) > frame.clientWidth / 2;
    readout.style.left = `${Math.max(0, x(stop.at) + (before ? -12 - readout.offsetWidth : 12))}px`;
  }

  frame.addEventListener("pointermove", (event) => {
    const at = event.clientX - frame.getBoundingClientRect().left;
    const distances = stops.map((stop) => Math.abs(x(stop.at) - at));
    point(distances.indexOf(Math.min(...distances)));
  });
  frame.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    point(Math.max(0, Math.min(stops.length - 1, current + step)));
  });
  for (const name of ["pointerleave", "blur"]) frame.addEventListener(name, () => point(-1));
  new ResizeObserver(() => frame.clientWidth && draw(frame.clientWidth)).observe(frame);
  return frame;
}

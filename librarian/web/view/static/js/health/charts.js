// The four charts: health by night, the spread of strength, the forecast, and decay by type.

import { h, svg } from "../dom.js";
import { counted, day, figure, minute, percent } from "../words.js";
import { chart, linePath, ticksUpTo } from "./chart.js";

const SHARES = [0, 0.2, 0.4, 0.6, 0.8, 1];
const legend = (entries) => h("div.legend", entries.map(([name, tone]) => h(`span.key.tone-${tone}`, name)));

function countAxis(most) {
  const ticks = ticksUpTo(most);
  return { title: "Memories", range: [0, ticks.at(-1)], ticks, format: (n) => (ticks[1] < 1000 || !n ? figure(n) : `${n / 1000}k`) };
}

const dayAxis = (days, title) => ({ title, range: [0, days.at(-1)], ticks: days.filter((each) => each % 90 === 0), format: figure });

function area(points, floor, tone) {
  const closed = [[points[0][0], floor], ...points, [points.at(-1)[0], floor]];
  return [svg(`path.area.tone-${tone}`, { d: linePath(closed) }), svg(`path.curve.tone-${tone}`, { d: linePath(points) })];
}

/** The score at the end of each dream, and then as it is now. */
export function trendChart({ trend, score }) {
  const readings = [
    ...trend.map((each) => ({ score: each.score, tick: day(each.at).slice(5), title: `${each.dream} · ${minute(each.at)}` })),
    { score, tick: "now", title: "Now" },
  ];
  const low = Math.max(0, Math.floor((Math.min(...readings.map((each) => each.score)) - 5) / 20) * 20);
  const ticks = [0, 1, 2, 3, 4].map((quarter) => low + (quarter * (100 - low)) / 4);
  return chart({
    label: "Health after each dream",
    across: { title: "Dreams", range: [-0.3, readings.length - 0.7], ticks: [...readings.keys()], format: (at) => readings[at].tick },
    up: { title: "Score", range: [low, 100], ticks, format: figure },
    marks: (x, y) => {
      const points = readings.map((each, at) => [x(at), y(each.score)]);
      return [area(points, y(low), "good"), points.map(([cx, cy]) => svg("circle.dot.tone-good", { cx, cy, r: 3.5 }))];
    },
    stops: readings.map((each, at) => ({ at, title: each.title, rows: [{ name: "Health", value: each.score, y: each.score, tone: "good" }] })),
  });
}

export function strengthChart({ bands, archive_below: archived, stale_below: stale }) {
  const toneOf = ({ low }) => (low < archived ? "bad" : low < stale ? "caution" : "accent");
  const up = countAxis(Math.max(...bands.map((band) => band.fading + band.lasting)));
  const bar = (x, y, band, from, to, tone) =>
    to > from &&
    svg(`rect.bar.tone-${tone}`, {
      x: x(band.low) + 1.5,
      width: Math.max(1, x(band.high) - x(band.low) - 3),
      y: Math.min(y(to), y(from) - 2),
      height: Math.max(2, y(from) - y(to)),
      rx: 2,
    });
  return [
    chart({
      label: "Active memories by strength",
      across: { title: "Strength", range: [0, 1], ticks: SHARES, format: (share) => share.toFixed(1) },
      up,
      marks: (x, y) => [
        svg("line.limit", { x1: x(archived), x2: x(archived), y1: y(0), y2: y(up.range[1]) }),
        svg("text.note", { x: x(archived) + 6, y: y(up.range[1]) + 14 }, `archived below ${archived}`),
        bands.map((band) => [
          bar(x, y, band, 0, band.fading, toneOf(band)),
          bar(x, y, band, band.fading, band.fading + band.lasting, "notice"),
        ]),
      ],
      stops: bands.map((band) => ({
        at: (band.low + band.high) / 2,
        title: `Strength ${band.low.toFixed(2)} to ${band.high.toFixed(2)}`,
        rows: [
          { name: "Can fade", value: figure(band.fading), tone: toneOf(band) },
          { name: "Never fade", value: figure(band.lasting), tone: "notice" },
        ],
      })),
    }),
    legend([["Faded", "bad"], ["Stale", "caution"], ["Sound", "accent"], ["Pins, lessons and lines of files", "notice"]]),
  ];
}

export function forecastChart({ days, remaining, active }) {
  return chart({
    label: "Memories left if none is used again",
    across: dayAxis(days, "Active days from now"),
    up: countAxis(active),
    marks: (x, y) => area(days.map((each, at) => [x(each), y(remaining[at])]), y(0), "accent"),
    stops: days.map((at, index) => ({
      at,
      title: at ? `After ${at} active days` : "Tonight",
      rows: [{ name: "Left", value: `${figure(remaining[index])} (${percent(remaining[index] / active)})`, y: remaining[index], tone: "accent" }],
    })),
  });
}

export function decayChart({ days, curves: all, archive_below: archived }, uses) {
  const curves = all.filter((curve) => curve.uses === uses);
  return [
    chart({
      label: `Decay by type, for a memory used ${counted(uses, "time")}`,
      across: dayAxis(days, "Active days since its last use"),
      up: { title: "Strength", range: [0, 1], ticks: SHARES, format: (share) => share.toFixed(1) },
      marks: (x, y) => [
        svg("line.limit", { x1: x(0), x2: x(days.at(-1)), y1: y(archived), y2: y(archived) }),
        curves.map(({ type, strengths }) =>
          svg(`path.curve.tone-${type}`, { d: linePath(days.map((each, at) => [x(each), y(strengths[at])])) }),
        ),
      ],
      stops: days.map((at, index) => ({
        at,
        title: `After ${at} active days`,
        rows: curves.toReversed().map(({ type, strengths }) => ({ name: type, value: strengths[index].toFixed(2), y: strengths[index], tone: type })),
      })),
    }),
    legend(curves.map(({ type, half_life: days }) => [`${type} ${figure(days)} d`, type])),
  ];
}

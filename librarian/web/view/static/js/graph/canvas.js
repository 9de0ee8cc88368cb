// Draws a graph, and lets it be dragged and zoomed. Zooming spreads the memories, so more labels fit.

import { fill, svg } from "../dom.js";
import { clipped } from "../words.js";
import { LINE_PIXELS, labelOf, placeLabels } from "./labels.js";
import { layOut } from "./layout.js";

const PADDING = { x: 84, y: 52 };
const WIDEST_UNIT = { x: 230, y: 130 }; // pixels, so that a graph of three does not fly apart
const DRAG_PIXELS = 2;

export class Canvas {
  element = svg("svg.canvas", { role: "group", "aria-label": "Graph of memories", tabindex: 0 });
  selected = null;
  #nodes = new Map();
  #edges = [];
  #view = { zoom: 1, x: 0, y: 0 };

  /** `chosen(id)` hears a click on a memory, and `opened(id)` a double click. */
  constructor(chosen, opened) {
    const idAt = (event) => event.target.closest("[data-id]")?.dataset.id;
    let dragged = false;
    this.element.addEventListener("pointerdown", () => (dragged = false));
    this.element.addEventListener("pointermove", (event) => {
      if (!event.buttons || (!dragged && Math.hypot(event.movementX, event.movementY) < DRAG_PIXELS)) return;
      dragged = true;
      this.#view.x += event.movementX;
      this.#view.y += event.movementY;
      this.#place();
    });
    this.element.addEventListener("click", (event) => !dragged && idAt(event) && chosen(idAt(event)));
    this.element.addEventListener("dblclick", (event) => idAt(event) && opened(idAt(event)));
    const wheel = (event) => {
      event.preventDefault();
      const box = this.element.getBoundingClientRect();
      const [x, y] = [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
      this.zoomBy(Math.exp(-event.deltaY / 500), x, y);
    };
    this.element.addEventListener("wheel", wheel, { passive: false });
    new ResizeObserver(() => this.#place()).observe(this.element);
  }

  show(graph, inPlace) {
    const points = layOut(graph);
    this.#nodes = new Map(graph.memories.map((memory) => [memory.id, node(memory, points.get(memory.id), graph.focus)]));
    this.#edges = graph.edges.map((edge) => ({
      ...edge,
      element: svg(`path.edge.${edge.kind}.${edge.doubtful ? "doubtful" : ""}`),
      head: edge.directed && svg(`path.head.${edge.kind}`, { d: "M0 0L-9 4.5V-4.5z" }),
    }));
    fill(this.element, this.#edges.map((edge) => [edge.element, edge.head]), [...this.#nodes.values()].map((each) => each.element));
    if (inPlace) this.#place();
    else this.fit();
  }

  select(id) {
    this.selected = id;
    this.#place();
  }

  fit() {
    this.#view = { zoom: 1, x: 0, y: 0 };
    this.#place();
  }

  /** About a point, measured from the middle. */
  zoomBy(factor, x = 0, y = 0) {
    const view = this.#view;
    const by = Math.max(0.5, Math.min(8, view.zoom * factor)) / view.zoom;
    this.#view = { zoom: view.zoom * by, x: x + (view.x - x) * by, y: y + (view.y - y) * by };
    this.#place();
  }

  #place() {
    const frame = this.element.getBoundingClientRect();
    const nodes = [...this.#nodes.values()];
    if (!frame.width || !nodes.length) return;
    for (const [axis, size] of [["x", frame.width], ["y", frame.height]]) {
      const values = nodes.map(({ point }) => point[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const room = size - 2 * Math.min(PADDING[axis], size / 10);
      const unit = this.#view.zoom * Math.min(WIDEST_UNIT[axis], room / (high - low || 1));
      for (const each of nodes) each[axis] = size / 2 + this.#view[axis] + unit * (each.point[axis] - (low + high) / 2);
    }
    const close = new Set([this.selected]);
    for (const edge of this.#edges) {
      const lit = [edge.source, edge.target].includes(this.selected);
      if (lit) close.add(edge.source).add(edge.target);
      edge.element.classList.toggle("lit", lit);
      placeEdge(edge, this.#nodes.get(edge.source), this.#nodes.get(edge.target));
    }
    const rank = ({ id }) => (id === this.selected ? 0 : close.has(id) ? 1 : 2);
    nodes.sort((a, b) => rank(a) - rank(b));
    const lines = this.#edges.filter(({ kind }) => kind !== "near").map(({ source, target }) => [this.#nodes.get(source), this.#nodes.get(target)]);
    placeLabels(nodes, lines, frame).forEach((box, index) => placeNode(nodes[index], box, rank(nodes[index])));
  }
}

function node(memory, point, focus) {
  const { id, state, strength, use_count: uses } = memory;
  const radius = id === focus ? 13 : state === "active" ? Math.min(12, 6.5 + Math.log1p(uses)) : 5.5;
  const label = labelOf(memory.text);
  const text = svg("text", label.lines.map((line, index) => svg("tspan", { x: 0, y: 11 + index * LINE_PIXELS }, line)));
  const element = svg(
    `g.node.${state}.${id === focus ? "focus" : ""}`,
    { "data-id": id, role: "img", "aria-label": `${id}, ${state}: ${clipped(memory.text, 200)}`, vars: { strength } },
    svg("title", `${id}: ${clipped(memory.text, 400)}`),
    svg("circle.halo", { r: radius + 5 }),
    svg("circle.body", { r: radius }),
    text,
  );
  return { id, point, radius, label, text, element };
}

function placeNode({ element, text, x, y }, box, rank) {
  element.setAttribute("transform", `translate(${x} ${y})`);
  element.classList.toggle("selected", rank === 0);
  element.classList.toggle("close", rank <= 1);
  text.setAttribute("display", box ? "inline" : "none");
  if (!box) return;
  const offset = { start: 0, middle: box.width / 2, end: box.width }[box.anchor];
  text.setAttribute("text-anchor", box.anchor);
  text.setAttribute("transform", `translate(${box.x + offset - x} ${box.y - y})`);
}

function placeEdge({ element, head }, from, to) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const short = (gap) => [to.x - gap * Math.cos(angle), to.y - gap * Math.sin(angle)];
  element.setAttribute("d", `M${from.x} ${from.y}L${short(head ? to.radius + 9 : 0)}`);
  if (head) head.setAttribute("transform", `translate(${short(to.radius + 2)}) rotate(${(angle * 180) / Math.PI})`);
}
